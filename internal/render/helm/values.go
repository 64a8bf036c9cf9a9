package helm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mitchellh/copystructure"
	"helm.sh/helm/v3/pkg/strvals"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// Values are a chart's inputs. Numbers from YAML are float64, as in Helm.
type Values map[string]any

// ValuesText is YAML that holds values.
type ValuesText struct {
	// Name is the file or the setting that it came from.
	Name string
	Data []byte
}

// ParseValues merges every document of the texts. Later ones win, and a null is
// kept, so that it can remove the chart's default.
func ParseValues(texts ...ValuesText) (Values, error) {
	var layers []map[string]any
	for _, source := range texts {
		text, err := object.ReadText(source.Name, source.Data)
		if err != nil {
			return nil, err
		}
		for _, document := range object.Split(source.Name, text) {
			layer, err := parseLayer(document)
			if err != nil {
				return nil, err
			}
			layers = append(layers, layer)
		}
	}
	return object.MergeValues(layers...), nil
}

func parseLayer(document object.Document) (map[string]any, error) {
	if layer, err := unmarshalLayer(document.Text); err == nil {
		return layer, nil
	}
	// The document's own parser gives the line and the cause, and repeats no value.
	if _, err := document.Value(); err != nil {
		return nil, err
	}
	return nil, hint.With(fmt.Errorf("%s: the values are not a mapping", document.Start()),
		"Write them as `key: value` pairs.")
}

func unmarshalLayer(text []byte) (layer map[string]any, err error) {
	// JSON comes first, since YAML does not read all of JSON's escapes.
	if err := json.Unmarshal(text, &layer); err == nil {
		return layer, limit.CheckNesting(layer)
	}
	if err := limit.CheckYAML(text); err != nil {
		return nil, err
	}
	if err := yaml.Unmarshal(text, &layer); err != nil {
		return nil, err
	}
	return layer, limit.CheckNesting(layer)
}

// Under returns the values with a layer over them, and changes neither.
func (v Values) Under(layer map[string]any) (Values, error) {
	if len(layer) == 0 {
		return v, nil
	}
	copied, err := copystructure.Copy([]map[string]any{v, layer})
	if err != nil {
		return nil, err
	}
	return object.MergeValues(copied.([]map[string]any)...), nil
}

// Set is --set, or --set-string. As in Argo CD, a comma is part of the value
// unless the value is a list in braces.
func (v Values) Set(name, value string, asString bool) error {
	if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
		value = strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
	}
	parse := strvals.ParseInto
	if asString {
		parse = strvals.ParseIntoString
	}
	return parameterError(name, parse(name+"="+value, v))
}

// SetText is --set-file, given the file's contents.
func (v Values) SetText(name, text string) error {
	read := func([]rune) (any, error) { return text, nil }
	return parameterError(name, strvals.ParseIntoFile(name+"=file", v, read))
}

// parameterError leaves Helm's own words out, since they can quote the value.
func parameterError(name string, err error) error {
	if err == nil {
		return nil
	}
	return hint.With(fmt.Errorf("the Helm parameter %s cannot be set: "+
		"it is malformed, or an earlier value on its path has another type", name),
		`Write it as for --set: a name such as a.b[0].c, with \. for a dot in a key, and {x,y} for a list.`)
}

// eachScalar visits the strings, numbers and booleans of value in a fixed order.
func eachScalar(at string, value any, visit func(path string, scalar any)) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			eachScalar(fieldPath(at, key), value[key], visit)
		}
	case []any:
		for i, item := range value {
			eachScalar(fmt.Sprintf("%s[%d]", at, i), item, visit)
		}
	case nil:
	default:
		visit(at, value)
	}
}

func fieldPath(parent, key string) string {
	switch {
	case strings.ContainsAny(key, "./ "):
		return fmt.Sprintf("%s[%q]", parent, key)
	case parent == "":
		return key
	}
	return parent + "." + key
}
