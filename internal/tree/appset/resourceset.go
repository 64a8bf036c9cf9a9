package appset

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/meter"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// ExecuteResourceSet renders each template of a Flux ResourceSet for every input, within the limits of a set.
func ExecuteResourceSet(ctx context.Context, templates []string, inputs []map[string]any) ([]string, error) {
	if len(templates)*len(inputs) > limit.Rows {
		return nil, limit.Exceeded("its templates are rendered more than %d times", limit.Rows)
	}
	return limit.InTime(ctx, func(ctx context.Context) ([]string, error) { return executeEach(ctx, templates, inputs) })
}

func executeEach(ctx context.Context, templates []string, inputs []map[string]any) ([]string, error) {
	var current map[string]any
	r := newRenderer(ctx, spec.Set{GoTemplate: true})
	r.metered["inputs"] = func() map[string]any { return current }
	r.metered["mustToYaml"] = toYAML
	r.metered["slugify"] = func(text string) (string, error) { return slugify(63, true, text) }

	var texts []string
	for _, template := range templates {
		key := templateKey{text: withBraces(template), strict: true}
		for _, input := range inputs {
			// A template can change its input.
			current = runtime.DeepCopyJSON(input)
			meter.Reset(r.meter)
			text, err := r.execute(key, current)
			if refusal := limit.In(err); refusal != nil {
				return nil, refusal
			}
			if err != nil {
				// The hint in err is about an ApplicationSet, so only its text is kept.
				return nil, hint.With(errors.New("a template fails: "+err.Error()),
					`Correct it, or give an optional input a default: << get inputs "key" | default "value" >>.`)
			}
			r.printed += len(text)
			if r.printed > limit.Output {
				return nil, limit.Exceeded("its templates print more than %s", limit.MiB(limit.Output))
			}
			texts = append(texts, text)
		}
	}
	return texts, nil
}

// actionOrBraces matches an action between << and >>, an unclosed one, and the braces that would open one.
var actionOrBraces = regexp.MustCompile(`(?s)<<-? ?/\*.*?\*/ ?-?>>|` +
	`<<(?:"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|.)*?>>|<<|\{+`)

// withBraces rewrites a template for the delimiters that the meter knows.
func withBraces(template string) string {
	return actionOrBraces.ReplaceAllStringFunc(template, func(match string) string {
		code, isAction := strings.CutPrefix(match, "<<")
		if !isAction {
			return `{{"` + match + `"}}`
		}
		if code, isClosed := strings.CutSuffix(code, ">>"); isClosed {
			return "{{" + code + "}}"
		}
		return "{{"
	})
}
