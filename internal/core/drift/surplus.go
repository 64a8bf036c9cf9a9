package drift

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// WithSurplus adds to changes every value at or below paths that the manifest lacks. Compare reports only
// what people have added since an adoption. A surplus counts whoever has added it, and whenever.
func WithSurplus(
	changes []Change, paths []field.Path, manifest map[string]any, live *unstructured.Unstructured, rules ignore.Rules,
) ([]Change, error) {
	if len(paths) == 0 {
		return changes, nil
	}
	all := managersOf(live)
	live = live.DeepCopy()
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
		// Argo CD adds empty fields whenever it stores an object. Only an empty automated means something.
		isSet := object.WithoutZeros(value) != nil || value != nil && path.Last() == field.Name("automated")
		manager := all.holder(path)
		if isSet && manager != "" && !rules.TrustsManager(manager) {
			changes = slices.DeleteFunc(changes, func(change Change) bool { return change.Path.HasPrefix(path) })
			changes = append(changes, Change{Verb: Added, Path: path, Manager: manager})
		}
	}
	for _, path := range paths {
		visit(path)
	}
	return changes, nil
}
