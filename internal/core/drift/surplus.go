package drift

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// WithSurplus adds to changes whatever any manager has put at or below some paths, and the manifest
// lacks. Unlike other additions, that counts whoever has made it, and also if it is from before an adoption.
func WithSurplus(changes []Change, paths []field.Path, manifest map[string]any, live *unstructured.Unstructured, rules ignore.Rules) ([]Change, error) {
	if len(paths) == 0 {
		return changes, nil
	}
	all, live := managersOf(live), live.DeepCopy()
	if err := rules.Preserve(live.Object, manifest, nil); err != nil {
		return nil, err
	}
	var visit func(path field.Path)
	visit = func(path field.Path) {
		value, _ := path.Get(live.Object)
		if _, isSent := path.Get(manifest); isSent {
			fields, _ := value.(map[string]any)
			for _, name := range slices.Sorted(maps.Keys(fields)) {
				visit(path.Child(field.Name(name)))
			}
			return
		}
		// Argo CD adds empty fields whenever it stores an object. Only this one means something.
		isSet := object.WithoutZeros(value) != nil || value != nil && path.Last() == field.Name("automated")
		if manager := all.holder(path); isSet && manager != "" && !rules.TrustsManager(manager) {
			changes = slices.DeleteFunc(changes, func(change Change) bool { return change.Path.HasPrefix(path) })
			changes = append(changes, Change{Verb: Added, Path: path, Manager: manager})
		}
	}
	for _, path := range paths {
		visit(path)
	}
	return changes, nil
}
