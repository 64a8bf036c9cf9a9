package appset

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func (g *generation) listRows(at string, list spec.ListGenerator) ([]row, error) {
	elements, err := parametersOf(list.Elements)
	if err != nil {
		return nil, fmt.Errorf("%s.elements: %w", at, err)
	}
	var rows []row
	for i, element := range elements {
		name := fmt.Sprintf("elements[%d]", i)
		if !g.set.GoTemplate {
			if element, err = legacyElement(element); err != nil {
				return nil, fmt.Errorf("%s.%s: %w", at, name, err)
			}
		}
		rows = append(rows, row{name, element})
	}

	parsed, err := parseYAML(at+".elementsYaml", []byte(list.ElementsYAML))
	if err != nil {
		return nil, err
	}
	if elements, err = parametersOf(parsed); err != nil {
		return nil, fmt.Errorf("%s.elementsYaml: %w", at, err)
	}
	for i, element := range elements {
		rows = append(rows, row{fmt.Sprintf("elementsYaml[%d]", i), element})
	}
	return rows, nil
}

// legacyElement allows only strings, and a map of strings under values.
func legacyElement(element parameters) (parameters, error) {
	const advice = "Put the value in quotes, or set goTemplate: true, which allows any value."
	if values, found := element["values"]; found {
		fields, isMap := values.(map[string]any)
		if !isMap {
			return nil, hint.With(errors.New("values is not a map"), "Make it a map of strings, or set goTemplate: true.")
		}
		delete(element, "values")
		for key, value := range fields {
			element["values."+key] = value
		}
	}
	for _, key := range slices.Sorted(maps.Keys(element)) {
		if _, isString := element[key].(string); !isString {
			return nil, hint.With(fmt.Errorf("%q is not a string", key), advice)
		}
	}
	return element, nil
}
