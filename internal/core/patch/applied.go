package patch

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Applied is the last apply of a patch. The zero value has set nothing.
type Applied struct {
	Manager  string         `json:"manager"`
	Manifest map[string]any `json:"manifest"`
	Baseline drift.Baseline `json:"baseline"`
	// Before has what the object had on the way to each field of the baseline, and there.
	Before map[string]any `json:"before"`
}

// Changes returns how the patch's fields have drifted. What anyone sets beside them is not the patch's concern.
func (a Applied) Changes(live *unstructured.Unstructured) []drift.Change {
	// Only an ignore rule can make the comparison fail, and there is none.
	changes, _ := a.Baseline.Compare(a.Manifest, live, nil)
	return slices.DeleteFunc(changes, func(change drift.Change) bool {
		return change.Verb == drift.Added || a.onlyMakesRoom(change.Path, live)
	})
}

// onlyMakesRoom reports whether the patch has an empty map or list at path that the server merges with what is there.
// One that the server replaces whole has no holders inside, and whoever changes it takes it from the patch.
func (a Applied) onlyMakesRoom(path field.Path, live *unstructured.Unstructured) bool {
	value, _ := path.Get(a.Manifest)
	if text := object.Canonical(value); text != "{}" && text != "[]" {
		return false
	}
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		inside, holds := field.SetOf(entry).At(path)
		return holds && (entry.Manager == a.Manager || !inside.IsLeaf())
	})
}

// BeforeOf returns the Before of the next apply, which sets fields in live. A field that the patch has already
// keeps the value from before its first apply.
func (a Applied) BeforeOf(fields field.Set, live *unstructured.Unstructured) map[string]any {
	original := adopt.Restored(live, a.Before, a.Baseline.Fields, nil).Object
	before := map[string]any{}
	for _, leaf := range fields.Leaves() {
		for length := 1; length <= len(leaf); length++ {
			path := leaf[:length]
			value, existed := path.Get(original)
			if _, isNoted := path.Get(before); existed && !isNoted {
				path.Set(before, shell(path, leaf, value))
			}
		}
	}
	return before
}

// shell returns the value at a path on the way to leaf, without what it holds for other fields.
func shell(path, leaf field.Path, value any) any {
	_, isList := value.([]any)
	switch {
	case len(path) == len(leaf):
		return value
	case path.Last().Keys() != nil:
		return path.Last().Keys()
	case isList:
		return []any{}
	}
	return map[string]any{}
}

// LetGo returns live without the patch's hold on any field but those that it keeps. A field that the patch has
// added goes. Any other gets its old value back, unless someone has changed it since.
func (a Applied) LetGo(kept field.Set, live *unstructured.Unstructured) *unstructured.Unstructured {
	isOthers := func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager != a.Manager }
	others := field.HeldBy(live.GetManagedFields(), isOthers)
	changes := a.Changes(live)
	leaving, staying := field.Set{}, field.Set{}
	for _, path := range a.Baseline.Fields.Leaves() {
		_, isKept := kept.At(path)
		_, existed := path.Get(a.Before)
		// An empty map or list of the patch only makes room, and what others have put there is theirs.
		inside, _ := others.At(path)
		hasDrifted := slices.ContainsFunc(changes, func(change drift.Change) bool {
			return change.Verb != drift.Reordered && path.HasPrefix(change.Path)
		})
		switch {
		case isKept:
			staying.Add(path)
		case !inside.IsLeaf():
		case !existed:
			leaving.Add(path)
			others.Cut(path)
		case !hasDrifted:
			leaving.Add(path)
		}
	}
	others.Merge(staying)
	next := adopt.Restored(live, a.Before, leaving, others)
	next.SetManagedFields(a.holding(staying, live.GetManagedFields()))
	return next
}

// Drops reports whether the patch has a field that is not among these.
func (a Applied) Drops(fields field.Set) bool {
	return slices.ContainsFunc(a.Baseline.Fields.Leaves(), func(path field.Path) bool {
		_, stays := fields.At(path)
		return !stays
	})
}

// holding returns managedFields in which the patch holds only these fields.
func (a Applied) holding(fields field.Set, entries []metav1.ManagedFieldsEntry) []metav1.ManagedFieldsEntry {
	for i := range entries {
		if entries[i].Manager == a.Manager {
			// The server drops an entry that holds nothing.
			entries[i].FieldsV1 = metav1.NewFieldsV1(object.Canonical(fields))
		}
	}
	return entries
}
