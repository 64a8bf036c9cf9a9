package acceptance

import (
	"strings"
	"testing"
)

const (
	deleteAll  = "sync_policy = { delete_data = true, delete_crds = true }"
	widgetsCRD = "crd/widgets.@NAME@.example.com"
)

func TestDataOutlivesDestroyAndIsTakenBack(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(namespace, claim("data"), crd("Widget", "Namespaced", anySpec), service))
	before := w.uid("pvc/data") + w.uid("namespace/@NAME@")
	w.says(w.savePlan("-destroy"), "PersistentVolumeClaim @NAME@/data is released, not deleted", "Namespace @NAME@ is released", "delete_crds")
	w.applyPlan()
	w.has("pvc/data", "namespace/@NAME@", widgetsCRD)
	w.lacks("service/web")

	stranger := w.sibling()
	stranger.configure(inline("test", "@NAME@-stranger", claim("data")))
	stranger.fails(applyNow, "PersistentVolumeClaim @NAME@/data exists and was released by gitops-system/@NAME@")

	w.configure(application(deleteAll))
	w.apply()
	w.equal(w.uid("pvc/data")+w.uid("namespace/@NAME@"), before)
	w.planIsEmpty()
	w.destroy()
	w.lacks("namespace/@NAME@", widgetsCRD)
}

func TestPruneReleasesData(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(claim("data"), crd("Widget", "Namespaced", anySpec), service, configMap("stays", "1")))
	w.says(w.deploy(configMap("stays", "1")), "PersistentVolumeClaim @NAME@/data is released")
	w.has("pvc/data", widgetsCRD)
	w.lacks("service/web")
	w.neverSays(w.planIsEmpty(), "is released")
}

func TestCreatedNamespaceFollowsDeleteData(t *testing.T) {
	w := parallel(t)
	w.deploy(service)
	w.destroy()
	w.has("namespace/@NAME@")
	w.deploy(service, deleteAll)
	w.says(w.destroy(), "More objects will be deleted")
	w.lacks("namespace/@NAME@")
}

func TestNamespaceOfSomeoneElseIsNeverDeleted(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.deploy(service, deleteAll)
	w.destroy()
	w.has("namespace/@NAME@")
}

func TestMissingNamespaceWithoutCreateNamespace(t *testing.T) {
	w := parallel(t)
	w.configure(inline("test", "@NAME@", service, "sync_policy = { create_namespace = false }"))
	w.fails(applyNow, `namespaces "@NAME@" not found`, "create_namespace")
}

func TestContainersThatHoldOthersObjectsAreReleased(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(namespace, crd("Widget", "Namespaced", anySpec)), deleteAll)
	neighbour := w.sibling()
	neighbour.configure(inline("test", "@NAME@-neighbour", custom("Widget", "theirs", "{}")))
	neighbour.apply()
	w.says(w.destroy(), "it holds Widget.@NAME@.example.com @NAME@/theirs, which is another application's")
	w.has("namespace/@NAME@", widgetsCRD)
	neighbour.planIsEmpty()
}

func TestContainersThatHoldOurObjectsAreNotPruned(t *testing.T) {
	w := parallel(t)
	elsewhere := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: '@NAME@-b'}\n"
	w.deploy(stream("apiVersion: v1\nkind: Namespace\nmetadata: {name: '@NAME@-b'}\n", elsewhere, crd("Widget", "Namespaced", anySpec), custom("Widget", "ours", "{}")), deleteAll)
	w.says(w.deploy(stream(elsewhere, custom("Widget", "ours", "{}")), deleteAll), "which stays")
	w.has("namespace/@NAME@-b", widgetsCRD)
	w.planIsEmpty()
}

func TestControlNamespaceIsNeverDeleted(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(namespace, service), deleteAll, `control_namespace = "@NAME@"`)
	w.planIsEmpty()
	w.says(w.destroy(), "it is the control namespace")
	w.has("namespace/@NAME@")
}

func TestKeepMarkers(t *testing.T) {
	w := parallel(t)
	staying := stream(annotated("no-delete", "argocd.argoproj.io/sync-options: Delete=false"), configMap("marked-later", "1"))
	w.deploy(stream(staying, annotated("keep", "helm.sh/resource-policy: keep"), annotated("no-prune", "argocd.argoproj.io/sync-options: 'Validate=false, Prune=false'")), deleteAll)
	w.deploy(staying, deleteAll)
	w.has("configmap/keep", "configmap/no-prune")
	w.planIsEmpty()

	w.kubectl("annotate configmap/marked-later helm.sh/resource-policy=keep")
	w.destroy()
	w.has("configmap/keep", "configmap/no-delete", "configmap/marked-later", "namespace/@NAME@")
	w.lacks("configmap/no-prune")
}

func TestPruneSparesAnotherObjectOfTheSameName(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(configMap("stays", "1"), configMap("replaced", "1")))
	w.delete("configmap/replaced")
	w.kubectl("create configmap replaced")
	w.fails(applyNow, "ConfigMap @NAME@/replaced exists and was made by something else")
	w.equal(w.state().Status, "incomplete")
	w.says(w.deploy(configMap("stays", "1")), "ConfigMap @NAME@/replaced is left alone")
	w.has("configmap/replaced")
}

func TestExistingObjectsNeedAdopt(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	w.kubectlWith(deployment("shop:0", "replicas: 2"), "apply", "--filename=-")
	before := w.uid("deployment/web")
	w.commit(files{"app/objects.yaml": stream(service, deployment("shop:1"))})
	w.configure(application())
	w.fails(applyNow, "Deployment.apps @NAME@/web exists and was made by something else", "adopt = true")
	w.lacks("service/web", theRecord)
	w.equal(w.state().ID, "")

	w.configure(application("adopt = true"))
	w.apply()
	w.equal(w.get("deployment/web", ".metadata.uid} {.spec.replicas} {"+image), before+" 2 shop:1")
	w.planIsEmpty()

	// The giver lets go of what another resource has adopted.
	taker := w.sibling()
	taker.configure(inline("test", "@NAME@-taker", service, "adopt = true"))
	taker.apply()
	w.says(w.plan().drift(), "Service @NAME@/web now belongs to gitops-system/@NAME@-taker")
	w.destroy()
	w.has("service/web")
	w.lacks("deployment/web")
}

func TestNewAddressWithoutMovedIsRefused(t *testing.T) {
	w := parallel(t)
	w.configure(inline("old", "@NAME@", service))
	w.apply()
	w.configure(inline("test", "@NAME@", service))
	w.fails(applyNow, "moved block")
	w.configure(inline("test", "@NAME@", service) + "moved {\nfrom = gitops_application.old\nto = gitops_application.test\n}")
	w.apply()
	w.has("service/web")
}

func TestDestinationThatLeavesTheSourceKeepsLabelsAndMarkers(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(withAnnotation(namespace, "helm.sh/resource-policy: keep"), service), deleteAll)
	w.says(w.deploy(service, deleteAll), "Namespace @NAME@ has left the source and stays as it is")
	w.planIsEmpty()
	w.destroy()
	w.equal(w.get("namespace/@NAME@", ".metadata.labels.team} {.status.phase"), "shop Active")
}

func TestMarkersHoldForPrune(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(service, configMap("by-hand", "1"), annotated("no-delete", "argocd.argoproj.io/sync-options: Delete=false")))
	w.kubectl("annotate configmap/by-hand argocd.argoproj.io/sync-options=Prune=false")
	w.deploy(service)
	w.has("configmap/by-hand", "configmap/no-delete")
	w.planIsEmpty()

	w.kubectl("annotate configmap/by-hand argocd.argoproj.io/sync-options-")
	w.says(w.apply(), "More objects will be deleted")
	w.lacks("configmap/by-hand")
}

func TestPruneAcrossARetiredCRDVersion(t *testing.T) {
	w := parallel(t)
	v1 := crd("Widget", "Namespaced", anySpec)
	w.deploy(stream(v1, custom("Widget", "a", "{x: 1}"), custom("Widget", "b", "{x: 1}")))
	v2 := strings.NewReplacer("served: true", "served: false", "storage: true", "storage: false").Replace(v1) +
		"  - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: " + anySpec + "}}\n"
	w.deploy(stream(v2, strings.Replace(custom("Widget", "a", "{x: 1}"), "/v1", "/v2", 1)))
	w.lacks("widgets.v2.@NAME@.example.com/b")
	w.planIsEmpty()
}

func TestSkippedFileIsNamedWhenSomethingIsPruned(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(service, configMap("a", "1")))
	w.commit(files{"app/objects.yaml": service, "app/moved.yaml": strings.Replace(configMap("a", "1"), "kind:", "knd:", 1)})
	w.says(w.savePlan(), "A file is skipped", "app/moved.yaml:1")
}
