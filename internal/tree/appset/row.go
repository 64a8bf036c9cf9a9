package appset

import (
	"fmt"
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/meter"
)

// row is the parameters of one application. No two rows share a map, since templates may write to them.
type row struct {
	// name says where the row is from: a file, a cluster, an element.
	name       string
	parameters parameters
}

func (r row) in(generator string) string {
	return generator + " (" + r.name + ")"
}

// addValues renders a generator's values against each row, and then adds them to it.
func (g *generation) addValues(at string, rows []row, values map[string]string) error {
	if len(values) == 0 {
		return nil
	}
	for _, row := range rows {
		meter.Reset(g.renderer.meter)
		rendered := make(map[string]string, len(values))
		for _, key := range slices.Sorted(maps.Keys(values)) {
			text, err := g.renderer.text("values."+key, values[key], row.parameters)
			if err != nil {
				return fmt.Errorf("%s: %w", row.in(at), err)
			}
			rendered[key] = text
		}
		g.collectWarnings(row.in(at))
		if g.set.GoTemplate {
			row.parameters["values"] = rendered
			continue
		}
		for key, text := range rendered {
			row.parameters["values."+key] = text
		}
	}
	return nil
}
