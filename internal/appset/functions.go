package appset

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
)

// functions are Argo CD's, made to give the same result each time.
var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	maps.Copy(all, template.FuncMap{
		"normalize":     normalize,
		"slugify":       slugify,
		"toYaml":        toYAML,
		"fromYaml":      func(text string) (map[string]any, error) { return fromYAML(text, map[string]any{}) },
		"fromYamlArray": func(text string) ([]any, error) { return fromYAML(text, []any{}) },
	})
	makeRepeatable(all)
	refuseLoops(all)
	return all
})

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func fromYAML[T any](text string, value T) (T, error) {
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		return value, errors.New(object.WithoutQuotedInput(err.Error()))
	}
	return value, nil
}

// refuseLoops guards the functions that write to a map. Printing a map that
// holds itself would overflow the stack, which ends the process.
func refuseLoops(all template.FuncMap) {
	type dict = map[string]any
	all["set"] = func(target dict, key string, value any) (dict, error) {
		target[key] = value
		return target, checkDepth(target, 0)
	}
	for _, name := range []string{"merge", "mergeOverwrite"} {
		merge := all[name].(func(dict, ...dict) any)
		all[name] = func(target dict, sources ...dict) (any, error) {
			merged := merge(target, sources...)
			return merged, checkDepth(merged, 0)
		}
	}
	for _, name := range []string{"mustMerge", "mustMergeOverwrite"} {
		merge := all[name].(func(dict, ...dict) (any, error))
		all[name] = func(target dict, sources ...dict) (any, error) {
			merged, err := merge(target, sources...)
			return merged, errors.Join(err, checkDepth(merged, 0))
		}
	}
}

func checkDepth(value any, depth int) error {
	const maxDepth = 1000
	if depth > maxDepth {
		return hint.With(errors.New("the map would contain itself"), "Store a deepCopy of it instead.")
	}
	var children []any
	switch value := value.(type) {
	case map[string]any:
		children = slices.Collect(maps.Values(value))
	case []any:
		children = value
	case [][]any:
		for _, chunk := range value {
			children = append(children, chunk)
		}
	}
	for _, child := range children {
		if err := checkDepth(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}
