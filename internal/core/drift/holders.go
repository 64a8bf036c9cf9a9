package drift

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
)

// Holders are the fields of a live object, by who manages them.
type Holders struct {
	Ours, Others field.Set
	// Declared are those of Others that were set by server-side apply. Any other write also counts
	// the server's defaults to its manager, who may never have asked for them.
	Declared field.Set
}

// HoldersOf reads the managedFields of live.
func HoldersOf(live *unstructured.Unstructured) Holders {
	holders := Holders{Others: field.Set{}, Declared: field.Set{}}
	for _, m := range managersOf(live) {
		if m.isOurs() {
			holders.Ours = m.fields
			continue
		}
		holders.Others.Merge(m.fields)
		if m.Operation == metav1.ManagedFieldsOperationApply {
			holders.Declared.Merge(m.fields)
		}
	}
	return holders
}

// TakeOver returns managedFields for live in which the provider alone holds paths, so that an apply
// which lacks them removes them.
func TakeOver(live *unstructured.Unstructured, paths []field.Path) []metav1.ManagedFieldsEntry {
	return managersOf(live).takeOver(paths, live.GetAPIVersion())
}
