package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

const (
	onFlux           = `engine = "flux"`
	theRelease       = "helmrelease/@NAME@ --namespace=flux-system"
	theKustomization = "kustomization/@NAME@ --namespace=flux-system"
)

func fluxRelease(w *workspace, server *chartserver.Server, version string, more ...string) {
	w.configure(fmt.Sprintf(`resource "gitops_helm_source" "charts" {
  name           = "@NAME@-charts"
  engine         = "flux"
  url            = %q
  ca_certificate = %q
  interval       = "60m"
}
`, server.URL, server.CACertificate) + withSources(fmt.Sprintf(`[{ repo_url = gitops_helm_source.charts.url, chart = "@NAME@", target_revision = %q, helm = { values = ["mode: fast"] } }]`, version),
		append(more, onFlux)...))
}

func webChart(image string) files {
	return files{"templates/objects.yaml": stream(deployment(image), configMap("settings", "{{ .Values.mode }}{{ .Values.password }}"))}
}

func TestFluxHelmRelease(t *testing.T) {
	w := withFlux(t)
	server := ownRepository(t)
	w.publishTo(server, "1.0.0", webChart("shop:1"))
	fluxRelease(w, server, "1.x")
	w.apply()
	w.equal(w.state().keys(), "@NAME@: ConfigMap @NAME@/settings; @NAME@: Deployment.apps @NAME@/web; @NAME@: HelmRelease.helm.toolkit.fluxcd.io flux-system/@NAME@")
	w.equal(w.get(theRelease, ".spec.chart.spec.version} {.spec.chart.spec.sourceRef.name")+" "+w.get("configmap/settings", ".data.value"), "1.0.0 @NAME@-charts fast")
	w.planIsEmpty()

	// The repository's index is not due for an hour.
	w.publishTo(server, "1.1.0", webChart("shop:2"))
	fluxRelease(w, server, "1.x", `timeouts = { update = "2m" }`)
	started := time.Now()
	w.apply()
	t.Logf("the update to a version that Flux had not seen took %s", time.Since(started))
	w.equal(w.get("deployment/web", image), "shop:2")

	w.delete("configmap/settings")
	w.equal(w.plan().drift(), "ConfigMap @NAME@/settings was deleted")
	w.applyPlan()
	w.has("configmap/settings")

	w.publishTo(server, "1.2.0", webChart("invalid:3"))
	fluxRelease(w, server, "1.x")
	w.fails(applyNow, "Deployment.apps @NAME@/web", "InvalidImageName", "The last successful apply was restored")
	w.equal(w.get("deployment/web", image)+w.get(theRelease, ".spec.chart.spec.version"), "shop:21.1.0")

	w.kubectl("patch "+theRelease+" --type=merge --field-manager=flux --patch", `{"spec":{"suspend":true}}`)
	w.publishTo(server, "1.3.0", webChart("shop:4"))
	w.fails(applyNow, "HelmRelease.helm.toolkit.fluxcd.io flux-system/@NAME@ is suspended")
	w.equal(w.get(theRelease, ".spec.suspend} {.spec.chart.spec.version"), "true 1.1.0")
	w.fails(destroyNow, "is suspended")
	w.patch(theRelease, `{"spec":{"suspend":null}}`)

	w.destroy()
	w.lacks(theRelease, "deployment/web", "helmrepository/@NAME@-charts --namespace=flux-system")
}

func TestFluxRegistryAndHiddenValues(t *testing.T) {
	w := withFlux(t)
	server := w.handover().registry
	w.publishTo(server, "1.0.0", webChart("shop:1"))
	for version, password := range []string{"hunter2", "hunter3"} {
		fluxRelease(w, server, "1.0.0", fmt.Sprintf("sensitive_values_wo = \"password: %s\"\nsensitive_values_wo_version = %d", password, version))
		w.neverLeaks(w.apply()+w.read("terraform.tfstate")+w.get(theRelease, ".spec"), password)
		w.equal(w.get("configmap/settings", ".data.value"), "fast"+password)
	}
	w.planIsEmpty()

	lost := w.sibling()
	lost.configure("import {\nto = gitops_helm_source.charts\nid = \"flux:flux-system/@NAME@-charts\"\n}")
	w.says(lost.terraform("plan", "-generate-config-out=generated.tf"), "1 to import, 0 to add, 0 to change")
	w.says(lost.read("generated.tf"), `engine = "flux"`, `interval = "60m"`)
}

func TestFluxResetsAReleaseThatIsOutOfRetries(t *testing.T) {
	w := withFlux(t)
	// The namespace of this ConfigMap is missing at first.
	w.commit(files{"app/Chart.yaml": chartFile, "app/templates/a.yaml": strings.Replace(configMap("one", "1"), "{name:", `{namespace: "@NAME@-late", name:`, 1)})
	w.configure(application(onFlux, keep))
	w.fails(applyNow, "HelmRelease.helm.toolkit.fluxcd.io flux-system/@NAME@ has failed", "@NAME@-late")
	w.createNamespace("@NAME@-late")
	w.apply()
	w.has("configmap/one --namespace=@NAME@-late")
}

func TestFluxRetriesAConflict(t *testing.T) {
	w := withFlux(t)
	w.deploy(configMap("one", "1"), onFlux)
	w.kubectlWith(`apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: "@NAME@"}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {busy: "@NAME@"}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [configmaps]}]
  validations: [{expression: "false", message: the object has been modified}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: "@NAME@"}
spec: {policyName: "@NAME@", validationActions: [Deny]}
`, "create", "--filename=-")
	w.kubectl("label namespace/@NAME@ busy=@NAME@")
	w.untilRefused("label configmap/one probe=1 --dry-run=server")
	w.commit(files{"app/objects.yaml": configMap("one", "2")})
	run := w.inBackground(t, applyNow)
	requests := map[string]bool{}
	run.until("Flux is asked again", func() bool {
		// The first is that of the create.
		requests[w.get(theKustomization, ".status.lastHandledReconcileAt")] = true
		return len(requests) > 2
	})
	w.kubectl("label namespace/@NAME@ busy-")
	run.succeeds()
	w.equal(w.get("configmap/one", ".data.value"), "2")
}

func TestFluxKustomization(t *testing.T) {
	w := withFlux(t)
	elsewhere := strings.Replace(configMap("@NAME@", "1"), "{name:", "{namespace: kube-public, name:", 1)
	// Argo CD's rules leave the subdirectory out, and Flux's would not.
	w.commit(files{"app/below/more.yaml": configMap("below", "1")})
	w.deploy(stream(deployment("shop:1"), configMap("old", "1"), elsewhere), onFlux)
	w.has("deployment/web", "configmap/@NAME@ --namespace=kube-public")
	w.lacks("configmap/below")
	w.commit(files{"README.md": "changes no object"})
	w.planIsEmpty()

	lost := w.sibling()
	lost.configure("import {\nto = gitops_application.test\nid = \"flux:flux-system/@NAME@\"\n}")
	w.says(lost.terraform("plan", "-generate-config-out=generated.tf"), "1 to import, 0 to add, 0 to change")
	w.says(lost.read("generated.tf"), `engine = "flux"`)

	// No object changes, and at the earlier commit Flux would not find the file.
	uid := w.uid("configmap/old")
	w.commit(files{"app/objects.yaml": stream(deployment("shop:1"), elsewhere), "app/old.yaml": configMap("old", "1")})
	w.apply()
	w.equal(w.uid("configmap/old"), uid)

	reviewed := w.commit(files{"app/objects.yaml": deployment("slow:2")}, "app/old.yaml")
	w.says(w.savePlan(), `~ "@NAME@: Deployment.apps @NAME@/web"`, `~ "@NAME@: GitRepository.source.toolkit.fluxcd.io flux-system/@NAME@"`)
	w.commit(files{"app/objects.yaml": deployment("shop:unreviewed")})
	w.applyPlan()
	w.equal(w.get("deployment/web", image+"} {.status.unavailableReplicas")+w.get(theKustomization, ".status.lastAppliedRevision"), "slow:2main@sha1:"+reviewed)
	w.lacks("configmap/old")

	w.configure(application())
	w.fails("plan", "the engine cannot change from flux to direct in place", "adopt = true")

	// Flux follows the branch, and what it has applied is no change.
	w.deploy(deployment("shop:3"), onFlux, `sync_policy = { automated = true }`)
	moved := w.commit(files{"app/objects.yaml": deployment("shop:4")})
	w.kubectl("annotate --overwrite --field-manager=flux gitrepository/@NAME@ --namespace=flux-system reconcile.fluxcd.io/requestedAt=now")
	w.awaitField(theKustomization, ".status.lastAppliedRevision", "main@sha1:"+moved)
	w.planIsEmpty()

	w.destroy()
	w.lacks(theKustomization, "gitrepository/@NAME@ --namespace=flux-system", "deployment/web")
}

// The old chart with the new values has no ConfigMap, and neither has the new chart with the old ones.
func TestFluxAppliesACommitWithItsValues(t *testing.T) {
	w := withFlux(t)
	release := func(key, image string, more ...string) {
		w.commit(files{"app/Chart.yaml": chartFile, "app/templates/web.yaml": deployment(image),
			"app/templates/data.yaml": fmt.Sprintf("{{ if .Values.%s }}\n%s\n{{ end }}", key, configMap("data", "1"))})
		w.configure(withSources(fmt.Sprintf(`[{ repo_url = "@REPO@", path = "app", target_revision = "main", helm = { values = ["%s: true"] } }]`, key), append(more, onFlux)...))
	}
	release("first", "shop:1")
	w.apply()
	uid := w.uid("configmap/data")
	isAt := func(wanted string) {
		t.Helper()
		w.equal(w.uid("configmap/data")+" "+w.get("deployment/web", image)+" "+w.get(theRelease, ".status.history[0].version} {.spec.dependsOn"), strings.TrimSpace(uid+" "+wanted))
	}
	release("second", "shop:2")
	w.apply()
	isAt("shop:2 2")

	release("third", "invalid:3")
	w.fails(applyNow, "InvalidImageName", "The last successful apply was restored")
	isAt("shop:2 4")

	// A failure leaves Flux held, and the next apply lets it go.
	release("fourth", "shop:4", keep)
	w.savePlan()
	w.patch("helmchart/flux-system-@NAME@ --namespace=flux-system", `{"spec":{"suspend":true}}`)
	w.fails("apply "+planFile, "is suspended")
	isAt(`shop:2 4 [{"name":"the-end-of-terraform-apply"}]`)
	w.patch("helmchart/flux-system-@NAME@ --namespace=flux-system", `{"spec":{"suspend":null}}`)
	w.apply()
	isAt("shop:4 5")
	w.planIsEmpty()
}

// Each upgrade runs the chart's hooks.
func TestFluxUpgradesOnceForAChangeAndDrift(t *testing.T) {
	w := withFlux(t)
	w.commit(files{"app/Chart.yaml": chartFile, "app/templates/a.yaml": stream(configMap("one", "{{ .Values.mode }}"), configMap("two", "planned"))})
	heal := func(mode, version string) {
		t.Helper()
		if version != "1" {
			w.patch("configmap/two", `{"data":{"value":"edited"}}`)
		}
		w.configure(withSources(`[{ repo_url = "@REPO@", path = "app", target_revision = "main", helm = { values = ["mode: `+mode+`"] } }]`, onFlux))
		w.apply()
		w.equal(w.get("configmap/two", ".data.value")+" "+w.get(theRelease, ".status.history[0].version"), "planned "+version)
	}
	heal("first", "1")
	heal("second", "2")
	heal("second", "3")
}

// theirGitRepository starts a stream of objects. The Flux of a borrowed cluster has to be given the server's authority.
func theirGitRepository(ref string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: "@NAME@-theirs"}, stringData: {ca.crt: %q}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: "@NAME@"},
 spec: {interval: 1h, url: "@REPO@", ref: {%s}, secretRef: {name: "@NAME@-theirs"}}}
---`, gitServer.CACertificate, ref)
}

// Someone else's Kustomization is at a commit that has other objects in the new directory.
func TestFluxAdoptsACommitWithItsPath(t *testing.T) {
	w := withFlux(t)
	w.createNamespace("@NAME@")
	theirs := w.commit(files{"a/map.yaml": configMap("data", "1"), "b/map.yaml": configMap("other", "1")})
	w.kubectlWith(theirGitRepository(`commit: "`+theirs+`"`)+`
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: "@NAME@"},
 spec: {interval: 1h, path: a, prune: true, targetNamespace: "@NAME@", sourceRef: {kind: GitRepository, name: "@NAME@"}}}
`, "apply", "--namespace=flux-system", "--filename=-")
	w.awaitCondition(theKustomization, "Ready")
	uid := w.uid("configmap/data")
	w.commit(files{"b/map.yaml": configMap("data", "1"), "a/map.yaml": configMap("other", "1")})
	w.configure(withSources(`[{ repo_url = "@REPO@", path = "b", target_revision = "main" }]`, onFlux, "adopt = true"))
	w.apply()
	// The hold, the new spec, and the end of the hold.
	w.equal(w.uid("configmap/data")+" "+w.get(theKustomization, ".metadata.generation"), uid+" 4")
}

// The old commit has other objects in the new directory, and so has the new commit in the old one.
func TestFluxAppliesACommitWithItsPath(t *testing.T) {
	w := withFlux(t)
	release := func(path, other string) {
		w.commit(files{path + "/map.yaml": configMap("data", "1"), other + "/map.yaml": configMap("other", "1")})
		w.configure(withSources(fmt.Sprintf(`[{ repo_url = "@REPO@", path = %q, target_revision = "main" }]`, path), onFlux))
		w.apply()
	}
	release("a", "b")
	uid := w.uid("configmap/data")
	release("b", "a")
	w.equal(w.uid("configmap/data")+w.get(theKustomization, ".spec.dependsOn"), uid)
	w.lacks("configmap/other")
}

func TestFluxAdoptsOnlyAReleaseThatItWouldKeep(t *testing.T) {
	w := withFlux(t)
	w.commit(files{"app/Chart.yaml": chartFile, "app/values.yaml": "mode: planned", "app/templates/a.yaml": configMap("one", "{{ .Values.mode }}")})
	_, err := w.repo.Git("tag", "theirs")
	w.must(err)
	w.createNamespace("@NAME@")
	w.kubectlWith(theirGitRepository("tag: theirs")+`
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: "@NAME@"}
spec:
  {interval: 1h, releaseName: theirs, targetNamespace: "@NAME@", storageNamespace: "@NAME@", maxHistory: 3, values: {mode: other},
   chart: {spec: {chart: app, sourceRef: {kind: GitRepository, name: "@NAME@"}}}}
`, "apply", "--namespace=flux-system", "--filename=-")
	w.awaitCondition(theRelease, "Ready")
	uid := w.uid("configmap/one")

	w.configure(application(onFlux, "adopt = true"))
	w.fails("plan", "the name of the release", "from theirs to @NAME@, and Flux would uninstall it")

	w.configure(withSources(`[{ repo_url = "@REPO@", path = "app", target_revision = "main", helm = { release_name = "theirs" } }]`, onFlux, "adopt = true"))
	w.says(w.apply(), "flux-system/@NAME@ has .spec.values, and the configuration does not", "has .spec.ref.tag")
	w.equal(w.uid("configmap/one")+w.get("configmap/one", ".data.value")+w.get(theRelease, ".spec.maxHistory"), uid+"planned3")
	w.planIsEmpty()
}

func TestFluxSet(t *testing.T) {
	w := withFlux(t)
	w.commit(rowChart("shop:1"))
	w.configure(chartSet("flux", "a", "b"))
	w.apply()
	w.planIsEmpty()
	w.commit(rowChart("invalid:2"))
	w.fails(applyNow, "application @NAME@/@NAME@-a", "InvalidImageName")
	w.equal(w.get("deployment/a", image)+w.get("deployment/b", ".metadata.generation"), "shop:11")
	w.commit(rowChart("shop:3"))
	w.configure(chartSet("flux", "a"))
	w.apply()
	w.equal(w.get("deployment/a", image), "shop:3")
	w.lacks("deployment/b", "helmrelease/@NAME@-b --namespace=flux-system")
}

func TestFluxCannotReachTheRepository(t *testing.T) {
	w := withFlux(t)
	gone := stoppedRepository()
	w.provider += `source_overrides = [{ repo_url = "` + gone + `", url = "@REPO@" }]`
	w.commit(files{"app/objects.yaml": configMap("one", "1")})
	w.configure(strings.Replace(application(onFlux), "@REPO@", gone, 1))
	w.fails(applyNow, "GitRepository.source.toolkit.fluxcd.io flux-system/@NAME@ has failed", "connection refused", "had created was deleted")
	w.lacks(theKustomization, "namespace/@NAME@")
}
