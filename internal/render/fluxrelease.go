package render

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/kustomize"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// fluxRelease renders a HelmRelease as helm-controller does.
func (r renderer) fluxRelease(ctx context.Context, build *spec.FluxBuild, resolved *Resolved) (Result, error) {
	release := build.Release
	found, err := r.chartOf(ctx, build.Artifact)
	if err != nil {
		return Result{}, err
	}
	load := helm.LoadPackaged
	if isPackagedByFlux(build.Artifact) {
		load = helm.Load
	}
	chart, err := load(ctx, r.filesOfChart(found), found.dir, r.pull)
	if err != nil {
		return Result{}, found.explain(err)
	}
	values, err := releaseValues(release)
	if err != nil {
		return Result{}, err
	}
	resolved.Tool = Helm
	resolved.Revision = found.revision
	resolved.ChartName = chart.Name()
	resolved.ChartVersion = chart.Version()
	if isBuiltOncePerVersion(build.Artifact) {
		resolved.ChartDigest = chart.Digest()
	}
	resolved.Release = Release{Namespace: release.Namespace, Name: release.Name, Chart: chart.Name()}

	cluster := r.cluster()
	cluster.KeepsSuffix = true
	cluster.IsComplete = r.env.AsHelm != nil && r.env.AsHelm.HasAllAPIs
	// A placeholder need not have the type or the form of its value.
	mayDefySchema := release.Inexact != "" || object.HoldsPlaceholder(object.Canonical(values))
	output, err := chart.Template(ctx, r.host, helm.Release{
		Name:      release.Name,
		Namespace: release.Namespace,
		Values:    values,
		Cluster:   cluster,
		Version:   r.env.HelmVersion,
		Reader:    helm.PostRenderer,
		SkipCRDs:  release.SkipCRDs,
		SkipTests: true,

		IsForFlux:            true,
		SkipSchemaValidation: release.SkipSchemaValidation || mayDefySchema,
	})
	if err != nil && release.Inexact != "" && limit.In(err) == nil {
		// The hint in err blames the chart or its values, so only its text is kept.
		return Result{}, hint.With(gap.Unavailable(errors.New(err.Error())),
			"Flux may well render it, since it has the real %s.", release.Inexact)
	}
	if err != nil {
		return Result{}, err
	}
	result := resultOf(output)
	result.Manifests, err = r.postRender(ctx, build, output.Manifests)
	return result, err
}

// postRender runs the post-renderers, and sets the metadata. The CRDs of crds/ get only the origin labels,
// and Flux drops any other kind there.
func (r renderer) postRender(
	ctx context.Context, build *spec.FluxBuild, manifests []object.Manifest,
) (_ []object.Manifest, err error) {
	var crds, hooks, others []object.Manifest
	for _, manifest := range manifests {
		switch {
		case manifest.Origin.Line > 0:
			// What a template has printed has no line.
			if object.KindOf(manifest.Unstructured) == object.CRD {
				crds = append(crds, manifest)
			}
		case build.Release.SkipsHooks && object.IsHook(manifest.Unstructured):
			hooks = append(hooks, manifest)
		default:
			others = append(others, manifest)
		}
	}
	for i, renderer := range build.Release.PostRenderers {
		field := fmt.Sprintf("postRenderers[%d].kustomize", i)
		if others, err = kustomize.PostRender(ctx, field, others, renderer, r.env.Real); err != nil {
			return nil, err
		}
	}
	setMetadata(others, build.Metadata)
	setMetadata(slices.Concat(crds, others), spec.CommonMetadata{Labels: build.OriginLabels})
	return slices.Concat(crds, others, hooks), nil
}

// releaseValues merges valuesFrom and then values.
func releaseValues(release *spec.FluxRelease) (helm.Values, error) {
	inline, err := helm.ParseValues(helm.ValuesText{Name: "values", Data: []byte(release.Values)})
	if err != nil {
		return nil, err
	}
	merged := map[string]any{}
	for _, layer := range release.ValuesFrom {
		if layer.TargetPath == "" {
			values, err := helm.ParseValues(helm.ValuesText{Name: layer.Name, Data: []byte(layer.Text)})
			if err != nil {
				return nil, fmt.Errorf("valuesFrom: %w", err)
			}
			merged = mergeSharing(merged, values)
			continue
		}
		merged = mergeSharing(merged, inline)
		if err := setTarget(merged, layer); err != nil {
			// Helm's own words can quote the value.
			return nil, hint.With(fmt.Errorf("valuesFrom: %s cannot be set at %s", layer.Name, layer.TargetPath),
				"Flux reads both as Helm reads --set. Correct the path, or set literal if the value has a comma or a brace.")
		}
	}
	return mergeSharing(merged, inline), nil
}

// mergeSharing is Flux's merge, whose result shares the maps that only one side has. That decides who wins: a
// targetPath beats the inline values only where it writes into one of their own maps.
func mergeSharing(under, over map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, under)
	for key, value := range over {
		overMap, isMap := value.(map[string]any)
		if underMap, wasMap := merged[key].(map[string]any); isMap && wasMap {
			value = mergeSharing(underMap, overMap)
		}
		merged[key] = value
	}
	return merged
}

var literalEscapes = strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`)

func setTarget(values map[string]any, layer spec.ValuesLayer) error {
	isIn := func(quote string) bool {
		return strings.HasPrefix(layer.Text, quote) && strings.HasSuffix(layer.Text, quote)
	}
	switch {
	case layer.IsLiteral:
		return strvals.ParseIntoString(layer.TargetPath+"="+literalEscapes.Replace(layer.Text), values)
	case isIn(`"`) || isIn("'"):
		return strvals.ParseIntoString(layer.TargetPath+"="+strings.Trim(layer.Text, `"'`), values)
	}
	return strvals.ParseInto(layer.TargetPath+"="+layer.Text, values)
}
