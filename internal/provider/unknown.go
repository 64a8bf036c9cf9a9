package provider

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
)

// withStandIns returns a configuration with stand-ins for its unknown Helm parameters, and says what it still lacks.
func withStandIns(config tftypes.Value) (tftypes.Value, lifecycle.Gap) {
	gap := lifecycle.LacksParameters
	if config.IsFullyKnown() {
		return config, gap
	}
	filled, err := tftypes.Transform(config, func(at *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
		if value.IsKnown() {
			return value, nil
		}
		names := attributeNames(at)
		_, isEntry := at.LastStep().(tftypes.ElementKeyString)
		if standIn := standInFor(names); isEntry && standIn != "" {
			return tftypes.NewValue(tftypes.String, standIn), nil
		}
		gap = max(gap, gapOf(names))
		return value, nil
	})
	if err != nil {
		return config, lifecycle.LacksSources
	}
	return filled, gap
}

// attributeNames returns the attributes on a path. A set's template has the attributes of an application.
func attributeNames(at *tftypes.AttributePath) (names []string) {
	for _, step := range at.Steps() {
		if name, isName := step.(tftypes.AttributeName); isName {
			names = append(names, string(name))
		}
	}
	if len(names) > 1 && names[0] == "template" {
		return names[1:]
	}
	return names
}

// standInFor returns the stand-in for an entry of a map, or "".
func standInFor(names []string) string {
	switch {
	case slices.Equal(names, []string{"sources", "helm", "parameters"}):
		return unknown.Any
	case slices.Equal(names, []string{"sources", "helm", "string_parameters"}),
		slices.Equal(names, []string{"sensitive_parameters"}):
		return unknown.Text
	}
	return ""
}

// gapOf returns what a configuration lacks without the attribute at the end of a path.
func gapOf(names []string) lifecycle.Gap {
	if len(names) > 1 && names[0] == "sources" {
		names = names[1:]
	}
	if len(names) == 0 {
		return lifecycle.LacksSources
	}
	switch names[0] {
	case "wait", "timeouts", "on_failure", "health_checks":
		// No object depends on these.
		return lifecycle.LacksParameters
	case "helm", "kustomize", "directory", "objects", "destination", "labels", "annotations", "sync_policy",
		"sensitive_values", "sensitive_values_wo", "sensitive_parameters", "kube_version", "helm_version",
		"rotate_generated":
		return lifecycle.LacksValues
	}
	return lifecycle.LacksSources
}
