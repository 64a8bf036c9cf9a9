package appset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// PluginQuery is what a plugin generator asks its service.
type PluginQuery struct {
	// ConfigMap has the service's URL and token. A set can only name it.
	ConfigMap  string
	Set        string
	Parameters map[string]any
}

// ParsePluginRows reads a service's answer, or a file that has one or only its list of rows. It returns the list.
func ParsePluginRows(name string, text []byte) (json.RawMessage, error) {
	value, err := parseYAML(name, text)
	if err != nil {
		return nil, err
	}
	if answer, isAnswer := value.(map[string]any); isAnswer {
		output := object.Map(answer, "output")
		var hasRows bool
		if value, hasRows = output["parameters"]; hasRows && value == nil {
			// A service in Go writes an empty list so.
			value = []any{}
		}
	}
	// An answer without a list must not pass for an empty one, which would delete every application.
	if _, err := parametersOf(value); err != nil || value == nil {
		return nil, hint.With(errors.New(name+" has no list of rows"), "It takes a list of maps, in output.parameters.")
	}
	return json.Marshal(value)
}

func (g *generation) pluginRows(ctx context.Context, at string, generator spec.PluginGenerator) ([]row, error) {
	query := PluginQuery{ConfigMap: generator.ConfigMapRef.Name, Set: g.set.Name, Parameters: generator.Input.Parameters}
	answer, err := g.env.PluginRows(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	all, err := parametersOf(answer)
	if err == nil {
		err = checkRowCount(at, len(all))
	}
	if err != nil {
		return nil, err
	}
	var input any
	if err := recode(query.Parameters, &input); err != nil {
		return nil, fmt.Errorf("%s.input: %w", at, err)
	}
	rows := make([]row, len(all))
	for i, fields := range all {
		fields["generator"] = parameters{"input": parameters{"parameters": clone(input)}}
		rows[i] = row{fmt.Sprintf("row %d", i+1), fields}
		if !g.set.GoTemplate {
			rows[i].parameters = legacyParameters(fields)
		}
		if err := g.countRow(rows[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", at, err)
		}
	}
	return rows, g.addValues(at, rows, generator.Values)
}
