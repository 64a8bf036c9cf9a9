package argocd

import (
	"cmp"
	"errors"
	"fmt"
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
				source["repoURL"] = strings.TrimPrefix(object.String(source, "repoURL"), translation.OCIScheme)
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
	sensitive, err := a.sensitiveFor(position, source)
	if err != nil || len(layers) == 0 && sensitive == nil {
		return err
	}
	fields := mapAt(source, "helm")
	if own := fields["valuesObject"]; own != nil {
		layers = append([]string{object.Canonical(own)}, layers...)
	} else if own := object.String(fields, "values"); own != "" {
		layers = append([]string{own}, layers...)
	}
	if sensitive != nil {
		layers = append(slices.Clip(layers), object.Canonical(sensitive))
	}
	delete(fields, "valuesObject")
	fields["values"], err = a.join(layers)
	return err
}

// sensitiveFor returns the sensitive values if a source is a chart, or else nil.
func (a applicationSpec) sensitiveFor(position int, source map[string]any) (map[string]any, error) {
	charts := 0
	for _, node := range a.nodes {
		if position < len(node.Sources) && node.Sources[position].Tool == render.Helm {
			charts++
		}
	}
	if len(a.sensitive) == 0 || charts == 0 {
		return nil, nil
	}
	const inTemplate = "sensitive_values go into the set's template, and "
	switch {
	case charts < len(a.nodes):
		return nil, hint.With(errors.New(inTemplate+"its source is a chart for only some applications"),
			"Split the set. "+translation.UseDirect)
	case a.root.Set != nil && !a.root.Set.MayUpdate:
		return nil, hint.With(errors.New(inTemplate+"its applicationsSync keeps a new one from its applications"),
			"Let the set update them. "+translation.UseDirect)
	case a.root.Set != nil && slices.ContainsFunc(object.Hidden(a.sensitive, nil), hasTemplateAction):
		return nil, hint.With(errors.New("a sensitive value holds {{, and Argo CD would read that as a template"),
			"Change the value. "+translation.UseDirect)
	}
	fields := object.Map(source, "helm")
	for _, parameter := range slices.Concat(object.Maps(fields["parameters"]), object.Maps(fields["fileParameters"])) {
		name, _, _ := strings.Cut(object.String(parameter, "name"), "[")
		if _, isSensitive := field.Names(strings.Split(name, ".")...).Get(a.sensitive); isSensitive {
			err := fmt.Errorf("in Argo CD the parameter %s would beat the sensitive value of that name", name)
			return nil, hint.With(err, "Remove the parameter.")
		}
	}
	return a.sensitive, nil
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
