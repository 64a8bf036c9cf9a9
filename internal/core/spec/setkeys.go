package spec

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/spelling"
)

// GeneratorsFromSnakeCase gives generators that were written in Terraform the
// keys of a manifest. The user's own keys stay as they are. Nulls are dropped,
// except in list elements and valuesObject, where they are data.
func GeneratorsFromSnakeCase(generators []any) ([]any, error) {
	return shapeOf(reflect.TypeFor[[]Generator]()).readList("generators", generators, snakeCase)
}

// keyStyle is how the input writes Argo CD's keys.
type keyStyle int

const (
	camelCase keyStyle = iota
	snakeCase
)

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

func (s keyStyle) of(key string) string {
	if s == camelCase {
		return key
	}
	return strings.ToLower(wordStart.ReplaceAllString(key, "${1}_${2}"))
}

// read checks a value against the shape, and returns it with Argo CD's keys.
func (s *shape) read(at string, value any, keys keyStyle) (any, error) {
	if keys == snakeCase && s.inSnakeCase != nil {
		s = s.inSnakeCase
	}
	switch s.kind {
	case reflect.Interface:
		return value, nil
	case reflect.Struct, reflect.Map:
		if fields, isMap := value.(map[string]any); isMap {
			return s.readMap(at, fields, keys)
		}
		return nil, wrongType(at, "a map")
	case reflect.Slice:
		if items, isList := value.([]any); isList {
			return s.readList(at, items, keys)
		}
		return nil, wrongType(at, "a list")
	}
	if keys == snakeCase {
		value = convertScalar(value, s.kind)
	}
	return value, checkScalar(at, value, s.kind)
}

func (s *shape) readList(at string, items []any, keys keyStyle) ([]any, error) {
	result := make([]any, 0, len(items))
	for i, item := range items {
		if item == nil {
			continue
		}
		item, err := s.item.read(fmt.Sprintf("%s[%d]", at, i), item, keys)
		if err != nil {
			return nil, err
		}
		result = append(result, item)
	}
	return result, nil
}

func (s *shape) readMap(at string, fields map[string]any, keys keyStyle) (map[string]any, error) {
	names := map[string]string{}
	for name := range s.fields {
		names[keys.of(name)] = name
	}
	result := make(map[string]any, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		name, field := key, s.item
		if s.kind == reflect.Struct {
			name = names[key]
			field = s.fields[name]
			if field == nil {
				return nil, unknownKey(at, key, slices.Sorted(maps.Keys(names)))
			}
		}
		isData := s.kind == reflect.Map && field.kind == reflect.Interface
		if fields[key] == nil && !isData {
			continue
		}
		value, err := field.read(at+"."+key, fields[key], keys)
		if err != nil {
			return nil, err
		}
		result[name] = value
	}
	return result, nil
}

// convertScalar does what Terraform does for a typed attribute, but not for a dynamic one.
func convertScalar(value any, kind reflect.Kind) any {
	switch scalar := value.(type) {
	case string:
		if kind == reflect.Bool && (scalar == "true" || scalar == "false") {
			return scalar == "true"
		}
		if number, err := strconv.ParseInt(scalar, 10, 64); kind == reflect.Int64 && err == nil {
			return number
		}
	case float64:
		if kind == reflect.String {
			return strconv.FormatFloat(scalar, 'f', -1, 64)
		}
	case bool, int, int64, json.Number:
		if kind == reflect.String {
			return fmt.Sprint(scalar)
		}
	}
	return value
}

func checkScalar(at string, value any, kind reflect.Kind) error {
	var found reflect.Kind
	switch value.(type) {
	case string:
		found = reflect.String
	case bool:
		found = reflect.Bool
	case int, int64, float64, json.Number:
		found = reflect.Int64
	}
	switch kind {
	case found:
		return nil
	case reflect.String:
		return hint.With(fmt.Errorf("%s is not a string", at), "Write it as text. Numbers, true and false need quotes.")
	case reflect.Bool:
		return wrongType(at, "true or false")
	default:
		return wrongType(at, "a number")
	}
}

func wrongType(at, wanted string) error {
	return hint.With(fmt.Errorf("%s is not %s", at, wanted), "Write it as %s.", wanted)
}

func unknownKey(at, key string, known []string) error {
	err := fmt.Errorf("%s: unknown key %q", at, key)
	if meant := spelling.Meant(known, key); meant != "" {
		return hint.With(err, "Did you mean %q?", meant)
	}
	return hint.With(err, "The keys here are: %s.", strings.Join(known, ", "))
}
