package acceptance

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func (w *workspace) createData(kind, name, key string, data fields) {
	w.t.Helper()
	w.create(&unstructured.Unstructured{Object: fields{
		"apiVersion": "v1", "kind": kind, "metadata": fields{"name": name, "namespace": w.name}, key: data,
	}})
}

func TestFilesByURLAndArgoCDSettings(t *testing.T) {
	w := parallel(t)
	var served atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(out, configMap("remote", served.Load().(string)))
	}))
	defer server.Close()
	under := func(settings string) {
		w.provider = fmt.Sprintf(`repositories = [{ url = %q }, { url = %q, ca_certificate = %q }]
argocd_settings = yamlencode({ "kustomize.buildOptions" = "--load-restrictor LoadRestrictionsNone", %s })`,
			server.URL, w.gitHost(), gitServer.CACertificate, settings)
		w.configure(application())
	}
	w.commit(files{
		"app/kustomization.yaml": "resources: [../outside.yaml, '" + server.URL + "/remote.yaml']",
		"outside.yaml":           secret("outside", "stringData: {a: b}"),
	})
	served.Store("one")
	under(`"resource.customizations.health.Secret" = "return {}"`)
	w.says(w.apply(), "[lua-health-check]", "health_checks")

	served.Store("two")
	under(`"resource.exclusions" = "[{kinds: [Secret]}]"`)
	w.says(w.savePlan(), `"one" -> "two"`, "outside stays in the cluster, and Terraform stops managing it: Argo CD's settings exclude its kind")
	served.Store("unreviewed")
	w.applyPlan()
	w.equal(w.get("configmap/remote", ".data.value"), "two")
	w.has("secret/outside")

	served.Store("two")
	w.patch("configmap/remote", `{"data":{"value":"edited"}}`)
	under(`"resource.customizations.ignoreDifferences.ConfigMap" = "jsonPointers: [/data]"`)
	w.apply()
	w.equal(w.get("configmap/remote", ".data.value"), "edited")
	w.planIsEmpty()

	w.commit(files{"outside.yaml": secret("outside", "stringData: {a: '<path:db#password>'}")})
	w.fails(applyNow, "placeholders of argocd-vault-plugin, in Secret outside")
	w.equal(w.get("secret/outside", ".data.a"), encode("b"))
}

func TestThePlanReadsTheClustersArgoCDSettings(t *testing.T) {
	w := withArgoCD(t)
	w.createNamespace(w.name)
	w.createData("ConfigMap", "argocd-cm", "data", fields{
		"resource.exclusions":                           "[{kinds: [Secret]}]",
		"resource.customizations.ignoreDifferences.all": "jsonPointers: [/global]",
	})
	w.commit(files{"app/objects.yaml": stream(configMap("one", "<path:db#password>"), secret("passed-over", ""))})
	w.configure(application(onArgoCD, `control_namespace = "@NAME@"`))
	output := w.savePlan()
	w.says(output, "ConfigMap @NAME@/one", "Secret passed-over (app/objects.yaml): Argo CD's settings exclude this kind")
	w.neverSays(output, "Secret @NAME@/passed-over", "/global")
}

func TestAPluginAndThePluginGenerator(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the plugin is a shell script")
	}
	w := parallel(t)
	var row, asked atomic.Value
	service := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		asked.Store(fmt.Sprintln(request.Method, request.URL.Path, request.Header.Get("Authorization"), string(body)))
		_, _ = fmt.Fprintf(out, `{"output": {"parameters": [{"n": %q}]}}`, row.Load())
	}))
	defer service.Close()
	w.createNamespace(w.name)
	w.createData("ConfigMap", "rows", "data", fields{"baseUrl": service.URL, "token": "$login:token"})
	w.createData("Secret", "login", "stringData", fields{"token": "marker-token"})
	w.commit(files{"app/made.in": configMap("NAME", "VALUE")})
	w.provider = `plugins = { fill = {
  command = ["sh", "-c", "sed \"s/NAME/$ARGOCD_APP_NAME/; s/VALUE/$WORD/\" made.in"], env = { WORD = "filled" }, discover = "*.in"
} }`
	w.configure(`resource "gitops_application_set" "test" {
  name              = "@NAME@"
  control_namespace = "@NAME@"
  generators        = [{ plugin = { config_map_ref = { name = "rows" }, input = { parameters = { my_key = 1 } } } }]
  template = {
    name        = "{{ .n }}"
    destination = { namespace = "@NAME@" }
    sources     = [{ repo_url = "@REPO@", path = "app", target_revision = "main" }]
  }
}`)
	row.Store("first")
	w.apply()
	w.equal(w.get("configmap/first", ".data.value"), "filled")
	w.says(asked.Load().(string),
		`POST /api/v1/getparams.execute Bearer marker-token {"applicationSetName":"@NAME@","input":{"parameters":{"my_key":1}}}`)

	row.Store("second")
	output := w.savePlan()
	row.Store("unreviewed")
	w.neverSays(output+w.applyPlan()+w.read("terraform.tfstate"), "marker-token")
	w.has("configmap/second")
	w.lacks("configmap/first", "configmap/unreviewed")
}
