package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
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
	const probe = `, readinessProbe: { {{ .Values.probe | default "httpGet" }}: {port: 80} }`
	chart["app/templates/web.yaml"] = withContainer(deployment("shop:1"), withDebug+probe)
	chart["app/crds/thing.yaml"] = crd("Thing", "Namespaced", anySpec)
	chart["app/templates/hooks.yaml"] = stream(hook("pre-install", "0", "before-hook-creation", job("install", "fine")),
		hook("pre-install,post-upgrade", "1", "before-hook-creation", job("migrate", "fine")))
	chart["app/templates/check.yaml"] = "{{ if .Values.check }}\n" + inWave("-1", job("check", "failing")) + "{{ end }}"
	chart["app/templates/early.yaml"] = inWave("-2", configMap("early", "1"))
	chart["app/templates/stage.yaml"] = configMap("stage", "{{ .Release.IsUpgrade }}")
	chart["app/templates/licence.yaml"] = configMap("licence", "{{ .Values.licence }}")
	w.commit(chart)
	w.configure(fmt.Sprintf(`resource "helm_release" "old" {
  name = "shop"
  namespace = "@NAME@"
  create_namespace = true
  chart = %q
  set_sensitive = [{ name = "licence", value = "marker-licence" }]
}`, filepath.Join(w.repo.Dir(), "app")))
	w.apply()
	w.equal(w.ran(), "install migrate")
	before := w.workloads()
	configure := func(helm string, more ...string) {
		w.configure(withSources(`[{ repo_url = "@REPO@", path = "app", helm = { `+helm+` } }`+strings.Join(more, "")+`]`,
			`sensitive_values = "licence: marker-licence"`) + movedFrom("helm_release.old"))
	}

	// The move takes the release's objects, and no others.
	w.kubectl("create configmap theirs")
	configure("", fmt.Sprintf(", { objects = [%q] }", configMap("theirs", "1")))
	w.neverSays(w.fails("plan", "ConfigMap @NAME@/theirs exists", "adopt = true"), "belongs to the Helm release")
	// The release's probe leaves with the move, so the other does not come beside it.
	configure(`parameters = { probe = "tcpSocket" }`)
	printed := w.terraform("plan")
	w.says(printed, `Set helm.release_name = "shop" and destination.namespace = "@NAME@"`, "tcpSocket")
	w.neverSays(printed, "[server-refusal]")

	// A faithful move changes no object, under another name and with hidden values too.
	configure(`release_name = "shop"`)
	plan := w.plan()
	w.equal(plan.changed(), "")
	w.says(object.Canonical(plan.after.Rendered), "Deployment.apps @NAME@/web", "Job.batch @NAME@/migrate")
	w.neverLeaks(plan.output+object.Canonical(plan.before.Rendered), "marker-licence", w.secretValue("token", "token"))

	// A destroy before the move is applied has no record to go by.
	state := w.read("terraform.tfstate")
	w.says(w.destroy(), "The move from the Helm release @NAME@/shop was never applied")
	w.write("terraform.tfstate", state)

	// A move that fails halfway is still one at the next apply.
	configure(`release_name = "shop", parameters = { check = "true" }`)
	w.fails(applyNow, "the Job failed")
	configure(`release_name = "shop"`)
	output := w.apply()
	w.says(output, "It takes over the Helm release @NAME@/shop", "owner=helm,name=shop", "0 added, 1 changed, 0 destroyed")
	w.equal(w.ran(), "check migrate")
	w.equal(w.get("configmap/stage", ".data.value"), "false")
	w.equal(w.workloads(), before)
	w.neverLeaks(output+w.read("terraform.tfstate"), w.secretValue("login", "password"), w.secretValue("token", "token"))

	// The rest of the guide.
	w.kubectl("delete secret --selector=owner=helm,name=shop")
	w.must(os.Remove(filepath.Join(w.dir, "helm.tf")))
	w.neverSays(w.planIsEmpty(), "A running deployment moves into this resource")
	passwords := w.get("secret/login secret/token", ".items[*].data")
	w.commit(files{"app/templates/web.yaml": withContainer(deployment("shop:1"), withoutDebug)})
	w.apply()
	w.equal(w.get("deployment/web", envNames), "KEEP")
	w.equal(w.get("secret/login secret/token", ".items[*].data"), passwords)
	w.equal(w.get("configmap/stage", ".data.value"), "true")
}

func TestImportingAReleaseOfTheHelmCommand(t *testing.T) {
	w := parallel(t)
	helm, err := program.Find(t.Context(), "helm")
	w.must(err)
	const claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\nspec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n"
	w.commit(files{
		"app/Chart.yaml":            chartFile,
		"app/templates/web.yaml":    withContainer(deployment("shop:1"), `resources: {limits: {cpu: 0.5}}{{ if .Values.extras }}, `+withDebug+`{{ end }}`),
		"app/templates/login.yaml":  secret("login", "stringData: {word: '{{ .Values.login.word }}'}"),
		"app/templates/size.yaml":   configMap("size", "{{ .Values.size }}"),
		"app/templates/extras.yaml": "{{ if .Values.extras }}\n" + stream(configMap("extra", "1"), claim) + "\n{{ end }}",
	})
	chart := filepath.Join(w.repo.Dir(), "app")
	w.runIn(w.dir, nil, helm, "install", w.name, chart, "--kubeconfig", home.Kubeconfig, "--namespace", w.name,
		"--create-namespace", "--set", "extras=true,size=large,login.word=marker-word")
	w.patch("configmap/size", `{"data": {"value": "by hand"}}`)

	w.configure("import {\nto = gitops_application.test\nid = \"helm:@NAME@/@NAME@\"\n}")
	output := w.fails("plan -generate-config-out=generated.tf", "repo_url")
	w.says(output, "set repo_url", "are left out: login.word")
	generated := w.read("generated.tf")
	w.says(generated, "size: large", "extras: true", "target_revision")
	w.neverLeaks(output+generated, "marker-word")
	w.must(os.Remove(filepath.Join(w.dir, "generated.tf")))

	// The values are ported badly.
	w.configure(withSources(`[{ repo_url = "@REPO@", path = "app", helm = { values = ["size: large"] } }]`,
		`sensitive_values = "login: {word: another-word}"`) + "import {\nto = gitops_application.test\nid = \"helm:@NAME@/@NAME@\"\n}")
	plan := w.plan()
	w.equal(plan.changed(), "~@NAME@: ConfigMap @NAME@/size; ~@NAME@: Deployment.apps @NAME@/web; ~@NAME@: Secret @NAME@/login; "+
		"-@NAME@: ConfigMap @NAME@/extra; -@NAME@: PersistentVolumeClaim @NAME@/data")
	w.says(plan.output, `"by hand" -> "large"`, "PersistentVolumeClaim @NAME@/data stays in the cluster")
	w.neverSays(plan.output, "500m")
	w.neverLeaks(plan.output+plan.json, "marker-word")
	w.applyPlan()
	w.lacks("configmap/extra")
	w.has("persistentvolumeclaim/data")
	w.equal(w.get("deployment/web", ".spec.template.spec.containers[0].env")+w.get("configmap/size", ".data.value"), "large")
	w.planIsEmpty()
}

// movedState gives the workspace a state with one resource of a provider that the tests do not have.
func (w *workspace) movedState(typeName string, attributes map[string]any) {
	w.write("terraform.tfstate", fmt.Sprintf(`{"version": 4, "serial": 1, "lineage": "moved", "resources": [{"mode": "managed",
"type": %q, "name": "old", "provider": "provider[\"terraform.io/builtin/terraform\"]", "instances": [{"attributes": %s}]}]}`,
		typeName, object.Canonical(attributes)))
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
	output := w.apply()
	w.says(output, "It takes over Deployment.apps @NAME@/web")
	w.neverSays(output, "shop:1", "not compared")
	w.configure(inline("test", "@NAME@", stream(web, service), "adopt = true"))
	w.apply()
	w.equal(w.workloads(), before)

	w.configure(inline("test", "@NAME@", stream(withContainer(deployment("shop:1"), withoutDebug), strings.Replace(service, "  selector: {app: web}\n", "", 1))))
	w.apply()
	w.equal(w.get("deployment/web", envNames)+w.get("service/web", ".spec.selector"), "KEEP")
}

func TestMovingInFromKubectlManifest(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	web := withContainer(deployment("shop:1"), withDebug)
	w.kubectlWith(web, "apply", "--field-manager=kubectl", "--filename=-")
	w.movedState("kubectl_manifest", map[string]any{"yaml_body": web, "override_namespace": w.name})

	w.configure(inline("test", "@NAME@", withContainer(deployment("shop:1"), withoutDebug)) + movedFrom("kubectl_manifest.old"))
	output := w.apply()
	w.says(output, `- name = "DEBUG"`)
	w.neverSays(output, `+ image`)
	w.equal(w.get("deployment/web", envNames), "KEEP")
}

func TestArgoCDMoveFromItsProvider(t *testing.T) {
	w := withArgoCD(t)
	w.commit(files{"app/objects.yaml": stream(deployment("shop:1"), configMap("one", "1"))})
	w.kubectlWith(strings.Replace(child("", "app", "project: default", "syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true]}"), "@NAME@-", "@NAME@", 1),
		"apply", "--namespace=argocd", "--filename=-")
	w.awaitField(theApplication, ".status.operationState.phase", "Succeeded")
	before := w.uid(theApplication) + w.uid("deployment/web")
	w.movedState("argocd_application", map[string]any{"metadata": []any{map[string]any{"name": w.name, "namespace": "argocd"}}})

	w.configure(application() + movedFrom("argocd_application.old"))
	w.fails("plan", "would go on being synced", `engine = "argocd"`)
	w.configure(application(onArgoCD) + movedFrom("argocd_application.old"))
	w.equal(w.plan().changed(), "~@NAME@: Application.argoproj.io argocd/@NAME@")
	w.applyPlan()
	w.equal(w.uid(theApplication)+w.uid("deployment/web"), before)
}

func TestArgoCDTakesOverAHelmRelease(t *testing.T) {
	w := withArgoCD(t)
	helm, err := program.Find(t.Context(), "helm")
	w.must(err)
	w.commit(files{
		"app/Chart.yaml":            chartFile,
		"app/templates/web.yaml":    withContainer(deployment("shop:1"), `{{ if .Values.extras }}`+withDebug+`{{ else }}`+withoutDebug+`{{ end }}`),
		"app/templates/extras.yaml": "{{ if .Values.extras }}\n" + configMap("extra", "1") + "\n{{ end }}",
	})
	w.runIn(w.dir, nil, helm, "install", w.name, filepath.Join(w.repo.Dir(), "app"), "--kubeconfig", w.cluster.Kubeconfig,
		"--namespace", w.name, "--create-namespace", "--set", "extras=true")

	w.configure(application(onArgoCD) + "import {\nto = gitops_application.test\nid = \"helm:@NAME@/@NAME@\"\n}")
	w.says(w.apply(), `- name = "DEBUG"`)
	w.lacks("configmap/extra")
	w.equal(w.get("deployment/web", envNames), "KEEP")
	w.planIsEmpty()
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

func TestArgoCDMoveOfASet(t *testing.T) {
	w := withArgoCD(t)
	const set = `{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: "@NAME@", namespace: argocd}, spec: {
  generators: [{list: {elements: [{row: a}]}}],
  template: {metadata: {name: "@NAME@-{{row}}"}, spec: {project: default, source: {repoURL: "@REPO@", path: app},
    destination: {server: "https://kubernetes.default.svc", namespace: "@NAME@"},
    syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true]}}}}}`
	const generated = "application/@NAME@-a --namespace=argocd"
	w.commit(files{"app/objects.yaml": configMap("one", "1")})
	w.kubectlWith(set, "apply", "--namespace=argocd", "--filename=-")
	w.waitUntil("the set has its application", func() bool {
		return strings.Contains(w.names("applications --namespace=argocd"), w.name+"-a")
	})
	w.awaitField(generated, ".status.operationState.phase", "Succeeded")
	before := w.uid(generated) + w.uid("configmap/one")
	w.movedState("argocd_application_set", map[string]any{"metadata": []any{map[string]any{"name": w.name, "namespace": "argocd"}}})

	w.configure(fmt.Sprintf(`resource "gitops_application_set" "test" {
  engine   = "argocd"
  manifest = %q
}
moved {
  from = argocd_application_set.old
  to   = gitops_application_set.test
}`, set))
	output := w.apply()
	w.says(output, "It takes over ApplicationSet.argoproj.io argocd/@NAME@")
	w.neverSays(output, `+ "@NAME@/@NAME@-a: ConfigMap`, "not compared")
	w.equal(w.uid(generated)+w.uid("configmap/one"), before)
}

func TestArgoCDMoveWithAnUnknownParameter(t *testing.T) {
	movesWithAnUnknownParameter(t, withArgoCD(t), onArgoCD)
}

func TestFluxMoveWithAnUnknownParameter(t *testing.T) {
	movesWithAnUnknownParameter(t, withFlux(t), onFlux)
}

func movesWithAnUnknownParameter(t *testing.T, w *workspace, engine string) {
	helm, err := program.Find(t.Context(), "helm")
	w.must(err)
	templates := stream(configMap("same", "as-it-was"), configMap("size", "{{ .Values.size }}"), configMap("role", "{{ .Values.role }}"))
	server := w.handover().repository
	w.publishTo(server, "1.0.0", files{"templates/all.yaml": templates})
	w.commit(files{"app/Chart.yaml": w.expand("{apiVersion: v2, name: '@NAME@', version: 1.0.0}"), "app/templates/all.yaml": templates})
	w.runIn(w.dir, nil, helm, "install", w.name, filepath.Join(w.repo.Dir(), "app"), "--kubeconfig", w.cluster.Kubeconfig,
		"--namespace", w.name, "--create-namespace", "--set", "size=large,role=old")

	source := fmt.Sprintf(`[{ repo_url = %q, chart = "@NAME@", target_revision = "1.0.0",
		helm = { parameters = { size = "small", role = terraform_data.role.output } } }]`, server.URL)
	w.configure(withSources(source, engine) + `resource "terraform_data" "role" { input = "new" }
import {
  to = gitops_application.test
  id = "helm:@NAME@/@NAME@"
}`)
	output := w.apply()
	w.says(output, `"large" -> "small"`, "Only these objects depend on it")
	w.equal(w.get("configmap/same configmap/size configmap/role", ".items[*].data.value"), "as-it-was small new")
}
