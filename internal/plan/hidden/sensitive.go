package hidden

import (
	"maps"
	"slices"
	"strconv"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
)

// Sensitive holds the Helm values that are never shown. Its JSON form is hashed into stored digests.
type Sensitive struct {
	Values map[string]any `json:"Values"`
	// WriteOnly is nil in a refresh, which has no configuration.
	WriteOnly map[string]any `json:"-"`
	// WriteOnlyShape is WriteOnly with blanks for its strings and numbers. With the
	// version, it is all of WriteOnly that a plan depends on.
	WriteOnlyShape   map[string]any `json:"WriteOnlyShape"`
	WriteOnlyVersion string         `json:"WriteOnlyVersion"`
	// Parameters are set over both, by path.
	Parameters map[string]string `json:"Parameters,omitempty"`
}

// IsEmpty reports whether there are no values.
func (s Sensitive) IsEmpty() bool {
	return s.Values == nil && s.WriteOnlyShape == nil && len(s.Parameters) == 0
}

// InState returns the values and the parameters, for a search for them. State has no write-only values.
func (s Sensitive) InState() map[string]any {
	return map[string]any{"values": s.Values, "parameters": object.Unstructured(s.Parameters)}
}

// UnknownParameters returns the names of the parameters that have a stand-in.
func (s Sensitive) UnknownParameters() []string {
	names := slices.Sorted(maps.Keys(s.Parameters))
	return slices.DeleteFunc(names, func(name string) bool { return !unknown.In(s.Parameters[name]) })
}

// parameterPlaceholders returns what stands for the parameters in a shown render.
func (s Sensitive) parameterPlaceholders(tag func(value string) string) map[string]string {
	placeholders := maps.Clone(s.Parameters)
	for name, value := range placeholders {
		isStandIn := value == unknown.Text || value == unknown.Masked
		if value != "" && !isStandIn {
			placeholders[name] = object.WithTag(object.Sensitive, tag(object.Canonical([]any{name, value})))
		}
	}
	return placeholders
}

// Digest changes when the values do. The rendered map may not: a template can transform a placeholder beyond
// recognition.
func (s Sensitive) Digest(mask object.Mask) string { return mask.Digest(object.Canonical(s)) }

// Shape returns values with blanks for their strings and numbers.
func Shape(values map[string]any) map[string]any {
	return withPlaceholders(values, func(string, any) string { return "" })
}

// placeholders returns what stands for the values in a shown render. A plan does not know the write-only values,
// so their tags follow their version, and the losses of the record that has kept them.
func (s Sensitive) placeholders(tag func(value string) string, losses int) map[string]any {
	return object.MergeValues(
		withPlaceholders(s.Values, func(path string, value any) string {
			return tag(object.Canonical([]any{path, value}))
		}),
		withPlaceholders(s.WriteOnlyShape, func(string, any) string {
			return tag(object.Canonical([]any{s.WriteOnlyVersion, s.WriteOnlyShape, losses}))
		}),
	)
}

// withPlaceholders replaces strings and numbers with others of their type. Booleans, nulls
// and empty strings stay, since they decide which objects a chart renders.
func withPlaceholders(values map[string]any, tagOf func(path string, value any) string) map[string]any {
	if values == nil {
		return nil
	}
	var replace func(path string, value any) any
	replace = func(path string, value any) any {
		switch value := value.(type) {
		case map[string]any:
			replaced := make(map[string]any, len(value))
			for key, item := range value {
				replaced[key] = replace(path+"."+key, item)
			}
			return replaced
		case []any:
			replaced := make([]any, len(value))
			for i, item := range value {
				replaced[i] = replace(path+"."+strconv.Itoa(i), item)
			}
			return replaced
		case int64, float64:
			// A number cannot carry a tag, so it is made of the tag's first three hexadecimal digits.
			number, _ := strconv.ParseInt((tagOf(path, value) + "000")[:3], 16, 64)
			return 1 + number
		case string:
			if value != "" {
				return object.WithTag(object.Sensitive, tagOf(path, value))
			}
		}
		return value
	}
	return replace("", values).(map[string]any)
}
