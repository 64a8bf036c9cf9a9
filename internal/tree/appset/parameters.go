package appset

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// parameters are what a template sees. Their Go types are those in Argo CD,
// because templates can tell: numbers are float64, and index finds "" for a
// missing key of labels and values, which are map[string]string.
type parameters = map[string]any

// flatten returns each leaf as text, under its keys and indexes joined by dots.
func flatten(nested parameters) map[string]string {
	flat := map[string]string{}
	var add func(name string, value any)
	add = func(name string, value any) {
		if fields, isMap := asMap(value); isMap {
			for _, key := range slices.Sorted(maps.Keys(fields)) {
				add(name+"."+key, fields[key])
			}
		} else if items, isList := value.([]any); isList {
			for i, item := range items {
				add(name+"."+strconv.Itoa(i), item)
			}
		} else {
			flat[name] = fmt.Sprint(value)
		}
	}
	// Sorted, since a dotted key and a nested one can have the same flat name.
	for _, key := range slices.Sorted(maps.Keys(nested)) {
		add(key, nested[key])
	}
	return flat
}

func asMap(value any) (map[string]any, bool) {
	texts, isTexts := value.(map[string]string)
	if !isTexts {
		fields, isMap := value.(map[string]any)
		return fields, isMap
	}
	fields := make(map[string]any, len(texts))
	for key, text := range texts {
		fields[key] = text
	}
	return fields, true
}

// deepMerge returns a copy of under with over laid on it. Only maps merge.
func deepMerge(under, over parameters) parameters {
	merged := make(parameters, len(under)+len(over))
	for key, value := range under {
		merged[key] = clone(value)
	}
	for key, value := range over {
		merged[key] = mergeValue(merged[key], value)
	}
	return merged
}

func mergeValue(under, over any) any {
	underTexts, _ := under.(map[string]string)
	if overTexts, isTexts := over.(map[string]string); isTexts && underTexts != nil {
		maps.Copy(underTexts, overTexts)
		return underTexts
	}
	underFields, underIsMap := asMap(under)
	if overFields, overIsMap := asMap(over); underIsMap && overIsMap {
		return deepMerge(underFields, overFields)
	}
	return clone(over)
}

func clone(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return deepMerge(value, nil)
	case map[string]string:
		return maps.Clone(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = clone(item)
		}
		return items
	default:
		return value
	}
}

// recode copies a value into target by way of JSON, which makes untyped numbers float64.
func recode(value, target any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, target)
}

func parseYAML(name string, text []byte) (any, error) {
	document, err := object.Single(name, text)
	if err != nil {
		return nil, err
	}
	return document.Value()
}

var errNoMaps = hint.With(errors.New("not a list of maps"), "Give each row as a map of parameters.")

// parametersOf copies a list of maps. A null is a row without parameters.
func parametersOf(list any) ([]parameters, error) {
	var all []parameters
	if recode(list, &all) != nil {
		return nil, errNoMaps
	}
	for i := range all {
		if all[i] == nil {
			all[i] = parameters{}
		}
	}
	return all, nil
}
