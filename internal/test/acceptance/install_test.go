package acceptance

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/program"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/providerregistry"
)

// The clone has no tag, whatever the checkout has.
const installedVersion = "0.1.0"

var registryOf = map[string]string{"terraform": "registry.terraform.io", "tofu": "registry.opentofu.org"}

// TestInstall builds in a clone, as a new user does, and gets the result through init by each route.
func TestInstall(t *testing.T) {
	w := parallel(t)
	clone, userHome := w.cloneOfTheCheckout(), t.TempDir()
	w.makeIn(clone, userHome, "package", "install")
	w.equal(w.runIn(clone, nil, "git", "status", "--porcelain"), "")
	release := providerregistry.Release{Dir: filepath.Join(t.TempDir(), "dist"), Namespace: "terraformprovidergitops", Type: "gitops", Version: installedVersion}
	w.must(os.CopyFS(release.Dir, os.DirFS(filepath.Join(clone, "dist"))))
	w.must(os.RemoveAll(clone))
	binaries, _ := filepath.Glob(filepath.Join(userHome, ".terraform.d/plugins/registry.terraform.io/*/*/*/*/*"))
	w.equal(w.runIn(w.dir, nil, strings.Join(binaries, " "), "version"), "terraform-provider-gitops "+installedVersion)
	key, err := providerregistry.NewKey()
	w.must(err)

	for name, registry := range registryOf {
		t.Run("make install/"+name, func(t *testing.T) {
			newUser(t, name, userHome).initAndApply("terraformprovidergitops/gitops")
		})
		t.Run("filesystem mirror/"+name, func(t *testing.T) {
			w := newUser(t, name, t.TempDir())
			w.must(os.CopyFS(filepath.Join(w.dir, "mirror", registry, "terraformprovidergitops", "gitops"), os.DirFS(release.Dir)))
			w.write("mirror.tfrc", "provider_installation {\n  filesystem_mirror { path = \"@DIR@/mirror\" }\n}\n")
			w.env = append(w.env, "TF_CLI_CONFIG_FILE="+filepath.Join(w.dir, "mirror.tfrc"))
			w.initAndApply("terraformprovidergitops/gitops")
		})
		t.Run("registry/"+name, func(t *testing.T) {
			w := newUser(t, name, t.TempDir())
			w.says(w.initAndApply(w.serve(t, release, key, key)), "signed, key ID "+key.ID())
			// Only a signature makes init trust the checksums of files that it has not fetched.
			sums, err := os.ReadFile(filepath.Join(release.Dir, "terraform-provider-gitops_"+installedVersion+"_SHA256SUMS"))
			w.must(err)
			for line := range strings.Lines(string(sums)) {
				w.says(w.read(".terraform.lock.hcl"), "zh:"+strings.Fields(line)[0])
			}
		})
	}
	t.Run("registry/another key", func(t *testing.T) {
		w := newUser(t, "terraform", t.TempDir())
		other, err := providerregistry.NewKey()
		w.must(err)
		w.write("main.tf", strings.Replace(requiredProviders, "terraformprovidergitops/gitops", w.serve(t, release, other, key), 1))
		w.fails("init", "signature from unknown issuer")
	})
}

// cloneOfTheCheckout has the checkout's files as they are now, committed or not.
func (w *workspace) cloneOfTheCheckout() string {
	root, err := program.RepositoryRoot()
	w.must(err)
	w.git("--work-tree="+root, "add", "--all")
	w.git("commit", "--message=The checkout")
	// Go's build cache goes by the directory, so in a temporary one every package would be compiled again.
	clone := filepath.Join(root, ".dev", "clone")
	w.must(os.RemoveAll(clone))
	w.runIn(w.dir, nil, "git", "clone", "--quiet", w.repo.FileURL(), clone)
	return clone
}

// makeIn runs make with another home directory, and with Go's settings and caches where they are.
func (w *workspace) makeIn(dir, userHome string, targets ...string) {
	env := []string{"HOME=" + userHome, "MAKEFLAGS=", "GOGC=", "GOMEMLIMIT=", "GOMAXPROCS="}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPATH", "GOENV"} {
		env = append(env, name+"="+w.runIn(dir, nil, "go", "env", name))
	}
	w.runIn(dir, env, "make", targets...)
}

func (w *workspace) runIn(dir string, env []string, name string, args ...string) string {
	w.t.Helper()
	command := exec.Command(name, args...)
	command.Dir, command.Env = dir, append(os.Environ(), env...)
	output, err := command.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return strings.TrimSpace(string(output))
}

// newUser has no development override, and a proxy that keeps it from any registry but one on loopback.
func newUser(t *testing.T, program, userHome string) *workspace {
	w := parallel(t)
	proxy := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		t.Errorf("%s has asked for %s", program, request.Host)
		response.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	w.program = program
	w.startsProvider = true
	w.env = []string{"HOME=" + userHome, "TF_CLI_CONFIG_FILE=", "XDG_CONFIG_HOME=", "XDG_DATA_HOME=", "HTTPS_PROXY=" + proxy.URL, "NO_PROXY=", "no_proxy="}
	return w
}

// serve returns the provider's source address in a new registry that the workspace trusts.
func (w *workspace) serve(t *testing.T, release providerregistry.Release, signer, registered *providerregistry.Key) string {
	registry, err := providerregistry.Start(release, signer, registered)
	w.must(err)
	t.Cleanup(registry.Stop)
	w.write("registry.pem", registry.CACertificate)
	w.env = append(w.env, "SSL_CERT_FILE="+filepath.Join(w.dir, "registry.pem"))
	return registry.Source
}

// initAndApply names no version, as in the README, and returns what init has printed.
func (w *workspace) initAndApply(source string) string {
	w.t.Helper()
	w.write("main.tf", strings.Replace(requiredProviders, "terraformprovidergitops/gitops", source, 1)+w.withProvider(inline("test", "@NAME@", configMap("installed", "1"))))
	output := w.terraform("init")
	w.says(output, "Installed "+source+" v"+installedVersion)
	plan := w.savePlan()
	w.says(plan, "@NAME@: ConfigMap @NAME@/installed")
	w.neverSays(plan, "development overrides")
	w.applyPlan()
	w.has("configmap/installed")
	return output
}
