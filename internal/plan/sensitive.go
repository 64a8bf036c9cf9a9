package plan

import (
	"strconv"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Sensitive holds the Helm values that are never shown.
type Sensitive struct {
	Values map[string]any `json:"Values"`
	// WriteOnly is nil in a refresh, which has no configuration.
	WriteOnly map[string]any `json:"-"`
	// WriteOnlyShape is WriteOnly with blanks for its strings and numbers. With the
	// version, it is all of WriteOnly that a plan depends on.
	WriteOnlyShape   map[string]any `json:"WriteOnlyShape"`
	WriteOnlyVersion string         `json:"WriteOnlyVersion"`
}

// digest tells a change of the values, which a template may transform beyond recognition.
func (s Sensitive) digest(mask object.Mask) string { return mask.Digest(object.Canonical(s)) }

// Shape returns values with blanks for their strings and numbers.
func Shape(values map[string]any) map[string]any {
	return placeholders(values, func(string, any) string { return "" })
}

// sensitiveValues returns the values for this render, or nil if there are none.
func (p *pinner) sensitiveValues() map[string]any {
	s := p.input.Sensitive
	if s.Values == nil && s.WriteOnlyShape == nil {
		return nil
	}
	if p.vault != nil {
		return overlay(s.Values, p.vault.WriteOnly)
	}
	return overlay(
		placeholders(s.Values, func(path string, value any) string { return p.tag(object.Canonical([]any{path, value})) }),
		placeholders(s.WriteOnlyShape, func(string, any) string {
			return p.tag(object.Canonical([]any{s.WriteOnlyVersion, s.WriteOnlyShape, p.given.Losses}))
		}),
	)
}

// placeholders replaces strings and numbers with others of their type. Booleans, nulls
// and empty strings stay, since they decide which objects a chart renders.
func placeholders(values map[string]any, tagOf func(path string, value any) string) map[string]any {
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
			number, _ := strconv.ParseInt((tagOf(path, value) + "000")[:3], 16, 64)
			return 1 + number
		case string:
			if value != "" {
				return object.WithTag(object.Sensitive, tagOf(path, value))
			}
		}
		return value
	}
	if values == nil {
		return nil
	}
	return replace("", values).(map[string]any)
}

func overlay(under, over map[string]any) map[string]any {
	merged := make(map[string]any, len(under)+len(over))
	for key, value := range under {
		merged[key] = value
	}
	for key, value := range over {
		below, belowIsMap := merged[key].(map[string]any)
		if above, isMap := value.(map[string]any); isMap && belowIsMap {
			value = overlay(below, above)
		}
		merged[key] = value
	}
	return merged
}
