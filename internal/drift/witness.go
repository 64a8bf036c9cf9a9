package drift

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
)

// Witness returns the baseline of an object that a controller has applied, as live. shown is the manifest
// with placeholders. Where the controller has made its own value for one, the field is not compared.
func Witness(manifest, shown map[string]any, live *unstructured.Unstructured) *Baseline {
	held := field.Set{}
	for _, m := range managersOf(live) {
		if m.Subresource != "status" && m.APIVersion == live.GetAPIVersion() {
			for _, path := range m.fields.Leaves() {
				held.Add(path)
			}
		}
	}
	// Whoever applies stringData holds that, and not the data that it becomes.
	for key := range object.Map(live.Object, "data") {
		held.Add(field.Names("data", key))
	}
	baseline := &Baseline{Fields: within(held, manifest)}
	for _, path := range baseline.Fields.Leaves() {
		real, _ := path.Get(manifest)
		placeholder, _ := path.Get(shown)
		if found, _ := path.Get(live.Object); !reflect.DeepEqual(real, placeholder) && !reflect.DeepEqual(real, found) {
			baseline.Fields.Cut(path)
		}
	}
	baseline.accept(manifest, live)
	return baseline
}

// HandFields returns managedFields for live in which the entries that match from are one entry of another manager.
// Server-side apply removes only what no other manager holds. It is nil if none matches.
func HandFields(live *unstructured.Unstructured, from func(manager string) bool, to string, operation metav1.ManagedFieldsOperationType) []metav1.ManagedFieldsEntry {
	var entries []metav1.ManagedFieldsEntry
	merged, found := field.Set{}, false
	for _, m := range managersOf(live) {
		isGiver := from(m.Manager)
		if m.Subresource != "" || !isGiver && (m.Manager != to || m.Operation != operation) {
			entries = append(entries, m.ManagedFieldsEntry)
			continue
		}
		found = found || isGiver
		merge(merged, m.fields)
	}
	if !found {
		return nil
	}
	return append(entries, metav1.ManagedFieldsEntry{
		Manager: to, Operation: operation, APIVersion: live.GetAPIVersion(), FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(object.Canonical(merged)),
	})
}

func merge(into, other field.Set) {
	for step, below := range other {
		if into[step] == nil {
			into[step] = field.Set{}
		}
		merge(into[step], below)
	}
}
