package adopt

import (
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
)

// A failed takeover is reverted in two steps. The object keeps the resource's mark until it is ready again, since
// the mark is what a wait watches, and what a destroy goes by if the run is killed.

var markPaths = []field.Path{
	field.Names("metadata", "labels", owner.Key),
	field.Names("metadata", "annotations", owner.Key),
	field.Names("metadata", "annotations", owner.DisclaimerKey),
}

// Reverted returns live with the content that it had before it was taken over, and with its present owner mark.
// What others have set since stays, such as the replicas of an autoscaler. isTaker knows the field managers that
// have written the takeover.
func Reverted(before, live *unstructured.Unstructured, isTaker func(manager string) bool) *unstructured.Unstructured {
	next := before.DeepCopy()
	copyFields(next, live, field.Names("metadata"), field.Names("status"))
	copyFields(next, before, field.Names("metadata", "labels"), field.Names("metadata", "annotations"),
		field.Names("metadata", "finalizers"), field.Names("metadata", "ownerReferences"))
	// The taker holds each field that it has changed. So a field of another that differs was changed by that other.
	others := fieldsOf(live, func(entry metav1.ManagedFieldsEntry) bool { return !isTaker(entry.Manager) })
	keepChanges(nil, others, next, live)
	copyFields(next, live, markPaths...)
	return next
}

// keepChanges copies the fields in held from live to next.
func keepChanges(parent field.Path, held field.Set, next, live *unstructured.Unstructured) {
	for _, step := range held.Steps() {
		path := parent.Child(step)
		value, isLive := path.Get(live.Object)
		old, existed := path.Get(next.Object)
		_, isField := step.FieldName()
		_, isMap := value.(map[string]any)
		switch {
		case !isLive || reflect.DeepEqual(old, value):
		case !isField && !existed:
			path.Set(next.Object, value)
		case !held[step].IsLeaf():
			keepChanges(path, held[step], next, live)
		case !isMap:
			// Whoever has made a map holds it as a leaf, also once others have all of its keys.
			path.Set(next.Object, value)
		}
	}
}

// Disowned returns live with the owner mark and the field managers that it had before it was taken over.
// Its former owner can then update it without a conflict.
func Disowned(before, live *unstructured.Unstructured, isTaker func(manager string) bool) *unstructured.Unstructured {
	next := live.DeepCopy()
	copyFields(next, before, markPaths...)
	managers := before.GetManagedFields()
	for _, entry := range live.GetManagedFields() {
		wasThere := slices.ContainsFunc(managers, func(was metav1.ManagedFieldsEntry) bool {
			return was.Manager == entry.Manager && was.Operation == entry.Operation && was.Subresource == entry.Subresource
		})
		if !wasThere && !isTaker(entry.Manager) {
			managers = append(managers, entry)
		}
	}
	setManagers(next, managers)
	return next
}

// copyFields makes some fields of target as source has them, or lacks them.
func copyFields(target, source *unstructured.Unstructured, paths ...field.Path) {
	for _, path := range paths {
		path.Copy(target.Object, source.Object)
	}
}
