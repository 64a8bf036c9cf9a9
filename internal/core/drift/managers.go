package drift

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
)

// manager is one entry of an object's managedFields. Its FieldsV1 is nil, so write it back through entry.
type manager struct {
	metav1.ManagedFieldsEntry
	fields field.Set
}

type managers []manager

// managersOf runs for every object of a refresh. GetManagedFields would take each entry's fields through JSON and back.
func managersOf(live *unstructured.Unstructured) managers {
	var all managers
	for _, stored := range object.Maps(object.Map(live.Object, "metadata")["managedFields"]) {
		entry := metav1.ManagedFieldsEntry{
			Manager:     object.String(stored, "manager"),
			Operation:   metav1.ManagedFieldsOperationType(object.String(stored, "operation")),
			APIVersion:  object.String(stored, "apiVersion"),
			FieldsType:  object.String(stored, "fieldsType"),
			Subresource: object.String(stored, "subresource"),
		}
		if written, err := time.Parse(time.RFC3339, object.String(stored, "time")); err == nil {
			entry.Time = &metav1.Time{Time: written}
		}
		all = append(all, manager{entry, field.SetFrom(object.Map(stored, "fieldsV1"))})
	}
	return all
}

// entry returns the manager as it is written to managedFields.
func (m manager) entry() metav1.ManagedFieldsEntry {
	m.FieldsV1 = metav1.NewFieldsV1(object.Canonical(m.fields))
	return m.ManagedFieldsEntry
}

func (m manager) isOurs() bool {
	return owner.IsProviderApply(m.ManagedFieldsEntry)
}

func (all managers) ours() field.Set {
	if i := slices.IndexFunc(all, manager.isOurs); i >= 0 {
		return all[i].fields
	}
	return nil
}

// holder names the other manager that holds the value at path, or "".
func (all managers) holder(path field.Path) string {
	for _, m := range slices.Backward(all) {
		if _, holds := m.fields.At(path); holds && !m.isOurs() {
			return m.Manager
		}
	}
	return ""
}

// Managed returns, for each other field manager of live, the fields that it holds
// among those of manifest.
func Managed(manifest map[string]any, live *unstructured.Unstructured) map[string][]field.Path {
	managed := map[string][]field.Path{}
	for _, m := range managersOf(live) {
		if m.isOurs() || m.Subresource == "status" {
			continue
		}
		for _, path := range m.fields.Leaves() {
			if _, sent := path.Get(manifest); sent {
				managed[m.Manager] = append(managed[m.Manager], path)
			}
		}
	}
	return managed
}

// HandFields returns managedFields for live in which the fields of the managers that from selects belong to
// the manager named to. The new manager needs that to remove them: server-side apply removes only what no
// other manager holds. The result is nil if from selects no manager.
func HandFields(
	live *unstructured.Unstructured, from func(manager string) bool,
	to string, operation metav1.ManagedFieldsOperationType,
) []metav1.ManagedFieldsEntry {
	var entries []metav1.ManagedFieldsEntry
	merged := field.Set{}
	hasGiver := false
	for _, m := range managersOf(live) {
		isGiver := from(m.Manager)
		isTaker := m.Manager == to && m.Operation == operation
		if m.Subresource == "" && (isGiver || isTaker) {
			hasGiver = hasGiver || isGiver
			merged.Merge(m.fields)
		} else {
			entries = append(entries, m.entry())
		}
	}
	if !hasGiver {
		return nil
	}
	return append(entries, metav1.ManagedFieldsEntry{
		Manager:    to,
		Operation:  operation,
		APIVersion: live.GetAPIVersion(),
		FieldsType: "FieldsV1",
		FieldsV1:   metav1.NewFieldsV1(object.Canonical(merged)),
	})
}
