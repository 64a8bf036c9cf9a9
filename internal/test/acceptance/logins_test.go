package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

// tokenServer starts a private server that takes its password with any user, but not without one.
// What it has is also under /team.
func tokenServer(w *workspace, start func(chartserver.Options) (*chartserver.Server, error)) *chartserver.Server {
	server, err := start(chartserver.Options{PlainHTTP: true, Address: realControllers.Address})
	w.must(err)
	w.t.Cleanup(server.Stop)
	server.Intercept(func(out http.ResponseWriter, r *http.Request, next http.Handler) {
		if user, password, _ := r.BasicAuth(); user != "" {
			r.SetBasicAuth(server.Username, password)
		}
		r.URL.Path = strings.Replace(r.URL.Path, "/team/", "/", 1)
		next.ServeHTTP(out, r)
	})
	return server
}

// deliversWithLogins has a controller fetch two charts and an artifact, each from below the URL of a Helm source.
func deliversWithLogins(t *testing.T, w *workspace, engine string) {
	repository, registry := tokenServer(w, chartserver.StartRepository), tokenServer(w, chartserver.StartRegistry)
	// Argo CD cannot parse an IP address with a port and no scheme, and so finds no repo-creds for it.
	registryURL := strings.Replace(registry.URL, "127.0.0.1", "localhost", 1)
	if registryURL == registry.URL {
		t.Skip("needs controllers on this machine")
	}
	w.publishTo(repository, "1.0.0", files{"templates/a.yaml": configMap("http", "1")})
	w.publishTo(registry, "1.0.0", files{"templates/a.yaml": configMap("oci", "1")})
	layer, err := chartserver.Pack("app", files{"a.yaml": configMap("artifact", "1")})
	w.must(err)
	_, err = registry.PublishArtifact("plain", "1.0.0", chartserver.Layer{MediaType: chartserver.ArchiveLayerType, Content: layer})
	w.must(err)
	w.configure(fmt.Sprintf(`resource "gitops_helm_source" "http" {
  name     = "@NAME@-http"
  engine   = %[1]q
  url      = %[2]q
  password = %[3]q
}
resource "gitops_helm_source" "oci" {
  name                = "@NAME@-oci"
  engine              = %[1]q
  url                 = trimsuffix(%[4]q, "/charts")
  plain_http          = true
  password_wo         = %[5]q
  password_wo_version = 1
}
`, engine, repository.URL, repository.Password, registryURL, registry.Password) + withSources(`[
  { repo_url = "${gitops_helm_source.http.url}/team", chart = "@NAME@", target_revision = "1.0.0" },
  { repo_url = "${gitops_helm_source.oci.url}/charts", chart = "@NAME@", target_revision = "1.0.0", helm = { release_name = "two" } },
  { repo_url = "${gitops_helm_source.oci.url}/charts/plain", path = "app", target_revision = "1.0.0" }]`, fmt.Sprintf("engine = %q", engine)))
	w.neverLeaks(w.apply()+w.read("terraform.tfstate"), registry.Password)
	w.has("configmap/http", "configmap/oci", "configmap/artifact")
}

func TestArgoCDGetsTheLoginsOfThePlan(t *testing.T) {
	w := withArgoCD(t)
	deliversWithLogins(t, w, "argocd")
	const template = "secret/oci-repo-@NAME@-oci --namespace=argocd"
	w.delete(template)
	w.says(w.apply(), "0 to add, 1 to change")
	w.has(template)
	w.destroy()
	w.lacks(template, "secret/helm-repo-@NAME@-http --namespace=argocd")
}

func TestFluxGetsTheLoginsOfThePlan(t *testing.T) {
	needsRealControllers(t)
	w := withFlux(t)
	deliversWithLogins(t, w, "flux")
	w.planIsEmpty()
}

func TestRevisionWithATokenThatComesWithTheApply(t *testing.T) {
	w := parallel(t)
	private, err := gitServer.NewPrivateRepo(w.name + "-private")
	w.must(err)
	w.useLogins(fmt.Sprintf("{ url = %q, password = terraform_data.token.output }", private.HTTPSURL()))
	w.configure(fmt.Sprintf(`resource "terraform_data" "token" { input = "token" }
data "gitops_revision" "main" { repo_url = %q }`, private.HTTPSURL()))
	w.fails("plan", "not known until apply", "depends_on")
}
