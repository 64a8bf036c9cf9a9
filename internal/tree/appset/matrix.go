package appset

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/meter"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func (g *generation) matrixRows(ctx context.Context, at string, matrix spec.MatrixGenerator) ([]row, error) {
	firstRows, err := g.rows(ctx, at+".generators[0]", matrix.Generators[0])
	if err != nil {
		return nil, err
	}
	if matrix.Generators[0].List == nil && templatesItsToken(matrix.Generators[1]) {
		return nil, hint.With(fmt.Errorf("%s.generators[1]: its api or its tokenRef is a template over rows that the "+
			"set does not state", at),
			"Whoever writes those rows could send any Secret to any host. "+
				"Write both out, or give the token in the provider's repositories.")
	}
	var rows []row
	for _, first := range firstRows {
		meter.Reset(g.renderer.meter)
		secondRows, err := g.rowsGiven(ctx, at+".generators[1]", matrix.Generators[1], first.parameters)
		if err != nil {
			return nil, fmt.Errorf("%w (for %s)", err, first.name)
		}
		if err := checkRowCount(at, len(rows)+len(secondRows)); err != nil {
			return nil, err
		}
		for _, second := range secondRows {
			pair := row{name: first.name + ", " + second.name}
			pair.parameters, err = g.combine(first.parameters, second.parameters)
			if err == nil {
				err = g.countRow(pair)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", pair.in(at), err)
			}
			rows = append(rows, pair)
		}
	}
	return rows, nil
}

// templatesItsToken reports whether a row could choose which Secret a generator sends, or where.
func templatesItsToken(generator spec.Generator) bool {
	var search func(value any) bool
	search = func(value any) bool {
		switch value := value.(type) {
		case []any:
			return slices.ContainsFunc(value, search)
		case map[string]any:
			if value["tokenRef"] != nil && strings.Contains(fmt.Sprint(value["api"], value["tokenRef"]), "{{") {
				return true
			}
			return slices.ContainsFunc(slices.Collect(maps.Values(value)), search)
		}
		return false
	}
	var settings any
	return recode(generator, &settings) == nil && search(settings)
}

// rowsGiven runs a generator whose settings are templates over a row of another.
func (g *generation) rowsGiven(
	ctx context.Context, at string, generator spec.Generator, given parameters,
) ([]row, error) {
	if len(given) == 0 {
		return g.rows(ctx, at, generator)
	}
	// As in Argo CD, the selector of the generator's rows is taken literally.
	rendered := spec.Generator{Selector: generator.Selector}
	generator.Selector = spec.Selector{}
	var kinds map[string]any
	if err := recode(generator, &kinds); err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	for kind := range kinds {
		settings, err := g.renderSettings(kind, object.Map(kinds, kind), given)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", at, err)
		}
		kinds[kind] = settings
	}
	g.collectWarnings(at)
	if err := recode(kinds, &rendered); err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	return g.rows(ctx, at, rendered)
}

// renderSettings renders a generator's settings over the row given. An entry of its values that
// needs a key which that row lacks stays a template, for the generator's own rows to fill in.
func (g *generation) renderSettings(kind string, settings map[string]any, given parameters) (map[string]any, error) {
	values := object.Map(settings, "values")
	delete(settings, "values")
	delete(settings, "template")
	rendered, err := g.renderer.fields(kind, settings, given)
	if err != nil || values == nil {
		return rendered, err
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		values[key], err = g.renderer.textIfComplete(kind+".values."+key, fmt.Sprint(values[key]), given)
		if err != nil {
			return nil, err
		}
	}
	rendered["values"] = values
	return rendered, nil
}

func (g *generation) combine(first, second parameters) (parameters, error) {
	if g.set.GoTemplate {
		return deepMerge(second, first), nil
	}
	combined := make(parameters, len(first)+len(second))
	for key, value := range first {
		combined[key] = fmt.Sprint(value)
	}
	for _, key := range slices.Sorted(maps.Keys(second)) {
		text := fmt.Sprint(second[key])
		if earlier, found := combined[key]; found && earlier != text {
			return nil, hint.With(fmt.Errorf("the two generators give %q different values", key),
				"Rename it in one of them. Two git generators need a pathParamPrefix.")
		}
		combined[key] = text
	}
	return combined, nil
}
