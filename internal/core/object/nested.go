package object

import (
	"reflect"

	kubejson "sigs.k8s.io/json"
)

// Map returns the map that the names lead to, itself and not a copy, or nil.
func Map(fields map[string]any, names ...string) map[string]any {
	for _, name := range names {
		fields, _ = fields[name].(map[string]any)
	}
	return fields
}

// Maps returns the maps among the items of a list, themselves and not copies.
func Maps(list any) []map[string]any {
	items, _ := list.([]any)
	var maps []map[string]any
	for _, item := range items {
		if fields, isMap := item.(map[string]any); isMap {
			maps = append(maps, fields)
		}
	}
	return maps
}

// String returns the string that the names lead to, or "".
func String(fields map[string]any, names ...string) string {
	text, _ := Map(fields, names[:len(names)-1]...)[names[len(names)-1]].(string)
	return text
}

// WithoutZeros returns a copy of value without empty fields, as a round trip through
// a Go type may leave it. It is nil if nothing else is left.
func WithoutZeros(value any) any {
	switch value := value.(type) {
	case map[string]any:
		kept := map[string]any{}
		for name, item := range value {
			if item = WithoutZeros(item); item != nil {
				kept[name] = item
			}
		}
		if len(kept) > 0 {
			return kept
		}
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = WithoutZeros(item)
		}
		if len(kept) > 0 {
			return kept
		}
	default:
		if value != nil && !reflect.ValueOf(value).IsZero() {
			return value
		}
	}
	return nil
}

// SameButForZeros reports whether two values differ in empty fields at most.
func SameButForZeros(a, b any) bool { return reflect.DeepEqual(WithoutZeros(a), WithoutZeros(b)) }

// Unstructured returns a value of any type as the fields of an object.
func Unstructured(value any) (fields map[string]any) {
	// Canonical gives valid JSON.
	_ = kubejson.UnmarshalCaseSensitivePreserveInts([]byte(Canonical(value)), &fields)
	return fields
}
