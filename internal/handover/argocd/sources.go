package argocd

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover/translation"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// completeSources puts the configuration's values into the sources, in the one field that Argo CD has for them.
func (a applicationSpec) completeSources() error {
	var extras []spec.SourceExtras
	if a.root.Templated {
		extras = spec.TakeExtras(a.fields)
	}
	sources := object.Maps(a.fields["sources"])
	if single := object.Map(a.fields, "source"); len(sources) == 0 && single != nil {
		sources = append(sources, single)
	}
	for i, source := range sources {
		if a.root.Templated && a.root.Set != nil {
			if err := a.keepDollars(i, source); err != nil {
				return err
			}
		}
		var layers []string
		if i < len(extras) {
			if len(extras[i].Patches) > 0 {
				return hint.With(errors.New("helm.patches is a post-renderer, and Argo CD has none"),
					"Use a kustomization with helmCharts and patches. "+translation.UseDirect)
			}
			layers = extras[i].Values
			if source["chart"] != nil {
				// With the scheme, Argo CD would take the chart for an artifact.
				source["repoURL"] = strings.TrimPrefix(object.String(source, "repoURL"), spec.OCIScheme)
				source["targetRevision"] = cmp.Or(object.String(source, "targetRevision"), "*")
			}
		}
		if err := a.completeValues(i, source, layers); err != nil {
			return err
		}
	}
	if a.root.Templated && len(sources) == 1 && sources[0]["ref"] == nil {
		a.fields["source"] = sources[0]
		delete(a.fields, "sources")
	}
	return nil
}

func (a applicationSpec) completeValues(position int, source map[string]any, layers []string) error {
	takesSensitive, err := a.takesSensitive(position, source)
	if err != nil {
		return err
	}
	if takesSensitive {
		a.addSensitiveParameters(source)
	}
	if takesSensitive && len(a.sensitive) > 0 {
		layers = append(slices.Clip(layers), object.Canonical(a.sensitive))
	}
	if len(layers) == 0 {
		return nil
	}
	fields := mapAt(source, "helm")
	if own := fields["valuesObject"]; own != nil {
		layers = append([]string{object.Canonical(own)}, layers...)
	} else if own := object.String(fields, "values"); own != "" {
		layers = append([]string{own}, layers...)
	}
	delete(fields, "valuesObject")
	fields["values"], err = a.join(layers)
	return err
}

// literally escapes a parameter's value from Argo CD's variables, and from Helm's lists and escapes.
var literally = strings.NewReplacer("$", "$$", `\`, `\\`, ",", `\,`, "{", `\{`)

// addSensitiveParameters puts them last, where they beat the source's own parameters.
func (a applicationSpec) addSensitiveParameters(source map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(a.parameters)) {
		fields := mapAt(source, "helm")
		parameters, _ := fields["parameters"].([]any)
		fields["parameters"] = append(parameters, map[string]any{
			"name": name, "value": literally.Replace(a.parameters[name]), "forceString": true,
		})
	}
}

// takesSensitive reports whether there are sensitive values or parameters, and a source is a chart.
func (a applicationSpec) takesSensitive(position int, source map[string]any) (bool, error) {
	charts := 0
	for _, node := range a.nodes {
		if position < len(node.Sources) && node.Sources[position].Tool == render.Helm {
			charts++
		}
	}
	if len(a.sensitive)+len(a.parameters) == 0 || charts == 0 {
		return false, nil
	}
	secrets := slices.AppendSeq(object.Hidden(a.sensitive, nil), maps.Values(a.parameters))
	const inTemplate = "sensitive values go into the set's template, and "
	switch {
	case charts < len(a.nodes):
		return false, hint.With(errors.New(inTemplate+"its source is a chart for only some applications"),
			"Split the set. "+translation.UseDirect)
	case a.root.Set != nil && !a.root.Set.MayUpdate:
		return false, hint.With(errors.New(inTemplate+"its applicationsSync keeps a new one from its applications"),
			"Let the set update them. "+translation.UseDirect)
	case a.root.Set != nil && slices.ContainsFunc(secrets, hasTemplateAction):
		return false, hint.With(errors.New("a sensitive value holds {{, and Argo CD would read that as a template"),
			"Change the value. "+translation.UseDirect)
	}
	fields := object.Map(source, "helm")
	for _, parameter := range slices.Concat(object.Maps(fields["parameters"]), object.Maps(fields["fileParameters"])) {
		name, _, _ := strings.Cut(object.String(parameter, "name"), "[")
		if _, isSensitive := field.Names(strings.Split(name, ".")...).Get(a.sensitive); isSensitive {
			err := fmt.Errorf("in Argo CD the parameter %s would beat the sensitive value of that name", name)
			return false, hint.With(err, "Remove the parameter.")
		}
	}
	for _, parameter := range object.Maps(fields["fileParameters"]) {
		name := object.String(parameter, "name")
		if _, isSensitive := a.parameters[name]; isSensitive {
			err := fmt.Errorf("in Argo CD the file parameter %s would beat the sensitive parameter of that name", name)
			return false, hint.With(err, "Remove the file parameter.")
		}
	}
	return true, nil
}

func hasTemplateAction(text string) bool { return strings.Contains(text, "{{") }

// join returns one values file that has the effect of several.
func (a applicationSpec) join(layers []string) (string, error) {
	if len(layers) == 1 {
		return layers[0], nil
	}
	// Until it is filled in, a template need not be YAML. Helm merges the documents of one file.
	if a.root.Set != nil && slices.ContainsFunc(layers, hasTemplateAction) {
		return strings.Join(layers, "\n---\n"), nil
	}
	texts := make([]helm.ValuesText, len(layers))
	for i, layer := range layers {
		texts[i] = helm.ValuesText{Name: fmt.Sprintf("helm.values[%d]", i), Data: []byte(layer)}
	}
	values, err := helm.ParseValues(texts...)
	if err != nil {
		return "", err
	}
	text, err := yaml.JSONToYAML([]byte(object.Canonical(values)))
	return string(text), err
}
