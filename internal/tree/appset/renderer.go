package appset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/meter"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// renderer fills parameters into strings, in a set's kind of template.
type renderer struct {
	goTemplate bool
	options    []string
	meter      *meter.Meter
	// metered are the functions that report to the meter.
	metered template.FuncMap
	// printed counts for the whole set, and the meter for one row.
	printed int
	parsed  map[templateKey]*template.Template
	// warnings are about output that is valid but hardly meant. warned keeps each to once for a field.
	warnings []string
	warned   map[string]bool
}

type templateKey struct {
	text   string
	strict bool
}

func newRenderer(ctx context.Context, set spec.Set) *renderer {
	m := meter.New(ctx, func(err error) error { return err })
	metered := meter.Functions(m)
	metered[meterFunction] = func() *meter.Meter { return m }
	refuseLoops(metered)
	return &renderer{
		meter: m, metered: metered,
		goTemplate: set.GoTemplate, options: set.GoTemplateOptions,
		parsed: map[templateKey]*template.Template{}, warned: map[string]bool{},
	}
}

// fields returns a copy with each key and each string rendered on its own. As in Argo CD, null fields are dropped.
func (r *renderer) fields(at string, fields map[string]any, given parameters) (map[string]any, error) {
	rendered := make(map[string]any, len(fields))
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if fields[key] == nil {
			continue
		}
		field := at + "." + key
		name, err := r.text(field, key, given)
		if err != nil {
			return nil, err
		}
		if _, taken := rendered[name]; taken {
			return nil, hint.With(fmt.Errorf("%s: two keys render as %q", at, name), "Remove one of them, or make them differ.")
		}
		if rendered[name], err = r.value(field, fields[key], given); err != nil {
			return nil, err
		}
	}
	return rendered, nil
}

func (r *renderer) value(at string, value any, given parameters) (_ any, err error) {
	switch value := value.(type) {
	case string:
		return r.text(at, value, given)
	case map[string]any:
		return r.fields(at, value, given)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			if items[i], err = r.value(fmt.Sprintf("%s[%d]", at, i), item, given); err != nil {
				return nil, err
			}
		}
		return items, nil
	default:
		return value, nil
	}
}

func (r *renderer) text(at, text string, given parameters) (string, error) {
	return r.render(at, templateKey{text: text}, given)
}

// textIfComplete returns text unchanged if it needs a key that given lacks.
func (r *renderer) textIfComplete(at, text string, given parameters) (string, error) {
	rendered, err := r.render(at, templateKey{text: text, strict: true}, given)
	if errors.Is(err, errMissingKey) {
		return text, nil
	}
	return rendered, err
}

func (r *renderer) render(at string, key templateKey, given parameters) (rendered string, err error) {
	switch {
	case !strings.Contains(key.text, "{{"):
		return key.text, r.count(len(key.text))
	case r.goTemplate:
		rendered, err = r.execute(key, given)
	default:
		rendered, err = substitute(key.text, given)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", at, err)
	}
	r.noteWarnings(at, key.text, rendered)
	return rendered, r.count(len(rendered))
}

// count adds to the size of the set's rows and applications.
func (r *renderer) count(size int) error {
	const fieldCost = 32
	r.printed += fieldCost + size
	if r.printed > limit.SetSize {
		return limit.Exceeded("the set's rows and applications have more than %s", limit.MiB(limit.SetSize))
	}
	return nil
}

var suspectOutput = []struct {
	pattern *regexp.Regexp
	warning string
}{
	{regexp.MustCompile(`<no value>`), `prints "<no value>" for a missing key or a null. ` +
		`Set goTemplateOptions to ["missingkey=error"] to find a missing key.`},
	{regexp.MustCompile(`\b\d(\.\d+)?e\+\d\d\b`),
		"prints a large number with an exponent, as Argo CD does. Put the number in quotes where it is defined."},
}

func (r *renderer) noteWarnings(at, text, rendered string) {
	for _, output := range suspectOutput {
		warning := at + " " + output.warning
		if r.warned[warning] {
			continue
		}
		// What the template spells out itself is meant.
		if output.pattern.MatchString(rendered) && !output.pattern.MatchString(text) {
			r.warned[warning] = true
			r.warnings = append(r.warnings, warning)
		}
	}
}

func (r *renderer) takeWarnings() []string {
	warnings := r.warnings
	r.warnings = nil
	return warnings
}
