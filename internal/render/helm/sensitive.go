package helm

import (
	"maps"
	"slices"

	"github.com/mitchellh/copystructure"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// SensitiveLayer returns what has to lie over v for some sensitive values, and some sensitive parameters over those,
// to take effect. A layer replaces a list whole, so it has all of any list of which a parameter sets an item.
func (v Values) SensitiveLayer(values map[string]any, parameters map[string]string) (map[string]any, error) {
	if len(parameters) == 0 {
		return values, nil
	}
	copied, err := copystructure.Copy(object.MergeValues(v, values))
	if err != nil {
		return nil, err
	}
	merged, touched := Values(copied.(map[string]any)), Values{}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		for _, target := range []Values{merged, touched} {
			// No character of a password has a meaning, as a comma or a brace would for Set.
			if err := target.SetText(name, parameters[name]); err != nil {
				return nil, err
			}
		}
	}
	return object.MergeValues(values, partsOf(merged, touched)), nil
}

// partsOf returns the entries of values whose keys shape has, at any depth of tables.
func partsOf(values, shape map[string]any) map[string]any {
	parts := map[string]any{}
	for key, inner := range shape {
		parts[key] = values[key]
		if inner, isTable := inner.(map[string]any); isTable {
			parts[key] = partsOf(object.Map(values, key), inner)
		}
	}
	return parts
}
