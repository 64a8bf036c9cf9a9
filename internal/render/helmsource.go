package render

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
)

func (r renderer) helm(ctx context.Context, c checkout, resolved *Resolved) (Result, error) {
	options := orEmpty(c.source.Helm)
	load := helm.Load
	// Argo CD unpacks an archive first, and so has Helm read its .helmignore.
	isReadAsArchive := c.source.Chart != "" && (r.env.AsHelm != nil || r.env.IsForFlux)
	if isReadAsArchive || r.env.IsForFlux && c.source.IsOCI() {
		load = helm.LoadPackaged
	}
	chart, err := load(ctx, c.files, c.dir, r.pull)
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
	var recordedSecrets func() []types.NamespacedName
	if asHelm := r.env.AsHelm; asHelm != nil {
		cluster.KeepsSuffix = true
		cluster.IsComplete = asHelm.HasAllAPIs
		stage = asHelm.Stage(resolved.Release)
		recordedSecrets = asHelm.RecordedSecrets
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
		RecordedSecrets:      recordedSecrets,
		Version:              r.env.HelmVersion,
		Reader:               reader,
		IsForFlux:            r.env.IsForFlux,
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
	result.Warnings = append(result.Warnings, r.refusedSchemes(c, options)...)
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
