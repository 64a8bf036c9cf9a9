package cluster

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// refusedNulls returns the fields of a custom resource that may not be null. A create
// drops such a null and server-side apply refuses it. Only the server knows which they
// are: elsewhere, as in a chart's values, a null has a meaning.
func refusedNulls(err error) sets.Set[string] {
	refused := sets.New[string]()
	for _, cause := range CausesOf(err) {
		if strings.HasPrefix(cause.Message, `Invalid value: "null"`) {
			refused.Insert("." + cause.Field)
		}
	}
	return refused
}

// emptying is a JSON patch operation that empties a map.
type emptying struct {
	Op    string   `json:"op"`
	Path  string   `json:"path"`
	Value struct{} `json:"value"`
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// mendNulls drops the refused nulls from value. Server-side apply also makes a null of
// a map that loses its last key, so it returns how to empty those beforehand.
func mendNulls(value any, path, pointer string, refused sets.Set[string]) (emptied []emptying) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			itemPath, itemPointer := fmt.Sprintf("%s[%d]", path, i), fmt.Sprintf("%s/%d", pointer, i)
			emptied = append(emptied, mendNulls(item, itemPath, itemPointer, refused)...)
		}
	case map[string]any:
		for name, item := range value {
			if item == nil && refused.Has(path+"."+name) {
				delete(value, name)
			}
			emptied = append(emptied, mendNulls(item, path+"."+name, pointer+"/"+pointerEscapes.Replace(name), refused)...)
		}
		if len(value) == 0 && refused.Has(path) {
			emptied = append(emptied, emptying{Op: "replace", Path: pointer})
		}
	}
	return emptied
}
