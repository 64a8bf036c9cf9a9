package adopt

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Unmarked returns a copy of live with the same content, and with no trace of whose it was.
func Unmarked(live *unstructured.Unstructured) *unstructured.Unstructured {
	next := live.DeepCopy()
	for _, path := range markPaths {
		path.Remove(next.Object)
	}
	setManagers(next, slices.DeleteFunc(next.GetManagedFields(), owner.IsProviderApply))
	return next
}

// setManagers sets managedFields so that a write stores them, also if there are none.
func setManagers(obj *unstructured.Unstructured, managers []metav1.ManagedFieldsEntry) {
	if len(managers) == 0 {
		// A server takes an empty list for no change, and one empty entry for none.
		managers = []metav1.ManagedFieldsEntry{{}}
	}
	obj.SetManagedFields(managers)
}

// GivenBack returns a borrowed object without the resource's part. A field that only the provider holds gets the
// value that it had before the adoption, or goes if it had none. What others have set or share stays.
func GivenBack(loan *record.Loan, live *unstructured.Unstructured) *unstructured.Unstructured {
	others := fieldsOf(live, func(entry metav1.ManagedFieldsEntry) bool { return !owner.IsProviderApply(entry) })
	ours := fieldsOf(live, owner.IsProviderApply)
	// An earlier schema or size could cost data, and an earlier version has other fields.
	holdsData := prune.IsGuarded(record.Item{ID: object.IDOf("", live)}, spec.Policy{})
	if holdsData || live.GetAPIVersion() != loan.Before["apiVersion"] {
		maps.DeleteFunc(ours, func(step field.Step, _ field.Set) bool { return step != field.Name("metadata") })
	}
	return Unmarked(Restored(live, loan.Before, ours, others))
}

// Restored returns a copy of live in which our fields are as they were before. A field that others have too stays.
func Restored(
	live *unstructured.Unstructured, before map[string]any, ours, others field.Set,
) *unstructured.Unstructured {
	r := restoration{next: live.DeepCopy(), before: before, others: others}
	r.restore(nil, ours)
	return r.next
}

type restoration struct {
	next   *unstructured.Unstructured
	before map[string]any
	others field.Set
}

func (r restoration) restore(parent field.Path, ours field.Set) {
	for _, step := range ours.Steps() {
		path := parent.Child(step)
		old, existed := path.Get(r.before)
		_, isShared := r.others.At(path)
		// A top-level map may hold values that no manager does.
		isWhole := ours[step].IsLeaf() || len(path) > 1 && !existed
		switch {
		case path.IsKey():
		case isShared || !isWhole:
			r.restore(path, ours[step])
		case existed:
			path.Set(r.next.Object, old)
		default:
			path.Remove(r.next.Object)
		}
	}
}
