package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// A parameter spills if a chart prints it unquoted into a field, and its line breaks end that object and start
// another. A forecast cannot know that, and Terraform lets no key appear in its second plan. Nothing tells that plan
// which parameters were unknown. So every plan gives the rendered map the keys that a forecast would, and shows the
// spilled objects in a warning. Once they are in the record they have keys, and no forecast is made.

// KeepForeseenKeys gives a proposal the keys that it would have if its spilling parameters were unknown.
func (r *Run) KeepForeseenKeys(
	ctx context.Context, priorID string, prior State, in Input, rendering *Rendering, proposal Proposal, display Display,
) Proposal {
	if !proposal.Converge {
		return proposal
	}
	prior.Memory.Pins = rendering.Pins
	f := forecaster{run: r, priorID: priorID, prior: prior, display: display}
	forecast := f.withoutSpills(ctx, in, Forecast{Rendered: proposal.Rendered, Warnings: proposal.Warnings})
	proposal.Rendered, proposal.Warnings = forecast.Rendered, forecast.Warnings
	return proposal
}

// withoutSpills returns whole, which is the forecast of in, without the entries that parameters spill.
func (f forecaster) withoutSpills(ctx context.Context, in Input, whole Forecast) Forecast {
	foreseen := whole
	for _, value := range multilineParameters(in.Root) {
		next := in
		next.Root = withUnknownParameter(in.Root, value)
		// Without a forecast, a plan that lacked the value has promised no key.
		if forecast, err := f.of(ctx, next); err == nil && !haveSameKeys(forecast.Rendered, foreseen.Rendered) {
			in, foreseen = next, forecast
		}
	}
	if haveSameKeys(foreseen.Rendered, whole.Rendered) {
		return whole
	}
	kept := Forecast{Rendered: map[string]string{}, Warnings: slices.Clone(whole.Warnings)}
	warn := func(detail string) {
		warning := tree.Warning{Path: in.Root.Name(), Code: warncode.SpilledObjects, Detail: detail}
		kept.Warnings = append(kept.Warnings, warning)
	}
	warn("A chart prints a parameter without quotes, and its line breaks make other objects. " +
		"The next refresh puts them in rendered.")
	for _, key := range slices.Sorted(maps.Keys(foreseen.Rendered)) {
		text, isRendered := whole.Rendered[key]
		if !isRendered {
			text = "{}"
			warn("Not applied: " + key)
		}
		kept.Rendered[key] = text
		if slices.Contains(whole.Unknown, key) {
			kept.Unknown = append(kept.Unknown, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(whole.Rendered)) {
		if _, isKept := kept.Rendered[key]; !isKept {
			warn("Also applied: " + key + "\n  " + whole.Rendered[key])
		}
	}
	return kept
}

// multilineParameters returns the values with line breaks among the parameters that could have been unknown.
func multilineParameters(root tree.Root) (values []string) {
	if !root.InHCL {
		return nil
	}
	if root.Set != nil {
		for _, source := range object.Maps(object.Map(root.Set.Template, "spec")["sources"]) {
			for _, parameter := range object.Maps(object.Map(source, "helm")["parameters"]) {
				values = append(values, object.String(parameter, "value"))
			}
		}
	} else {
		for _, source := range root.Application.Sources {
			for _, parameter := range parametersOf(source) {
				values = append(values, parameter.Value)
			}
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return !strings.ContainsAny(value, "\n\r") })
}

func parametersOf(source spec.Source) []spec.HelmParameter {
	if source.Helm == nil {
		return nil
	}
	return source.Helm.Parameters
}

// withUnknownParameter returns a copy of root that has a stand-in for each parameter with this value.
func withUnknownParameter(root tree.Root, value string) tree.Root {
	replace := func(text string) string {
		if text == value {
			return unknown.Text
		}
		return text
	}
	if root.Manifest != nil {
		root.Manifest, _ = object.ReplaceTexts(root.Manifest, replace).(map[string]any)
	}
	if root.Set != nil {
		root.Set = new(*root.Set)
		root.Set.Template, _ = object.ReplaceTexts(map[string]any(root.Set.Template), replace).(map[string]any)
		return root
	}
	root.Application = new(*root.Application)
	sources := slices.Clone(root.Application.Sources)
	for i, source := range sources {
		parameters := slices.Clone(parametersOf(source))
		for j := range parameters {
			parameters[j].Value = replace(parameters[j].Value)
		}
		if parameters != nil {
			sources[i].Helm = new(*source.Helm)
			sources[i].Helm.Parameters = parameters
		}
	}
	root.Application.Sources = sources
	return root
}

// checkNoEarlierSpill returns an error if a recorded object has left a template that prints an unknown value.
// The last value may have spilled that object, and the next may do so again.
func checkNoEarlierSpill(t *tree.Tree, recorded []record.Item) error {
	isRendered := map[object.ID]bool{}
	printsUnknown := map[[2]string]bool{}
	for _, obj := range t.Objects {
		isRendered[obj.ID] = true
		if obj.Templated && unknown.InObject(obj.Object) {
			printsUnknown[[2]string{obj.Claimants[0].Path, obj.Origin.File}] = true
		}
	}
	for _, item := range recorded {
		if item.Role == record.Rendered && !isRendered[item.ID] && printsUnknown[[2]string{item.Path(), item.File}] {
			return fmt.Errorf("%s loses an object, which the line breaks of an unknown value may bring back", item.File)
		}
	}
	return nil
}
