package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARootIsNotLostToASimilarName(t *testing.T) {
	c := newClone(t, files{
		"root.yaml": application("root", "apps"), "apps/kustomization.yaml": "resources: [gateway.yaml]\nnamePrefix: prod-\n",
		"apps/gateway.yaml": application("api-gateway", "gateway"), "gateway/map.yaml": configMap("gateway", "one"),
		"boot/kustomization.yaml": "resources: [api.yaml, prod.yaml]\n", "boot/api.yaml": application("api", "api"), "boot/prod.yaml": application("prod", "prod"),
		"api/map.yaml": configMap("api", "one"), "prod/map.yaml": configMap("prod", "one"),
	})
	c.write(files{"api/map.yaml": configMap("api", "two"), "prod/map.yaml": configMap("prod", "three")})
	c.run(succeeded, "diff").says("2 changed, 0 removed, 3 unchanged", "+   value: two", "+   value: three").
		neverSays("gateway.yaml")
}

func TestDiffSaysThatItMovesSeveralBranches(t *testing.T) {
	c := newClone(t, usual())
	const note = "A merge moves only one of them"
	c.run(succeeded, "diff").neverSays(note)
	c.commit(files{"apps/shop.yaml": applicationAt(remote, "staging", "shop", "shop")})
	c.git("branch", "staging")
	c.run(succeeded, "diff --base staging").says("Sources at HEAD, main, staging", note)
	c.run(succeeded, "diff --base staging --redirect-revision staging").neverSays(note)
}

func TestDiffWarnsOfAWorkingTreeThatIsNotWhole(t *testing.T) {
	c := newClone(t, usual())
	c.git("sparse-checkout", "set", "apps", "mail", "shop")
	c.run(succeeded, "diff --exit-code")
	c.git("sparse-checkout", "disable")
	c.commit(files{"other/root.yaml": application("other", "other/app"), "other/app/map.yaml": configMap("other", "one")})
	c.git("sparse-checkout", "set", "apps", "mail", "shop")
	c.run(succeeded, "diff").says("other/app/map.yaml is not checked out (2 such paths in all)")
	c.run(succeeded, "diff --target HEAD --exit-code")
	c.git("sparse-checkout", "disable")

	c.git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",vendor")
	c.must(os.Mkdir(filepath.Join(c.Dir(), "vendor"), 0o755))
	c.run(succeeded, "diff").says("vendor is not checked out. ")
	c.write(files{"vendor/README": ""})
	c.run(succeeded, "diff --exit-code")
}

func TestDiffNamesAPartialClone(t *testing.T) {
	c := newClone(t, usual())
	c.commit(files{"shop/map.yaml": configMap("shop", "two")})
	c.git("config", "uploadpack.allowFilter", "true")
	c.dir = t.TempDir()
	c.git("clone", "--quiet", "--filter=blob:none", c.FileURL(), c.dir)
	var stdout, stderr strings.Builder
	code := Run(t.Context(), []string{"diff", "--base=HEAD~", "--repo", remote, "--cache-dir", c.cache}, Process{Dir: c.dir, Stdout: &stdout, Stderr: &stderr})
	// Git before 2.45 fetches what is missing.
	o := output{t, stdout.String(), stderr.String()}
	if code == succeeded {
		o.says("+   value: two")
	} else {
		o.says("partial clone")
	}
}

func TestASubmodulesRelativeURLStartsFromTheRemote(t *testing.T) {
	c := newClone(t, files{"root.yaml": application("shop", "vendor"), ".gitmodules": "[submodule \"vendor\"]\npath = vendor\nurl = ../library.git\n"})
	c.git("remote", "add", "origin", remote)
	c.must(os.Mkdir(filepath.Join(c.Dir(), "vendor"), 0o755))
	c.git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",vendor")
	c.commit(nil)
	c.run(succeeded, "diff --target HEAD").says("cannot read " + stoppedHost + "/acme/library.git").neverSays("is on this machine")
}

func TestDiffDoesNotCallKeptWhatArgoCDPrunes(t *testing.T) {
	written := usual()
	written["shop/kept.yaml"] = strings.Replace(configMap("kept", "one"), "{name:", "{annotations: {helm.sh/resource-policy: keep}, name:", 1)
	c := newClone(t, written)
	c.must(os.Remove(filepath.Join(c.Dir(), "shop/kept.yaml")))
	c.run(succeeded, "diff").says("Deleted (1)", "if Argo CD prunes it; the provider keeps it")
}
