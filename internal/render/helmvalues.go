package render

import (
	"context"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// inlineValuesName starts the name of each of inlineValues.
const inlineValuesName = "helm.values"

// helmValues merges what overrides the chart's own values, weakest first.
func (r renderer) helmValues(ctx context.Context, c checkout, options spec.Helm) (helm.Values, error) {
	texts, err := r.valueFiles(ctx, c, options)
	if err != nil {
		return nil, err
	}
	for _, text := range inlineValues(options) {
		if text.Data, err = r.openInline(text); err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	values, err := helm.ParseValues(texts...)
	if err != nil {
		return nil, err
	}
	if err := setParameters(values, options.Parameters, c.variables); err != nil {
		return nil, err
	}
	if err := r.setFileParameters(ctx, c, values, options.FileParameters); err != nil {
		return nil, err
	}
	return values, nil
}

func inlineValues(options spec.Helm) []helm.ValuesText {
	texts := []helm.ValuesText{{Name: inlineValuesName, Data: []byte(options.Values)}}
	if len(options.ValuesObject) > 0 && string(options.ValuesObject) != "null" {
		texts[0] = helm.ValuesText{Name: inlineValuesName + "Object", Data: options.ValuesObject}
	}
	for i, layer := range options.ValueLayers {
		name := fmt.Sprintf("%s[%d]", inlineValuesName, i)
		texts = append(texts, helm.ValuesText{Name: name, Data: []byte(layer)})
	}
	return texts
}

// setParameters applies every --set before any --set-string, as Helm does.
// Of the parameters with one name and one flag, only the last counts.
func setParameters(values helm.Values, parameters []spec.HelmParameter, variables variables) error {
	for _, asString := range []bool{false, true} {
		for i, parameter := range parameters {
			isRepeated := slices.ContainsFunc(parameters[i+1:], func(later spec.HelmParameter) bool {
				return later.Name == parameter.Name && later.ForceString == asString
			})
			if parameter.ForceString != asString || isRepeated {
				continue
			}
			if err := values.Set(parameter.Name, variables.expand(parameter.Value), asString); err != nil {
				return err
			}
		}
	}
	return nil
}

// setFileParameters applies each --set-file.
func (r renderer) setFileParameters(
	ctx context.Context, c checkout, values helm.Values, parameters []spec.HelmFileParameter,
) error {
	for _, parameter := range parameters {
		entry := parseSecretsEntry(parameter.Path)
		name, data, err := r.settingFile(ctx, c, entry.path)
		// Without a scheme of helm-secrets, the chart may want the file still encrypted.
		if err == nil && entry.use == sops.HelmSecrets {
			data, err = r.sops.Open(entry.use, name, data)
		}
		if err != nil {
			return hint.With(fmt.Errorf("file parameter %s: %w", parameter.Name, err),
				"Correct its path in file_parameters.")
		}
		if err := values.SetText(parameter.Name, string(data)); err != nil {
			return err
		}
	}
	return nil
}
