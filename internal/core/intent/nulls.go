package intent

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
)

// HasLostMap reports that the request has emptied a map, and the answer has none. Server-side apply makes a null
// of a map that loses its last key, and stores the empty map if it is sent again.
func (u Update) HasLostMap(answer *unstructured.Unstructured) bool {
	for _, path := range u.changes(nil, drift.HoldersOf(answer).Ours) {
		for ; len(path) > 0; path = path.Parent() {
			_, isMap := valueAt(u.Request, path).(map[string]any)
			if isMap && valueAt(u.Live, path) != nil && valueAt(answer, path) == nil {
				return true
			}
		}
	}
	return false
}

// Remnants returns the maps of a custom resource that the request has replaced by null, and that the answer still
// has. A null is merged with a map, which keeps its defaults. Only a request without the field removes the map.
func (u Update) Remnants(answer *unstructured.Unstructured) []field.Path {
	if u.hasServerLogic() {
		return nil
	}
	return slices.DeleteFunc(u.nullsOverMaps(nil, answer), func(path field.Path) bool {
		return valueAt(u.Previous, path) == nil
	})
}

// nullsOverMaps returns the fields below parent that are null in the request, and a map in obj.
func (u Update) nullsOverMaps(parent field.Path, obj *unstructured.Unstructured) []field.Path {
	var paths []field.Path
	held, _ := u.holders.Ours.At(parent)
	for _, step := range stepsInto(held, valueAt(u.Request, parent)) {
		path := parent.Child(step)
		sent, isStated := path.Get(u.Request.Object)
		_, isMap := valueAt(obj, path).(map[string]any)
		if sent != nil {
			paths = append(paths, u.nullsOverMaps(path, obj)...)
		} else if isStated && isMap {
			paths = append(paths, path)
		}
	}
	return paths
}
