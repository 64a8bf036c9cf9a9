package appset

import (
	"errors"
	"regexp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

var placeholderOnOneLine = regexp.MustCompile(`\{\{.*\}\}`)

// substitute renders a legacy template: that of a set without goTemplate.
// A placeholder that names no string stays as it is, so that templates meant for Helm pass through.
func substitute(text string, given parameters) (string, error) {
	if !placeholderOnOneLine.MatchString(text) {
		return text, nil
	}
	var rendered strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "{{")
		rendered.WriteString(before)
		if !opened {
			return rendered.String(), nil
		}
		placeholder, after, closed := strings.Cut(rest, "}}")
		if !closed {
			return "", hint.With(errors.New("a {{ is never closed"), "Close the placeholder with }}.")
		}
		name := strings.TrimSpace(placeholder)
		if value, isString := given[name].(string); isString && name != "" {
			rendered.WriteString(value)
			if rendered.Len() > limit.Output {
				return "", limit.ValueTooLarge()
			}
		} else {
			rendered.WriteString("{{" + placeholder + "}}")
		}
		text = after
	}
}

// legacyParameters are flat, and all strings.
func legacyParameters(nested parameters) parameters {
	flat, _ := asMap(flatten(nested))
	return flat
}
