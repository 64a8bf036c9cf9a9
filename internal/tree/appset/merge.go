package appset

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func (g *generation) mergeRows(ctx context.Context, at string, merge spec.MergeGenerator) ([]row, error) {
	var base []row
	var basePositions map[string]int
	for i, generator := range merge.Generators {
		at := fmt.Sprintf("%s.generators[%d]", at, i)
		rows, err := g.rows(ctx, at, generator)
		if err != nil {
			return nil, err
		}
		positions, err := positionsByKey(rows, merge.MergeKeys)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", at, err)
		}
		if i == 0 {
			base, basePositions = rows, positions
			continue
		}
		for key, position := range positions {
			if basePosition, found := basePositions[key]; found {
				g.override(&base[basePosition], rows[position])
			}
		}
	}
	return base, nil
}

func (g *generation) override(base *row, over row) {
	if g.set.GoTemplate {
		base.parameters = deepMerge(base.parameters, over.parameters)
	} else {
		maps.Copy(base.parameters, over.parameters)
	}
}

// positionsByKey indexes rows by the values of the merge keys, which are top-level names even if they hold a dot.
func positionsByKey(rows []row, mergeKeys []string) (map[string]int, error) {
	positions := make(map[string]int, len(rows))
	for i, row := range rows {
		values := make([]any, len(mergeKeys))
		for j, name := range mergeKeys {
			values[j] = row.parameters[name]
		}
		key, err := json.Marshal(values)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", row.name, err)
		}
		if earlier, found := positions[string(key)]; found {
			return nil, hint.With(fmt.Errorf("%s and %s have the same values for the merge keys %s",
				rows[earlier].name, row.name, strings.Join(mergeKeys, ", ")),
				"Choose mergeKeys that tell the rows of each generator apart. "+
					"With goTemplate, a dotted key does not reach into a map.")
		}
		positions[string(key)] = i
	}
	return positions, nil
}
