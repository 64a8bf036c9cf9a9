package appset

import (
	"cmp"
	"errors"
	"maps"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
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

// refuseLoops guards the functions that write to a map. Rows are copied
// outside any template, and copying a row that contains itself would never end.
func refuseLoops(all template.FuncMap) {
	type dict = map[string]any
	all["set"] = func(target dict, key string, value any) (dict, error) {
		target[key] = value
		return target, checkDepth(target)
	}
	for _, name := range []string{"merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"} {
		merge := all[name].(func(dict, ...dict) (any, error))
		all[name] = func(target dict, sources ...dict) (any, error) {
			merged, err := merge(target, sources...)
			return merged, cmp.Or(err, checkDepth(merged))
		}
	}
}

func checkDepth(value any) error {
	size, err := limit.Size(value, limit.Output)
	if err != nil {
		return hint.With(errors.New("the map would contain itself"), "Store a deepCopy of it instead.")
	}
	if size > limit.Output {
		return limit.ValueTooLarge()
	}
	return nil
}
