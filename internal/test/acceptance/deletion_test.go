package acceptance

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

const (
	deleteAll  = "sync_policy = { delete_data = true, delete_crds = true }"
	widgetsCRD = "crd/widgets.@NAME@.example.com"
)

func TestDataOutlivesDestroyAndIsTakenBack(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(namespace, claim("data"), crd("Widget", "Namespaced", anySpec), service))
	before := w.uid("pvc/data") + w.uid("namespace/@NAME@")
	w.says(w.savePlan("-destroy"), "PersistentVolumeClaim @NAME@/data stays in the cluster", "Namespace @NAME@ stays in the cluster", "delete_crds")
	w.applyPlan()
	w.has("pvc/data", "namespace/@NAME@", widgetsCRD)
	w.lacks("service/web")

	stranger := w.sibling()
	stranger.configure(inline("test", "@NAME@-stranger", claim("data")))
	stranger.fails(applyNow, "PersistentVolumeClaim @NAME@/data exists and was left in the cluster by gitops-system/@NAME@")

	w.configure(application(deleteAll))
	w.apply()
	w.equal(w.uid("pvc/data")+w.uid("namespace/@NAME@"), before)
	w.planIsEmpty()
	w.destroy()
	w.lacks("namespace/@NAME@", widgetsCRD)
}

func TestClaimsOutliveTheirOwners(t *testing.T) {
	w := parallel(t)
	database := func(name, version string) string {
		return workload("StatefulSet", name, "db:1", "serviceName: db",
			"persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}",
			"volumeClaimTemplates: [{metadata: {name: data, labels: {chart: "+version+"}},"+
				" spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]")
	}
	const forced = `sync_policy = { sync_options = ["Force=true"] }`
	definition := crd("Store", "Namespaced", anySpec)
	w.deploy(stream(database("db", "one"), definition, custom("Store", "a", "{}")), forced)

	// An operator has made a StatefulSet for the Store.
	store := w.list("stores.@NAME@.example.com/a")[0]
	operated := sample.Object(database("operated", "one"))
	operated.SetNamespace(w.name)
	operated.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(&store, store.GroupVersionKind())})
	w.create(operated)
	const claims = "pvc/data-db-0 pvc/data-operated-0"
	w.awaitCreated("pvc/data-operated-0")
	for _, one := range strings.Fields(claims) {
		w.awaitField(one, ".metadata.ownerReferences[*].kind", "StatefulSet")
	}
	before := w.get(claims, ".items[*].metadata.uid")

	w.commit(files{"app/objects.yaml": stream(database("db", "two"), definition)})
	w.says(w.apply(), "The claims of StatefulSet.apps @NAME@/db are not deleted with it", "The claims of Store")
	w.lacks("statefulset/operated")
	w.equal(w.get(claims, ".items[*].metadata.uid"), before)
	w.equal(w.get(claims, ".items[*].metadata.deletionTimestamp"), "")
	w.equal(w.get("pvc/data-operated-0", ".metadata.ownerReferences"), "")

	w.awaitField("pvc/data-db-0", ".metadata.ownerReferences[*].kind", "StatefulSet")
	w.commit(files{"app/objects.yaml": definition})
	w.configure(application(deleteAll))
	w.apply()
	w.awaitGone("pvc/data-db-0")
	w.has("pvc/data-operated-0")
}

func TestPruneReleasesDataAndDeletesTheRest(t *testing.T) {
	w := parallel(t)
	v1 := crd("Cart", "Namespaced", anySpec)
	w.deploy(stream(claim("data"), crd("Widget", "Namespaced", anySpec), service, configMap("a", "1"),
		v1, custom("Cart", "a", "{x: 1}"), custom("Cart", "b", "{x: 1}")))

	// The version in which Cart b was applied is retired, and a typo hides the ConfigMap.
	v2 := strings.NewReplacer("served: true", "served: false", "storage: true", "storage: false").Replace(v1) +
		"  - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: " + anySpec + "}}\n"
	w.commit(files{
		"app/objects.yaml": stream(v2, strings.Replace(custom("Cart", "a", "{x: 1}"), "/v1", "/v2", 1)),
		"app/moved.yaml":   strings.Replace(configMap("a", "1"), "kind:", "knd:", 1),
	})
	w.says(w.savePlan(), "PersistentVolumeClaim @NAME@/data stays in the cluster", "A file is skipped", "app/moved.yaml:1")
	w.applyPlan()
	w.has("pvc/data", widgetsCRD)
	w.lacks("service/web", "carts.v2.@NAME@.example.com/b")
	w.neverSays(w.planIsEmpty(), "Terraform stops managing it")
}

// inOwnNamespace is an inline application whose name and destination are @NAME@-<label>.
func inOwnNamespace(label, objects string, more ...string) string {
	return strings.ReplaceAll(inline(label, "@NAME@", objects, more...), "@NAME@", "@NAME@-"+label)
}

func TestDeleteDataDeletesOnlyANamespaceThatWasCreatedForTheApplication(t *testing.T) {
	w := parallel(t)
	w.deploy(service)
	w.destroy()
	w.has("namespace/@NAME@")

	w.createNamespace("@NAME@-theirs")
	w.configure(application(deleteAll) + inOwnNamespace("theirs", service, deleteAll) +
		inOwnNamespace("control", stream(namespace, service), deleteAll, `control_namespace = "@NAME@"`))
	w.apply()
	w.planIsEmpty()
	w.says(w.destroy(), "More objects will be deleted", "it is the control namespace")
	w.lacks("namespace/@NAME@")
	w.equal(w.get("namespace/@NAME@-theirs namespace/@NAME@-control", ".items[*].status.phase"), "Active Active")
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

func TestContainersThatAreStillInUseAreNotPruned(t *testing.T) {
	w := parallel(t)
	staying := stream(service, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: '@NAME@-b'}\n", custom("Widget", "ours", "{}"))
	w.deploy(stream(staying, withAnnotation(namespace, "helm.sh/resource-policy: keep"),
		"apiVersion: v1\nkind: Namespace\nmetadata: {name: '@NAME@-b'}\n", crd("Widget", "Namespaced", anySpec)), deleteAll)
	w.says(w.deploy(staying, deleteAll), "which stays", "Namespace @NAME@ has left the source and stays as it is")
	w.has("namespace/@NAME@-b", widgetsCRD)
	w.planIsEmpty()

	// The destination has kept its labels and its marker.
	w.destroy()
	w.equal(w.get("namespace/@NAME@", ".metadata.labels.team} {.status.phase"), "shop Active")
}

func TestKeepMarkersHoldForPruneAndDestroy(t *testing.T) {
	w := parallel(t)
	const noDelete = "argocd.argoproj.io/sync-options: Delete=false"
	staying := stream(annotated("no-delete", noDelete), configMap("marked-later", "1"))
	w.deploy(stream(staying, annotated("keep", "helm.sh/resource-policy: keep"), annotated("no-delete-pruned", noDelete),
		annotated("no-prune", "argocd.argoproj.io/sync-options: 'Validate=false, Prune=false'"), configMap("by-hand", "1")), deleteAll)
	w.kubectl("annotate configmap/by-hand argocd.argoproj.io/sync-options=Prune=false")
	w.deploy(staying, deleteAll)
	w.has("configmap/keep", "configmap/no-delete-pruned", "configmap/no-prune", "configmap/by-hand")
	w.planIsEmpty()

	w.kubectl("annotate configmap/by-hand argocd.argoproj.io/sync-options-")
	w.says(w.apply(), "More objects will be deleted")
	w.lacks("configmap/by-hand")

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
