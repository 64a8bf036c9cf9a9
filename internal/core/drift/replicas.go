package drift

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
)

// replicasHolder is the field manager that holds a workload's replicas until its autoscaler first changes them.
const replicasHolder = "gitops-handover"

var replicasPath = field.Names("spec", "replicas")

// LosesReplicas reports whether an apply of manifest would reset the replicas of live, since no other manager holds
// them. A workload without pods has none to lose, and no autoscaler would start it from zero.
func LosesReplicas(manifest map[string]any, live *unstructured.Unstructured) bool {
	wanted, isStated := replicasPath.Get(manifest)
	running, _, _ := unstructured.NestedInt64(live.Object, "spec", "replicas")
	if wanted != nil || running == 0 {
		return false
	}
	all := managersOf(live)
	if holder := all.holder(replicasPath); holder != "" {
		// Request sends a null over a person's value.
		return isStated && owner.IsPerson(holder)
	}
	_, areOurs := all.ours().At(replicasPath)
	return areOurs
}

// HoldReplicas returns managedFields for live with which its replicas outlast an apply that leaves them out.
func HoldReplicas(live *unstructured.Unstructured) []metav1.ManagedFieldsEntry {
	held := field.Set{}
	held.Add(replicasPath)
	entries := slices.DeleteFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == replicasHolder
	})
	return append(entries, metav1.ManagedFieldsEntry{
		Manager: replicasHolder, Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: live.GetAPIVersion(),
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(object.Canonical(held)),
	})
}

// Scales reports whether obj, which is in the workload's namespace, is its autoscaler. A HorizontalPodAutoscaler and
// KEDA's ScaledObject name their workloads alike, and the second may leave out the kind.
func Scales(obj map[string]any, workload object.ID) bool {
	target := object.Map(obj, "spec", "scaleTargetRef")
	kind := cmp.Or(object.String(target, "kind"), "Deployment")
	return kind == workload.Kind && object.String(target, "name") == workload.Name
}
