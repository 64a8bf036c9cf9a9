package render

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func (r renderer) helm(ctx context.Context, c checkout, resolved *Resolved) (Result, error) {
	options := orEmpty(c.source.Helm)
	chart, err := helm.Load(ctx, c.files, c.dir, r.pull)
	if err != nil {
		return Result{}, err
	}
	values, err := r.helmValues(ctx, c, options)
	if err != nil {
		return Result{}, err
	}
	sensitive, err := values.SensitiveLayer(r.env.SensitiveValues, r.env.SensitiveParameters)
	if err != nil {
		return Result{}, err
	}
	resolved.ChartName = chart.Name()
	resolved.ChartVersion = chart.Version()
	resolved.Values = values
	resolved.ValueUsage = chart.Usage(values)
	resolved.HasEncryptedValues = len(r.sops.Files()) > 0
	resolved.Release = Release{
		Namespace: cmp.Or(options.Namespace, r.app.Destination.DefaultNamespace()),
		Name:      cmp.Or(options.ReleaseName, r.app.Name),
		Chart:     chart.Name(),
	}
	cluster, stage, reader := r.cluster(), helm.Install, helm.TemplateCommand
	if asHelm := r.env.AsHelm; asHelm != nil {
		cluster.KeepsSuffix = true
		cluster.IsComplete = asHelm.HasAllAPIs
		stage = asHelm.Stage(resolved.Release)
		reader = helm.Installer
		if asHelm.PostRenders {
			reader = helm.PostRenderer
		}
	}
	output, err := chart.Template(ctx, r.host, helm.Release{
		Name:                 resolved.Release.Name,
		Namespace:            resolved.Release.Namespace,
		Values:               values,
		SensitiveValues:      sensitive,
		HasEncryptedValues:   r.sops.GavePlaceholders(),
		Cluster:              cluster.With(options.KubeVersion, options.APIVersions),
		Stage:                stage,
		Version:              r.env.HelmVersion,
		Reader:               reader,
		SkipCRDs:             options.SkipCRDs,
		SkipTests:            options.SkipTests,
		SkipSchemaValidation: options.SkipSchemaValidation,
	})
	if err != nil {
		return Result{}, err
	}
	resolved.IsUpgrade = output.IsUpgrade
	resolved.ReadsStage = output.ReadsStage
	result := resultOf(output)
	result.UsedSensitiveValues = len(sensitive) > 0
	result.Manifests, err = r.withPatches(ctx, c, result.Manifests, options.Patches)
	return result, err
}

func resultOf(output helm.Output) Result {
	return Result{
		Manifests:        output.Manifests,
		Warnings:         output.Warnings,
		UsedCapabilities: output.UsedCapabilities,
		Generated:        output.Generated,
	}
}

// cluster returns the destination's capabilities.
func (r renderer) cluster() helm.Cluster {
	has := r.env.Capabilities
	return helm.Cluster{KubeVersion: has.KubeVersion, Minor: has.Minor, APIVersions: has.APIVersions}
}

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
	// Helm applies every --set before any --set-string.
	for _, asString := range []bool{false, true} {
		for i, parameter := range options.Parameters {
			repeated := slices.ContainsFunc(options.Parameters[i+1:], func(later spec.HelmParameter) bool {
				return later.Name == parameter.Name && later.ForceString == asString
			})
			if parameter.ForceString != asString || repeated {
				continue
			}
			if err := values.Set(parameter.Name, c.variables.expand(parameter.Value), asString); err != nil {
				return nil, err
			}
		}
	}
	for _, parameter := range options.FileParameters {
		entry := parseSecretsEntry(parameter.Path)
		name, data, err := r.settingFile(ctx, c, entry.path)
		// Without the scheme, the chart may want the file as it is.
		if err == nil && entry.use == sops.HelmSecrets {
			data, err = r.sops.Open(entry.use, name, data)
		}
		if err != nil {
			return nil, hint.With(fmt.Errorf("file parameter %s: %w", parameter.Name, err),
				"Correct its path in file_parameters.")
		}
		if err := values.SetText(parameter.Name, string(data)); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func inlineValues(options spec.Helm) []helm.ValuesText {
	texts := []helm.ValuesText{{Name: "helm.values", Data: []byte(options.Values)}}
	if len(options.ValuesObject) > 0 && string(options.ValuesObject) != "null" {
		texts[0] = helm.ValuesText{Name: "helm.valuesObject", Data: options.ValuesObject}
	}
	for i, layer := range options.ValueLayers {
		texts = append(texts, helm.ValuesText{Name: fmt.Sprintf("helm.values[%d]", i), Data: []byte(layer)})
	}
	return texts
}

// settingFile reads a file that a Helm setting names. It returns the file's name from its repository's root.
func (r renderer) settingFile(ctx context.Context, c checkout, written string) (name string, data []byte, err error) {
	at, err := r.locate(ctx, c, written)
	if err != nil {
		return "", nil, err
	}
	if at.url != "" {
		data, err = r.download(ctx, at.url)
		return repository.DisplayURL(at.url), data, err
	}
	file, err := repository.Join(at.base, at.path)
	if err != nil {
		return "", nil, err
	}
	data, err = at.files.Read(file)
	return at.files.Name(file), data, err
}
