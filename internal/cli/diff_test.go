package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDiffBetweenRevisionsAndTheWorkingTree(t *testing.T) {
	c := newClone(t, usual())
	c.run(succeeded, "diff --exit-code").says("No changes: 3 applications compared")

	c.git("checkout", "--quiet", "-b", "feature")
	c.commit(files{"shop/secret.yaml": secret("hunter2"), "mail/values.yaml": "host: relay\n"})
	c.write(files{"shop/map.yaml": configMap("shop", "uncommitted"), ".gitignore": "copy\n", "copy/root.yaml": application("stray", "nowhere")})
	const line = "diff --base main --target feature --kube-version 1.29 root.yaml"
	first := c.run(succeeded, line).says("0 added, 2 changed, 0 removed", "-   password: (sensitive)\n", "+   password: (sensitive, new value)\n", "      user: (sensitive)\n", "+   value: relay 29 (generated)").
		neverSays("hunter", "aHVudGVy", "uncommitted")
	if second := c.run(hasChanges, line+" --exit-code"); second.stdout != first.stdout {
		t.Errorf("a second run gave:\n%s", second.stdout)
	}
	c.run(succeeded, "diff --base main --target .").says("+   value: uncommitted", "relay").neverSays("stray")
	c.run(succeeded, "diff --base main --app shop --ignore-kind secret").says("uncommitted", "Not selected or ignored: 2 changes").neverSays("relay", "password")
	c.run(succeeded, "diff --base main --exit-code --exclude mail --ignore-line", "^ *(value|password):").says("No changes: 2 applications")
	c.run(hasChanges, "diff --exit-code --app shpo").says("The selection matches no application")

	c.dir = filepath.Join(c.Dir(), "shop")
	c.run(succeeded, "diff --base main ../root.yaml").says("uncommitted")
	c.dir = t.TempDir()
	c.run(succeeded, "diff --base main root.yaml --target", c.Dir()).says("uncommitted")
	c.must(os.WriteFile(filepath.Join(c.dir, "outside.yaml"), []byte(applicationAt(c.FileURL(), "", "outside", "shop")), 0o644))
	c.run(succeeded, "diff --base main outside.yaml --target", c.Dir()).says("=== outside", "uncommitted")
	c.run(failed, "diff --base main").says("not in a git checkout")
}

func TestDiffFromTheMergeBase(t *testing.T) {
	c := newClone(t, usual())
	c.git("branch", "feature")
	c.commit(files{"shop/map.yaml": configMap("shop", "later")})
	c.run(hasChanges, "diff --base main --target feature --exit-code").says("-   value: later")
	c.run(succeeded, "diff --base main --target feature --exit-code --merge-base")
}

func TestDiffLeavesPinnedRevisions(t *testing.T) {
	c := newClone(t, files{"root.yaml": applicationAt(remote, "v1", "shop", "shop"), "shop/map.yaml": configMap("shop", "one")})
	c.git("tag", "v1")
	c.commit(files{"shop/map.yaml": configMap("shop", "two")})
	c.git("tag", "v2")
	c.run(succeeded, "diff --base HEAD~1 --exit-code").says("@v1 is this repository at a revision that is not compared")
	c.run(hasChanges, "diff --base HEAD~1 --exit-code --redirect-revision *").says("+   value: two")
	c.write(files{"root.yaml": applicationAt(remote, "v2", "shop", "shop")})
	c.run(succeeded, "diff").says("-   value: one", "+   value: two", "+     targetRevision: v2")
}

func TestDiffOfTwoDirectories(t *testing.T) {
	c := newClone(t, usual())
	c.dir = t.TempDir()
	for _, name := range []string{"a", "b"} {
		c.must(os.CopyFS(filepath.Join(c.dir, name), os.DirFS(c.Dir())))
		c.must(os.RemoveAll(filepath.Join(c.dir, name, ".git")))
		c.write(files{"shop/map.yaml": configMap("shop", "two")})
	}
	c.run(succeeded, "diff --base a --target b --repo "+remote+" b/root.yaml").says("+   value: two")
}

func TestDiffFindsTheRoots(t *testing.T) {
	written := usual()
	written["apps/root.yaml"] = written["root.yaml"]
	delete(written, "root.yaml")
	written["fleet.yml"], written["clusters.yaml"] = perCluster, clusterSecret("eu", "prod")+clusterSecret("us", "prod")+clusterSecret("lab", "test")
	written["prod.yaml"] = application("prod", "overlay")
	written["overlay/kustomization.yaml"] = "resources: [../base]\nnamePrefix: prod-\npatches: [{path: patch.yaml}]\n"
	written["overlay/patch.yaml"] = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: search, namespace: argocd}\nspec: {source: {path: search}}\n"
	written["base/kustomization.yaml"], written["base/search.yaml"] = "resources: [search.yaml]\n", application("search", "patched")
	written["search/map.yaml"] = configMap("search", "one")
	written["unused/Chart.yaml"], written["unused/templates/app.yaml"] = written["mail/Chart.yaml"], "{{ if .Values.on }}\n"+application("x", "x")+"{{ end }}"
	c := newClone(t, written)
	c.run(succeeded, "diff --exit-code").says("No changes: 7 applications", "Roots: fleet (fleet.yml), prod (prod.yaml), root (apps/root.yaml).")

	c.write(files{"shop/map.yaml": configMap("shop", "two"), "new.yaml": application("new", "new"), "new/map.yaml": configMap("new", "one")})
	c.must(os.Remove(filepath.Join(c.Dir(), "apps/mail.yaml")))
	c.run(succeeded, "diff --clusters clusters.yaml").
		says("1 added, 4 changed, 1 removed", "The same change in 3 applications", "fleet/shop-us ConfigMap shop/shop on us", "Deleted (1)\n    ConfigMap mail/mail in root/mail").
		neverSays("shop-lab", "hunter", "Conflicts", "Warnings")
}

func TestDiffOfRenamesAndConflicts(t *testing.T) {
	c := newClone(t, usual())
	c.commit(files{"apps/shop.yaml": application("store", "shop")})
	c.run(succeeded, "diff --base HEAD~").says("store: renamed from root/shop", "+   name: store").neverSays("Deleted", "ConfigMap")
	c.commit(files{"top.yaml": application("top", "apps")}, "root.yaml")
	c.run(succeeded, "diff --base HEAD~").says("top: renamed from root", "0 added, 0 changed, 0 removed, 1 renamed").neverSays("Deleted", "ConfigMap")

	c.write(files{"apps/rival.yaml": application("rival", "rival/shop"), "rival/shop/map.yaml": configMap("shop", "other"), "again.yaml": application("store", "mail")})
	c.run(succeeded, "diff").says("ConfigMap shop/shop is defined twice: by top/rival, in rival/shop/map.yaml:1, and by top/store",
		"Application.argoproj.io store is defined twice: by store, in again.yaml:1, and by top/store")
}

func TestABrokenBaseDoesNotBlockItsMending(t *testing.T) {
	c := newClone(t, usual())
	c.commit(files{"shop/map.yaml": "kind: ConfigMap\napiVersion: v1\nmetadata: {name: [\n"})
	c.run(failed, "diff --base HEAD~").says("Error: application root/shop", "shop/map.yaml")
	c.write(files{"shop/map.yaml": configMap("shop", "mended"), "mail/values.yaml": "host: relay\n"})
	c.run(succeeded, "diff").says("The base is broken here", "shop/map.yaml", "+   value: mended", "-   value: smtp")

	c.commit(nil)
	c.commit(files{"root.yaml": strings.Replace(application("root", "apps"), "{name", "[name", 1)})
	for _, roots := range []string{"", "root.yaml"} {
		c.run(failed, "diff --base HEAD~ --target HEAD "+roots).says("root.yaml:", "invalid YAML")
		c.run(succeeded, "diff --base HEAD --target HEAD~ "+roots).says("The base is broken here", "root: added")
	}
}

func TestAPullRequestCannotReadTheRunnersDisk(t *testing.T) {
	outside := t.TempDir()
	c := newClone(t, usual())
	c.must(os.WriteFile(filepath.Join(outside, "map.yaml"), []byte(configMap("private", "hunter5")), 0o644))
	c.write(files{"root.yaml": applicationAt(outside, "", "root", ".")})
	c.run(failed, "diff").says("is on this machine", "--override").neverSays("hunter5")
	c.run(succeeded, "diff root.yaml --override", outside+"="+outside).says("hunter5")

	c.must(os.Remove(filepath.Join(c.Dir(), "root.yaml")))
	c.must(os.Symlink(filepath.Join(outside, "map.yaml"), filepath.Join(c.Dir(), "root.yaml")))
	c.run(failed, "diff root.yaml").neverSays("hunter5")
	// This one would render if the link were followed.
	c.must(os.WriteFile(filepath.Join(outside, "map.yaml"), []byte(application("hunter5", "shop")), 0o644))
	c.run(failed, "diff root.yaml").neverSays("hunter5")
}

func TestDiffOfAHundredApplications(t *testing.T) {
	written := files{"root.yaml": application("root", "apps")}
	for i := range 100 {
		name := fmt.Sprintf("app%02d", i)
		written["apps/"+name+".yaml"], written[name+"/map.yaml"] = application(name, name), configMap(name, "one")
	}
	c := newClone(t, written)
	c.write(files{"app42/map.yaml": configMap("app42", "two")})
	c.run(succeeded, "diff").says("0 added, 1 changed, 0 removed, 100 unchanged")
}

func TestNestedApplicationsAreNotRenderedAsRoots(t *testing.T) {
	c := newClone(t, usual())
	p, command := Process{Dir: c.Dir()}, rendering{overrides: []string{remote + "=."}}
	run, err := command.newRun(p)
	c.must(err)
	found, err := p.searchDisk(t.Context(), ".")
	c.must(err)
	grown := (&grower{options: &command, run: run, search: found}).grow(t.Context())
	if len(found.roots) != 3 || len(grown) != 1 || run.Renders() != 3 {
		t.Errorf("%d roots of %d candidates, in %d renders", len(grown), len(found.roots), run.Renders())
	}
}
