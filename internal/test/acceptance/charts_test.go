package acceptance

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

func startCharts(t *testing.T, start func(chartserver.Options) (*chartserver.Server, error), options chartserver.Options) *chartserver.Server {
	t.Helper()
	server, err := start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	return server
}

// forBothServers runs a test against a Helm repository and an OCI registry, each with a login and a private CA.
func forBothServers(t *testing.T, test func(*workspace, *chartserver.Server)) {
	t.Parallel()
	for name, start := range map[string]func(chartserver.Options) (*chartserver.Server, error){
		"repository": chartserver.StartRepository, "registry": chartserver.StartRegistry,
	} {
		t.Run(name, func(t *testing.T) { test(parallel(t), startCharts(t, start, chartserver.Options{})) })
	}
}

// publish publishes a chart whose one ConfigMap has the chart's name and holds value.
func (w *workspace) publish(server *chartserver.Server, name, version, value string) {
	w.t.Helper()
	w.must(server.Publish(files{
		"Chart.yaml":       fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version),
		"templates/a.yaml": configMap(name, value),
	}))
}

func helmSource(server *chartserver.Server, password string) string {
	return fmt.Sprintf(`resource "gitops_helm_source" "charts" {
  name           = "@NAME@"
  url            = %q
  username       = %q
  ca_certificate = %q
  %s
}
`, server.URL, server.Username, server.CACertificate, password)
}

func fromSource(version string) string {
	return withSources(`[{ repo_url = gitops_helm_source.charts.url, chart = "shop", target_revision = "` + version + `" }]`)
}

func login(server *chartserver.Server, password string) string {
	return fmt.Sprintf("{ url = %q, username = %q, password = %q, ca_certificate = %q, plain_http = %t }",
		server.URL, server.Username, password, server.CACertificate, server.CACertificate == "")
}

func (w *workspace) useLogins(logins ...string) {
	w.provider = fmt.Sprintf("repositories = [{ url = %q, ca_certificate = %q }, %s]", w.gitHost(), gitServer.CACertificate, strings.Join(logins, ", "))
}

func (w *workspace) emptyCache() { w.must(os.RemoveAll(filepath.Join(w.dir, "cache"))) }

const writeOnlyPassword = "password_wo = file(\"password\")\npassword_wo_version = 1"

func TestHelmSourceServesTheFirstPlanAndPinsARange(t *testing.T) {
	forBothServers(t, func(w *workspace, server *chartserver.Server) {
		w.publish(server, "shop", "1.0.0", "one")
		w.write("password", server.Password)
		w.configure(helmSource(server, writeOnlyPassword) + fromSource("1.x"))
		w.says(w.apply(), `value = "one"`, `password = "(sensitive, version 1)"`)
		w.planIsEmpty()

		// The source is unchanged, so the apply has only its stored Secret.
		w.publish(server, "shop", "1.1.0+build", "reviewed")
		w.says(w.savePlan(), `"`+server.URL+`/shop@1.x" = "1.0.0" -> "1.1.0+build"`)
		w.publish(server, "shop", "1.2.0", "later")
		w.emptyCache()
		w.applyPlan()
		w.equal(w.get("configmap/shop", ".data.value"), "reviewed")

		w.savePlan()
		w.publish(server, "shop", "1.2.0", "republished")
		w.emptyCache()
		w.fails("apply "+planFile, "lan again")

		w.configure(helmSource(server, writeOnlyPassword) + fromSource("1.3.0"))
		w.fails("plan", "1.3.0", "1.2.0")
		w.neverLeaks(w.read("terraform.tfstate"), server.Password)
	})
}

func TestHelmSourceLifecycle(t *testing.T) {
	w := parallel(t)
	server := startCharts(t, chartserver.StartRepository, chartserver.Options{})
	const theSecret = "secret/repo-@NAME@ --namespace=gitops-system"
	password := func() string { return w.get(theSecret, ".data.password") }
	w.write("password", "marker-wrong")
	w.configure(helmSource(server, writeOnlyPassword))
	w.neverLeaks(w.fails(applyNow, server.URL, "password"), "marker-wrong")
	w.lacks(theSecret)

	w.write("password", server.Password)
	w.apply()
	w.equal(w.get(theSecret, `.metadata.labels.argocd\.argoproj\.io/secret-type} {.data.type`), "repository "+encode("helm"))

	w.patch(theSecret, `{"stringData":{"password":"marker-edited","url":"https://elsewhere.example.com"}}`)
	output := w.apply()
	w.says(output, ".data.password was changed by kubectl-patch", ".data.url was changed")
	w.neverLeaks(output, "marker-edited", server.Password)
	w.equal(password(), encode(server.Password))

	server.SetPassword("marker-new")
	w.write("password", "marker-new")
	w.planIsEmpty()
	w.configure(helmSource(server, strings.Replace(writeOnlyPassword, "= 1", "= 2", 1)))
	w.apply()
	w.equal(password(), encode("marker-new"))

	for _, next := range []string{"marker-plain", "marker-plainer"} {
		server.SetPassword(next)
		w.configure(helmSource(server, fmt.Sprintf("password = %q", next)))
		w.neverLeaks(w.apply(), next)
		w.equal(password(), encode(next))
	}

	server.SetPassword("marker-new")
	w.configure(helmSource(server, `password_wo = file("password")`))
	w.apply()
	w.equal(password(), encode("marker-new"))

	w.terraform("state", "rm", "gitops_helm_source.charts")
	w.terraform("import", "gitops_helm_source.charts", "gitops-system/"+w.name)
	w.says(w.read("terraform.tfstate"), server.URL, server.Username)
	w.apply()
	w.planIsEmpty()

	w.delete(theSecret)
	w.says(w.apply(), "1 added")
	w.destroy()
	w.lacks(theSecret)
}

func TestExpiredTokenFallsThroughToTheNextLogin(t *testing.T) {
	forBothServers(t, func(w *workspace, server *chartserver.Server) {
		w.publish(server, "shop", "1.0.0", "one")
		w.write("password", server.Password)
		w.useLogins(login(server, "expired"))
		w.configure(helmSource(server, writeOnlyPassword) + fromSource("1.0.0"))
		w.apply()
		w.has("configmap/shop")
	})
}

func TestHelmSourceWhosePasswordComesWithTheApply(t *testing.T) {
	w := parallel(t)
	server := startCharts(t, chartserver.StartRepository, chartserver.Options{})
	w.publish(server, "shop", "1.0.0", "one")
	w.configure(fmt.Sprintf("resource \"terraform_data\" \"token\" { input = %q }\n", server.Password) +
		helmSource(server, "password = terraform_data.token.output") + fromSource("1.0.0"))
	w.says(w.apply(), "The objects are not known until apply")
	w.has("configmap/shop")
	w.planIsEmpty()
}

func TestChartsAtEveryDepth(t *testing.T) {
	w := parallel(t)
	repository := startCharts(t, chartserver.StartRepository, chartserver.Options{})
	registry := startCharts(t, chartserver.StartRegistry, chartserver.Options{PlainHTTP: true})
	for _, name := range []string{"child", "dependency", "inflated", "patched"} {
		w.publish(repository, name, "1.0.0", name)
	}
	w.publish(registry, "schemeless", "1.0.0", "schemeless")
	layer, err := chartserver.Pack("manifests", files{"a.yaml": configMap("artifact", "artifact")})
	w.must(err)
	_, err = registry.PublishArtifact("bundle", "v1", chartserver.Layer{MediaType: chartserver.ArchiveLayerType, Content: layer})
	w.must(err)
	childOf := func(name, source string) string {
		return strings.Replace(child(name, "x"), `repoURL: "@REPO@", targetRevision: main, path: x`, source, 1)
	}
	w.commit(files{
		"app/children.yaml": stream(
			childOf("child", fmt.Sprintf("repoURL: %q, chart: child, targetRevision: 1.*", repository.URL)),
			childOf("schemeless", fmt.Sprintf("repoURL: %q, chart: schemeless, targetRevision: 1.0.0", strings.TrimPrefix(registry.URL, "oci://"))),
			childOf("artifact", fmt.Sprintf("repoURL: %q, path: manifests, targetRevision: v1", registry.URL+"/bundle")),
			child("umbrella", "umbrella"), child("kustomized", "kustomized")),
		"umbrella/Chart.yaml":           chartFile + fmt.Sprintf("dependencies: [{name: dependency, version: ^1, repository: %q}]\n", repository.URL),
		"kustomized/kustomization.yaml": fmt.Sprintf("helmCharts: [{name: inflated, version: 1.0.0, releaseName: r, repo: %q}]\n", repository.URL),
	})
	w.useLogins(login(repository, repository.Password), login(registry, registry.Password))
	w.configure(withSources(fmt.Sprintf(`[{ repo_url = "@REPO@", path = "app" }, {
		repo_url = %q, chart = "patched"
		helm     = { patches = [{ patch = jsonencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "patched" }, data = { value = "by a patch" } }) }] }
	}]`, repository.URL)))
	w.savePlan()
	w.equal(fmt.Sprint(repository.IndexRequests(), " index, ", repository.Downloads(), " downloads"), "1 index, 4 downloads")
	w.applyPlan()
	w.has("configmap/child", "configmap/schemeless", "configmap/artifact", "configmap/dependency", "configmap/inflated")
	w.equal(w.get("configmap/patched", ".data.value"), "by a patch")
	w.planIsEmpty()
	w.equal(fmt.Sprint(repository.Downloads()), "4")
}

// Each fault has a server and an application of its own.
func TestBadCharts(t *testing.T) {
	w := parallel(t)
	chart := func(more string) files {
		return files{"Chart.yaml": chartFile + more, "templates/a.yaml": configMap("a", "1")}
	}
	pack := func(chart files) []byte {
		archive, err := chartserver.Pack("shop", chart)
		w.must(err)
		return archive
	}
	strict := chart("")
	strict["values.schema.json"] = `{"required": ["licence"]}`
	whole := pack(chart(""))
	faults := map[string]struct {
		archive []byte
		// login replaces the right login, and body the answer to a path that ends in suffix.
		login        func(*chartserver.Server) string
		suffix, body string
		says         string
	}{
		"password":  {archive: whole, login: func(s *chartserver.Server) string { return login(s, "marker-wrong") }, says: "401"},
		"authority": {archive: whole, login: func(s *chartserver.Server) string { return fmt.Sprintf("{ url = %q }", s.URL) }, says: "ca_certificate"},
		"too-new":   {archive: pack(chart("kubeVersion: '>=9'\n")), says: "needs Kubernetes >=9"},
		"schema":    {archive: pack(strict), says: "licence"},
		"half":      {archive: whole[:len(whole)/2], says: "truncated"},
		"sign-in":   {archive: whole, suffix: "index.yaml", body: "<!DOCTYPE html><html>Sign in</html>", says: "HTML"},
		"swapped":   {archive: whole, suffix: ".tgz", body: string(pack(chart("description: another\n"))), says: "stale digest"},
	}
	servers := map[string]*chartserver.Server{}
	var logins []string
	var resources string
	for label, fault := range faults {
		server := startCharts(t, chartserver.StartRepository, chartserver.Options{})
		servers[label] = server
		w.must(server.PublishAs("shop", "1.0.0", fault.archive))
		server.Intercept(func(response http.ResponseWriter, request *http.Request, next http.Handler) {
			if fault.suffix != "" && strings.HasSuffix(request.URL.Path, fault.suffix) {
				_, _ = response.Write([]byte(fault.body))
			} else {
				next.ServeHTTP(response, request)
			}
		})
		if fault.login != nil {
			logins = append(logins, fault.login(server))
		} else {
			logins = append(logins, login(server, server.Password))
		}
		resources += labelled(label, fmt.Sprintf(`[{ repo_url = %q, chart = "shop", target_revision = "1.0.0" }]`, server.URL))
	}
	w.useLogins(logins...)
	w.configure(resources)
	// An archive that is not the one that its index lists is only a warning.
	output, errs := w.eachFails("plan", len(faults)-1)
	errs["swapped"] = output
	for label, fault := range faults {
		w.says(errs[label], fault.says)
		if fault.login != nil {
			w.says(errs[label], servers[label].URL)
		}
		w.neverLeaks(output, servers[label].Password, "marker-wrong")
	}
}
