package acceptance

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers"
)

const (
	onArgoCD       = `engine = "argocd"`
	theApplication = "application/@NAME@ --namespace=argocd"
	lastSync       = ".status.operationState.syncResult.revision"
)

func withEnv(manifest string) string {
	return withContainer(manifest, "env: [{name: MODE, value: old}]")
}

func TestArgoCDLifeCycle(t *testing.T) {
	w := withArgoCD(t)
	migrate := argoHook("PreSync", "", job("migrate", "fine"))
	w.deploy(stream(deployment("shop:1"), configMap("old", "1"), claim("data"), migrate), onArgoCD, `labels = { team = "shop" }`)
	state := w.state()
	w.equal(state.ID+" "+state.Health, "argocd/@NAME@ Healthy")
	w.equal(state.keys(), "@NAME@: Application.argoproj.io argocd/@NAME@; @NAME@: ConfigMap @NAME@/old; @NAME@: Deployment.apps @NAME@/web; "+
		"@NAME@: Job.batch @NAME@/migrate; @NAME@: PersistentVolumeClaim @NAME@/data")
	w.equal(w.get(theApplication, ".metadata.labels.team} {.status.sync.status} {.status.health.status"), "shop Synced Healthy")
	w.neverSays(fmt.Sprint(w.list("deployment/web")), "terraform-provider-gitops")
	w.planIsEmpty()

	// The status says Healthy all along, and the branch moves after the review.
	reviewed := w.commit(files{"app/objects.yaml": stream(deployment("slow:2"), claim("data"), migrate)})
	w.equal(w.plan().changed(), "~@NAME@: Deployment.apps @NAME@/web; -@NAME@: ConfigMap @NAME@/old")
	w.commit(files{"app/objects.yaml": stream(deployment("shop:unreviewed"), claim("data"), migrate)})
	w.applyPlan()
	w.equal(w.get("deployment/web", image+"} {.status.updatedReplicas} {.status.unavailableReplicas")+w.get(theApplication, lastSync), "slow:2 1"+reviewed)
	w.lacks("configmap/old")
	w.git("reset", "--quiet", "--hard", reviewed)

	hook := w.uid("job/migrate")
	w.kubectl("set image deployment/web main=shop:edited")
	w.says(w.apply(), "Deployment.apps @NAME@/web: .spec.template.spec.containers[name=main].image was changed by kubectl-set")
	w.equal(w.get("deployment/web", image)+w.uid("job/migrate"), "slow:2"+hook)

	w.commit(files{"app/objects.yaml": stream(deployment("invalid:3"), configMap("new", "1"), claim("data"), migrate)})
	w.fails(applyNow, "Deployment.apps @NAME@/web", "InvalidImageName", "The last successful apply was restored")
	w.equal(w.get("deployment/web", image)+w.get(theApplication, lastSync), "slow:2"+reviewed)
	w.lacks("configmap/new")

	w.fails("plan -replace=gitops_application.test", "Cannot replace", "PersistentVolumeClaim @NAME@/data", "terraform taint")
	w.says(w.destroy(), "The controller will delete data", "PersistentVolumeClaim @NAME@/data")
	w.lacks(theApplication, "deployment/web", "persistentvolumeclaim/data", "secret/gitops.@NAME@ --namespace=argocd")
}

func TestArgoCDNestedApplications(t *testing.T) {
	w := withArgoCD(t)
	cascades := func(manifest string) string {
		return strings.Replace(manifest, "metadata: {", "metadata: {finalizers: [resources-finalizer.argocd.argoproj.io], ", 1)
	}
	const project = "project: default"
	w.commit(files{"auto/objects.yaml": configMap("auto", "1"), "manual/objects.yaml": deployment("slow:1")})
	w.deploy(stream(cascades(child("auto", "auto", project, prunes)), cascades(child("manual", "manual", project))), onArgoCD)
	w.equal(w.get("deployment/web", ".status.availableReplicas")+w.get("configmap/auto", ".data.value"), "11")

	// A child's branch moves, and the controller syncs it.
	w.commit(files{"auto/objects.yaml": stream(configMap("auto", "2"), configMap("more", "1"))})
	w.kubectl("annotate application/@NAME@-auto --namespace=argocd argocd.argoproj.io/refresh=normal")
	w.awaitCreated("configmap/more")
	// Argo CD compares again only after its operation has ended.
	w.awaitField("application/@NAME@-auto --namespace=argocd", ".status.operationState.phase} {.status.sync.status", "Succeeded Synced")
	w.planIsEmpty()

	w.commit(files{"auto/objects.yaml": configMap("auto", "3"), "manual/objects.yaml": deployment("shop:2")})
	w.equal(w.plan().changed(), "~@NAME@/@NAME@-auto: ConfigMap @NAME@/auto; ~@NAME@/@NAME@-manual: Deployment.apps @NAME@/web; -@NAME@/@NAME@-auto: ConfigMap @NAME@/more")
	w.commit(files{"auto/objects.yaml": configMap("auto", "4"), "manual/objects.yaml": deployment("shop:3")})
	w.says(w.applyPlan(), "Application.argoproj.io argocd/@NAME@-auto follows its source by itself")
	w.equal(w.get("deployment/web", image)+w.get("configmap/auto", ".data.value"), "shop:24")

	rival := w.sibling()
	w.commit(files{"rival/child.yaml": child("manual", "none", project), "none/objects.yaml": configMap("none", "1")})
	rival.configure(strings.NewReplacer(`name        = "@NAME@"`, `name = "@NAME@-rival"`, `"app"`, `"rival"`).Replace(application(onArgoCD, `control_namespace = "default"`)))
	rival.fails("plan", "Application.argoproj.io argocd/@NAME@-manual exists and belongs to the Argo CD application @NAME@")

	w.destroy()
	w.lacks("application/@NAME@-auto --namespace=argocd", "configmap/auto", "deployment/web")
}

func chartSet(engine string, names ...string) string {
	return fmt.Sprintf(`resource "gitops_application_set" "test" {
  name       = "@NAME@"
  engine     = %q
  generators = %s
  template = {
    name        = "@NAME@-{{ .n }}"
    labels      = { n = "{{ .n }}" }
    destination = { namespace = "@NAME@" }
    sources     = [{ repo_url = "@REPO@", path = "chart", target_revision = "main", helm = { values = [yamlencode({ row = "{{ .n }}" })] } }]
  }
  rolling_sync = [{ match_labels = { n = "a" } }, { match_expressions = [{ key = "n", operator = "NotIn", values = ["a"] }] }]
}
`, engine, rows(names...))
}

func rowChart(image string) files {
	return files{"chart/Chart.yaml": chartFile, "chart/templates/web.yaml": workload("Deployment", "'{{ .Values.row }}'", image)}
}

func TestArgoCDSet(t *testing.T) {
	w := withArgoCD(t)
	w.commit(rowChart("shop:1"))
	w.configure(chartSet("argocd", "a", "b"))
	w.apply()
	w.has("applicationset/@NAME@ --namespace=argocd", "deployment/a", "deployment/b")
	w.planIsEmpty()

	// Without the record, only the Application itself says whose it is.
	rival := w.sibling()
	w.commit(files{"app/objects.yaml": configMap("rival", "1")})
	rival.configure(strings.Replace(application(onArgoCD, "adopt = true"), `name        = "@NAME@"`, `name = "@NAME@-a"`, 1))
	rival.fails("plan", "Application.argoproj.io argocd/@NAME@-a exists and belongs to the ApplicationSet @NAME@")

	w.commit(rowChart("invalid:2"))
	w.fails(applyNow, "application @NAME@/@NAME@-a", "InvalidImageName")
	w.equal(w.get("deployment/a", image)+w.get("deployment/b", ".metadata.generation"), "shop:11")

	w.commit(rowChart("shop:1"))
	w.configure(chartSet("argocd", "a", "c"))
	w.apply()
	w.lacks("deployment/b")

	// As a change of engine leaves it, if that ends before the set has gone.
	const theSet = "applicationset/@NAME@ --namespace=argocd"
	w.kubectl("patch "+theSet+" --type=merge --field-manager=terraform-provider-gitops --patch", `{"spec":{"syncPolicy":{"applicationsSync":"create-only"}}}`)
	w.says(w.apply(), ".spec.syncPolicy.applicationsSync was added")
	w.equal(w.get(theSet, ".spec.syncPolicy.applicationsSync"), "")

	before := w.uid("deployment/a") + w.uid("deployment/c")
	w.configure(chartSet("direct", "a", "c"))
	// The garbage collector may miss an Application that it is to orphan, so that must not cascade when its set goes.
	w.patch(theSet, `{"metadata":{"finalizers":["example.com/hold"]}}`)
	run := w.inBackground(t, applyNow)
	w.waitUntil("the set is being deleted", func() bool { return w.get(theSet, ".metadata.deletionTimestamp") != "" })
	w.equal(w.get("application/@NAME@-a --namespace=argocd", ".metadata.finalizers"), "")
	w.waitUntil("its Applications are orphans", func() bool { return !strings.Contains(w.get(theSet, ".metadata.finalizers"), "orphan") })
	w.patch(theSet, `{"metadata":{"finalizers":null}}`)
	run.succeeds()
	w.lacks("applicationset/@NAME@ --namespace=argocd", "application/@NAME@-a --namespace=argocd")
	w.configure(chartSet("argocd", "a", "c"))
	w.apply()
	w.equal(w.uid("deployment/a")+w.uid("deployment/c"), before)

	w.destroy()
	w.lacks("applicationset/@NAME@ --namespace=argocd", "application/@NAME@-a --namespace=argocd", "deployment/a", "deployment/c")
}

func TestArgoCDAndDirectChangePlaces(t *testing.T) {
	t.Parallel()
	for name, policy := range map[string]string{"ClientSide": "", "ServerSide": `sync_policy = { sync_options = ["ServerSideApply=true"] }`} {
		t.Run(name, func(t *testing.T) {
			w := withArgoCD(t)
			const fields = ".spec.template.spec.containers[0].env[*].name}{.spec.minReadySeconds"
			w.deploy(stream(withEnv(deployment("shop:1", "minReadySeconds: 1")), configMap("old", "1")), policy)
			uid := w.uid("deployment/web")

			// One field goes in the very apply that hands over, and one after it.
			w.deploy(withEnv(deployment("shop:1")), onArgoCD, policy)
			w.equal(w.state().ID+" "+w.get("deployment/web", fields), "argocd/@NAME@ MODE")
			w.lacks("configmap/old", theRecord)
			w.deploy(stream(deployment("shop:1", "minReadySeconds: 1"), configMap("new", "1")), onArgoCD, policy)
			w.equal(w.get("deployment/web", fields), "1")

			w.configure(application(onArgoCD, policy, `control_namespace = "elsewhere"`))
			w.fails("plan", "Argo CD would take elsewhere/@NAME@ for another application", "To keep the workloads")

			w.deploy(deployment("shop:1"), policy)
			w.equal(w.uid("deployment/web")+w.get("deployment/web", fields), uid)
			w.neverSays(w.get("deployment/web", ".metadata.annotations"), "argocd")
			w.lacks(theApplication, "configmap/new")
			w.planIsEmpty()
		})
	}
}

func TestArgoCDSensitiveAndGeneratedValues(t *testing.T) {
	w := withArgoCD(t)
	w.commit(files{"app/Chart.yaml": chartFile, "app/templates/objects.yaml": stream(configMap("given", "{{ .Values.password }}{{ .Values.plain }}"), configMap("made", "{{ randAlpha 8 }}"))})
	const sources = `[{ repo_url = "@REPO@", path = "app", target_revision = "main", helm = { values = ["plain: a", "plain: b"] } }]`
	w.configure(withSources(sources, onArgoCD, `sensitive_values = "password: hunter2"`))
	output := w.apply()
	w.says(output, "Argo CD makes its own")
	w.neverLeaks(output+fmt.Sprint(w.state().Rendered), "hunter2")
	w.equal(w.get("configmap/given", ".data.value"), "hunter2b")
	w.patch("configmap/made", `{"data":{"value":"anew"}}`)
	w.planIsEmpty()
}

func TestArgoCDSetWithSensitiveValues(t *testing.T) {
	w := withArgoCD(t)
	w.commit(files{"chart/Chart.yaml": chartFile, "chart/templates/a.yaml": configMap("'{{ .Values.row }}'", "{{ .Values.password }}")})
	const generated = "application/@NAME@-a --namespace=argocd"
	for _, password := range []string{"hunter2", "hunter3"} {
		w.configure(strings.Replace(chartSet("argocd", "a"), "generators", fmt.Sprintf("sensitive_values = \"password: %s\"\ngenerators", password), 1))
		w.neverLeaks(w.apply()+fmt.Sprint(w.state().Rendered), "hunter")
		w.equal(w.get("configmap/a", ".data.value"), password)
	}
	w.planIsEmpty()
	w.says(w.state().Rendered[w.expand("@NAME@: Application.argoproj.io argocd/@NAME@-a")], `"project":"default"`, "(sensitive)", "CreateNamespace=true")
	w.says(w.get(generated, ".spec"), `"project":"default"`, "hunter3", "CreateNamespace=true")
}

func TestArgoCDSetThatMayNotUpdate(t *testing.T) {
	w := withArgoCD(t)
	w.commit(files{"chart/Chart.yaml": chartFile, "chart/templates/a.yaml": configMap("one", "{{ .Release.Name }}")})
	set := func(releaseName, more string) {
		w.configure(`resource "gitops_application_set" "test" {
  engine   = "argocd"
  manifest = <<-EOT
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: "@NAME@"}
    spec:
      syncPolicy: {applicationsSync: create-only}
      generators: [{list: {elements: [{row: a}]}}]
      template:
        metadata: {name: "@NAME@-{{row}}"}
        spec:
          source: {repoURL: "@REPO@", path: chart, targetRevision: main, helm: {releaseName: ` + releaseName + `}}
          destination: {name: in-cluster, namespace: "@NAME@"}
  EOT
  ` + more + "\n}")
	}
	set("first", "")
	w.apply()
	w.says(w.state().Rendered[w.expand("@NAME@: Application.argoproj.io argocd/@NAME@-a")], `"project":"default"`)
	set("second", "")
	w.equal(w.plan().changed(), "~@NAME@: ApplicationSet.argoproj.io argocd/@NAME@")
	w.applyPlan()
	w.equal(w.get("configmap/one", ".data.value"), "first")
	set("second", `sensitive_values = "password: hunter2"`)
	w.fails("plan", "its applicationsSync keeps a new one from its applications")
}

func TestArgoCDLeaksNothingThatAFailedSyncHasWritten(t *testing.T) {
	w := withArgoCD(t)
	// The hook fails after the ConfigMap has been written.
	check := "{{ if ne .Values.password \"changeme\" }}\n" + argoHook("PostSync", "", job("check", "failing")) + "\n{{ end }}"
	w.commit(files{"app/Chart.yaml": chartFile, "app/values.yaml": "password: changeme",
		"app/templates/a.yaml": configMap("one", "{{ .Values.password }}"), "app/templates/check.yaml": check})
	w.configure(application(onArgoCD, keep))
	w.apply()
	w.configure(application(onArgoCD, keep, `sensitive_values = "password: hunter2"`))
	output := w.fails(applyNow, "Job.batch @NAME@/check")
	w.equal(w.get("configmap/one", ".data.value"), "hunter2")
	w.neverLeaks(output+w.savePlan()+w.terraform("apply", "-refresh-only", "-auto-approve")+fmt.Sprint(w.state().Rendered), "hunter2")
}

// stoppedRepository returns the URL of a server that has gone.
func stoppedRepository() string {
	server := httptest.NewTLSServer(nil)
	server.Close()
	return server.URL + "/gone.git"
}

func TestArgoCDRefusals(t *testing.T) {
	t.Parallel()
	const project = `apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: "@NAME@", namespace: argocd}
spec:
  sourceRepos: ["*"]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
  `
	const anywhere = `destinations: [{server: "*", namespace: "*"}]`
	gone := stoppedRepository()
	for name, c := range map[string]struct{ project, provider, message string }{
		"Project": {project: `destinations: [{server: "*", namespace: other}]`, message: "do not match any of the allowed destinations in project '@NAME@'"},
		"Window":  {project: anywhere + "\n  syncWindows: [{kind: deny, schedule: '* * * * *', duration: 24h, applications: ['*']}]", message: "blocked by sync window"},
		// The provider reads a mirror, and Argo CD the URL itself.
		"Repository": {project: anywhere, provider: `source_overrides = [{ repo_url = "` + gone + `", url = "@REPO@" }]`, message: gone},
	} {
		t.Run(name, func(t *testing.T) {
			w := withArgoCD(t)
			w.kubectlWith(project+c.project, "apply", "--namespace=argocd", "--filename=-")
			w.commit(files{"app/objects.yaml": configMap("one", "1")})
			config := application(onArgoCD, `project = "@NAME@"`)
			if w.provider += c.provider; c.provider != "" {
				config = strings.Replace(config, "@REPO@", gone, 1)
			}
			w.configure(config)
			w.fails(applyNow, c.message, "What this apply had created was deleted")
			w.lacks(theApplication, "configmap/one")
		})
	}
}

func TestArgoCDStuckOperation(t *testing.T) {
	w := withArgoCD(t)
	const short = `timeouts = { update = "15s" }`
	w.deploy(configMap("one", "1"), onArgoCD)
	// A Job that may run no pod never ends, and is no failure either.
	w.commit(files{"app/objects.yaml": stream(configMap("one", "2"), argoHook("PreSync", "", job("migrate", "fine", "parallelism: 0")))})
	w.configure(application(onArgoCD, keep, short))
	w.fails(applyNow, "timed out", "waiting for completion of hook batch/Job/migrate")
	w.says(w.deploy(configMap("one", "3"), onArgoCD), "An earlier sync", "was terminated")
	w.equal(w.get("configmap/one", ".data.value"), "3")
}

func TestArgoCDAndFluxAreNotRunning(t *testing.T) {
	t.Parallel()
	tests := map[string]func(*testing.T){}
	for engine, c := range map[string]struct {
		start   func() (controllers.Provided, error)
		program string
	}{"argocd": {ownSite.argoCD, "argocd-application-controller"}, "flux": {ownSite.flux, "source-controller"}} {
		tests[engine] = func(t *testing.T) {
			w := newWorkspace(t, t.TempDir())
			runAgainst(t, c.start)
			w.moveTo(ownSite)
			w.commit(files{"app/objects.yaml": configMap("one", "1")})
			w.configure(application(fmt.Sprintf("engine = %q\ncontrol_namespace = %q", engine, unwatchedNamespace), `timeouts = { create = "1m" }`))
			w.fails(applyNow, c.program+" is not running", "What this apply had created was deleted")
		}
	}
	sideBySide(t, len(tests), tests)
}

func TestHandingOverNeedsCRDs(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/objects.yaml": configMap("one", "1")})
	for _, engine := range []string{"argocd", "flux"} {
		w.provider = fmt.Sprintf("engine = %q", engine)
		w.configure(application())
		w.fails("plan", w.provider+" needs the CRDs of")
	}

	w.provider = ""
	definition := strings.ReplaceAll(strings.Replace(crd("Application", "Namespaced", anySpec), "name: v1", "name: v1alpha1", 1), "@NAME@.example.com", "argoproj.io")
	w.configure(inline("bootstrap", "@NAME@-argocd", definition, "sync_policy = { bootstrap_only = true }") + application(onArgoCD, "depends_on = [gitops_application.bootstrap]"))
	w.equal(w.plan().changed(), "+@NAME@: Application.argoproj.io argocd/@NAME@; +@NAME@: ConfigMap @NAME@/one")
}

func TestArgoCDIsLeftNoSettingThatThePlanLacks(t *testing.T) {
	w := withArgoCD(t)
	w.commit(files{"app/Chart.yaml": chartFile, "app/values.yaml": "mode: planned", "app/templates/a.yaml": configMap("one", "{{ .Values.mode }}")})
	const parameter = `"helm": {"parameters": [{"name": "mode", "value": "other"}]}`
	const leftOver = ".spec.source.helm.parameters}{.spec.syncPolicy.automated}{.spec.revisionHistoryLimit"
	theirs := child("", "app, "+parameter, "project: default", "revisionHistoryLimit: 3")
	w.kubectlWith(strings.Replace(theirs, "@NAME@-", "@NAME@", 1), "apply", "--namespace=argocd", "--filename=-")
	w.configure(application(onArgoCD, "adopt = true"))
	w.says(w.apply(), "An adopted object will lose a field", "argocd/@NAME@ has .spec.source.helm, and the configuration does not")
	w.equal(w.get("configmap/one", ".data.value")+w.get(theApplication, leftOver), "planned3")

	// As the UI does.
	w.kubectl("patch "+theApplication+" --type=merge --field-manager=argocd-server --patch", `{"spec": {"source": {`+parameter+`}, "syncPolicy": {"automated": {}}}}`)
	w.awaitField("configmap/one", ".data.value", "other")
	w.says(w.apply(), ".spec.source.helm was added by argocd-server", ".spec.syncPolicy.automated was added by argocd-server")
	w.equal(w.get("configmap/one", ".data.value")+w.get(theApplication, leftOver), "planned3")
	w.planIsEmpty()
}

func TestArgoCDImport(t *testing.T) {
	w := withArgoCD(t)
	w.commit(files{"app/objects.yaml": deployment("shop:1"), "app/vaulted.yaml": configMap("vaulted", "<path:db#login>")})
	w.kubectlWith(strings.Replace(child("", "app", "project: default", "syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true]}"), "@NAME@-", "@NAME@", 1),
		"apply", "--namespace=argocd", "--filename=-")
	w.awaitField(theApplication, ".status.operationState.phase", "Succeeded")
	w.patch("configmap/vaulted", `{"data": {"value": "marker-filled"}}`)
	before := w.uid(theApplication) + w.uid("deployment/web")

	// First one that something else has made, and then, with the state lost, that same one by its record.
	for range 2 {
		w = w.sibling()
		w.configure("import {\nto = gitops_application.test\nid = \"argocd:argocd/@NAME@\"\n}")
		w.neverLeaks(w.terraform("plan", "-generate-config-out=generated.tf")+w.apply(), "marker-filled")
		w.planIsEmpty()
		w.equal(w.state().ID+w.uid(theApplication)+w.uid("deployment/web"), "argocd/@NAME@"+before)
	}
}
