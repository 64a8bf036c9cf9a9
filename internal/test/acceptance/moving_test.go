package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/program"
)

// alsoUse adds one of HashiCorp's providers, the real one, to the workspace.
func (w *workspace) alsoUse(t *testing.T, name, configuration string) {
	dir, err := program.Provider(t.Context(), name)
	w.must(err)
	const overrides = "dev_overrides {"
	w.write("dev.tfrc", strings.Replace(readFile(t, os.Getenv("TF_CLI_CONFIG_FILE")), overrides, fmt.Sprintf("%s\n%q = %q", overrides, "hashicorp/"+name, dir), 1))
	w.env = append(w.env, "TF_CLI_CONFIG_FILE="+filepath.Join(w.dir, "dev.tfrc"))
	w.write(name+".tf", fmt.Sprintf("provider %q {\n%s\n}\n", name, configuration))
}

func movedFrom(address string) string {
	return "moved {\n  from = " + address + "\n  to = gitops_application.test\n}\n"
}

func removed(address string) string {
	return "removed {\n  from = " + address + "\n  lifecycle { destroy = false }\n}\n"
}

const (
	withDebug    = `env: [{name: KEEP, value: a}, {name: DEBUG, value: "1"}]`
	withoutDebug = `env: [{name: KEEP, value: a}]`
	envNames     = ".spec.template.spec.containers[0].env[*].name"
)

// generatedToken never looks its values up, so an upgrade by Helm would change them.
var generatedToken = "{{- $token := randAlphaNum 16 }}\n" + secret("token", `stringData:
  token: {{ $token | quote }}
  url: "db://{{ randAlpha 8 }}:{{ $token }}@db"`)

// workloads says which objects, pods and passwords there are.
func (w *workspace) workloads() string {
	return w.get("deployments,services", ".items[*].metadata.uid") + w.get("pods --selector=app=web", ".items[*].metadata.uid") +
		w.get("secrets --field-selector=type=Opaque", ".items[*].metadata.uid} {.items[*].data")
}

func TestMovingInFromHelmRelease(t *testing.T) {
	w := parallel(t)
	w.alsoUse(t, "helm", "kubernetes = "+w.connection)
	chart := reusing("login.yaml")
	chart["app/templates/secret.yaml"] = generatedToken
	chart["app/templates/web.yaml"] = withContainer(deployment("shop:1"), withDebug)
	chart["app/crds/thing.yaml"] = crd("Thing", "Namespaced", anySpec)
	chart["app/templates/hooks.yaml"] = stream(hook("pre-install", "0", "before-hook-creation", job("install", "fine")),
		hook("pre-install,post-upgrade", "1", "before-hook-creation", job("migrate", "fine")))
	chart["app/templates/check.yaml"] = "{{ if .Values.check }}\n" + inWave("-1", job("check", "failing")) + "{{ end }}"
	chart["app/templates/early.yaml"] = inWave("-2", configMap("early", "1"))
	chart["app/templates/stage.yaml"] = configMap("stage", "{{ .Release.IsUpgrade }}")
	w.commit(chart)
	w.configure(fmt.Sprintf("resource \"helm_release\" \"old\" {\nname = \"shop\"\nnamespace = \"@NAME@\"\ncreate_namespace = true\nchart = %q\n}", filepath.Join(w.repo.Dir(), "app")))
	w.apply()
	w.equal(w.ran(), "install migrate")
	before := w.workloads()
	configure := func(helm string, more ...string) {
		w.configure(withSources(`[{ repo_url = "@REPO@", path = "app", helm = { `+helm+` } }`+strings.Join(more, "")+`]`) + movedFrom("helm_release.old"))
	}

	// The move takes the release's objects, and no others.
	w.kubectl("create configmap theirs")
	configure("", fmt.Sprintf(", { objects = [%q] }", configMap("theirs", "1")))
	w.neverSays(w.fails("plan", "ConfigMap @NAME@/theirs exists", "adopt = true"), "belongs to the Helm release")
	configure("")
	w.says(w.terraform("plan"), `Set helm.release_name = "shop" and destination.namespace = "@NAME@"`)

	// A destroy before the move is applied has no record to go by.
	state := w.read("terraform.tfstate")
	w.says(w.destroy(), "The move from the Helm release @NAME@/shop was never applied")
	w.write("terraform.tfstate", state)

	// A move that fails halfway is still one at the next apply.
	configure(`release_name = "shop", parameters = { check = "true" }`)
	w.fails(applyNow, "the Job failed")
	configure(`release_name = "shop"`)
	output := w.apply()
	w.says(output, "It takes over the Helm release @NAME@/shop", "0 added, 1 changed, 0 destroyed")
	w.equal(w.ran(), "check migrate")
	w.equal(w.get("configmap/stage", ".data.value"), "false")
	w.equal(w.workloads(), before)
	w.neverLeaks(output+w.read("terraform.tfstate"), w.secretValue("login", "password"), w.secretValue("token", "token"))

	// The rest of the guide.
	w.kubectl("delete secret --selector=owner=helm,name=shop")
	w.must(os.Remove(filepath.Join(w.dir, "helm.tf")))
	w.neverSays(w.planIsEmpty(), "This moves in")
	passwords := w.get("secret/login secret/token", ".items[*].data")
	w.commit(files{"app/templates/web.yaml": withContainer(deployment("shop:1"), withoutDebug)})
	w.apply()
	w.equal(w.get("deployment/web", envNames), "KEEP")
	w.equal(w.get("secret/login secret/token", ".items[*].data"), passwords)
	w.equal(w.get("configmap/stage", ".data.value"), "true")
}

func TestMovingInFromKubernetesManifests(t *testing.T) {
	w := parallel(t)
	w.program = "tofu"
	w.alsoUse(t, "kubernetes", fmt.Sprintf("config_path = %q", home.Kubeconfig))
	w.createNamespace("@NAME@")
	manifest := func(label, text string) string {
		return fmt.Sprintf("resource \"kubernetes_manifest\" %q {\nmanifest = yamldecode(%q)\n}\n", label, strings.Replace(text, "{name: web}", "{name: web, namespace: @NAME@}", 1))
	}
	web := withContainer(deployment("shop:1"), withDebug)
	w.configure(manifest("web", web) + manifest("service", service))
	w.apply()
	w.kubectl("rollout status deployment/web")
	before := w.workloads()

	w.configure(inline("test", "@NAME@", web) + movedFrom("kubernetes_manifest.web") + removed("kubernetes_manifest.service"))
	w.says(w.apply(), "It takes over Deployment.apps @NAME@/web")
	w.configure(inline("test", "@NAME@", stream(web, service), "adopt = true"))
	w.apply()
	w.equal(w.workloads(), before)

	w.configure(inline("test", "@NAME@", stream(withContainer(deployment("shop:1"), withoutDebug), strings.Replace(service, "  selector: {app: web}\n", "", 1))))
	w.apply()
	w.equal(w.get("deployment/web", envNames)+w.get("service/web", ".spec.selector"), "KEEP")
}

// Argo CD applies as kubectl does, under its own name, on the client unless ServerSideApply=true.
func TestMovingInFromArgoCD(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	tracked := func(manifest, kind, name string) string {
		return withAnnotation(manifest, fmt.Sprintf("argocd.argoproj.io/tracking-id: '@NAME@:%s:@NAME@/%s'", kind, name))
	}
	const sync = "apply --field-manager=argocd-controller --filename=-"
	web := withContainer(deployment("shop:1"), withDebug)
	w.kubectlWith(stream(tracked(web, "apps/Deployment", "web"),
		tracked(secret("token", "stringData: {token: marker-from-argo, url: 'db://whomever:marker-from-argo@db'}"), "/Secret", "token")), strings.Fields(sync)...)
	w.kubectlWith(tracked(service, "/Service", "web"), strings.Fields(sync+" --server-side")...)
	w.kubectl("rollout status deployment/web")
	before := w.workloads()

	w.commit(files{"app/Chart.yaml": chartFile, "app/templates/secret.yaml": generatedToken, "app/templates/web.yaml": stream(web, service)})
	configure := func(more string) {
		w.configure(fmt.Sprintf("resource \"gitops_application\" \"test\" {\nmanifest = %q\n%s\n}", `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: "@NAME@", namespace: argocd, resourceVersion: "7", generation: 3, finalizers: [resources-finalizer.argocd.argoproj.io]}
status: {sync: {status: Synced}, health: {status: Healthy}}
spec:
  source: {repoURL: "@REPO@", path: app}
  destination: {server: "https://kubernetes.default.svc", namespace: "@NAME@"}`, more))
	}
	configure("")
	w.fails("plan", "belongs to the Argo CD application @NAME@")
	configure("adopt = true")
	w.neverLeaks(w.apply()+w.read("terraform.tfstate"), "marker-from-argo")
	w.equal(w.workloads(), before)
	w.neverSays(w.get("deployment/web service/web secret/token", ".items[*].metadata.annotations"), "tracking-id", "last-applied-configuration")

	w.commit(files{"app/templates/web.yaml": stream(withContainer(deployment("shop:1"), withoutDebug), strings.Replace(service, "  selector: {app: web}\n", "", 1))})
	configure("")
	w.apply()
	w.equal(w.get("deployment/web", envNames)+w.get("service/web", ".spec.selector")+" "+w.secretValue("token", "token"), "KEEP marker-from-argo")
	w.planIsEmpty()
}
