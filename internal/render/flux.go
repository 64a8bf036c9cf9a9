package render

import (
	"context"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/artifact"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/kustomize"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/substitute"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// flux renders what one of Flux's objects applies. source is the application's only one.
func (r renderer) flux(ctx context.Context, source spec.Source) (result Result, err error) {
	resolved := Resolved{Source: source}
	switch build := r.app.Flux; {
	case build.Release != nil:
		result, err = templated(r.fluxRelease(ctx, build, &resolved))
	case build.Kustomize != nil:
		result, err = r.fluxKustomization(ctx, build, &resolved)
	default:
		result.Manifests, err = r.operatorObjects(ctx, build)
	}
	resolved.Manifests = result.Manifests
	result.Sources = []Resolved{resolved}
	return result, err
}

// fluxKustomization builds a Kustomization as kustomize-controller does.
func (r renderer) fluxKustomization(ctx context.Context, build *spec.FluxBuild, resolved *Resolved) (Result, error) {
	made, err := r.artifact(ctx, build.Artifact)
	if err != nil {
		return Result{}, err
	}
	resolved.Tool = Kustomize
	resolved.Revision = made.revision
	files, dir := r.filesOf(made), artifact.Clean(build.Kustomize.Path)
	if err := files.RequireDirectory(dir); err != nil {
		return Result{}, hint.With(made.explain(err), "Set spec.path to a directory that the source has.")
	}
	options := kustomize.Options{Flux: build.Kustomize, IsForFlux: true, SOPS: r.sops, Remotes: remotes{r}, Host: r.host}
	output, err := kustomize.Build(ctx, files, dir, options)
	if err != nil {
		return Result{}, made.explain(err)
	}
	result := resultOf(output)
	if encrypted := r.sops.Files(); len(encrypted) > 0 && !build.Kustomize.Decrypts {
		result.Warnings = append(result.Warnings, warncode.FluxWillFail.Label(
			encrypted[0].Name+" is encrypted with SOPS, and the Kustomization lacks decryption.provider: sops."))
	}
	if variables := build.Kustomize.Variables; variables != nil {
		var doubts substitute.Doubts
		if result.Manifests, doubts, err = substitute.Manifests(result.Manifests, *variables); err != nil {
			return Result{}, err
		}
		if len(doubts.Unknown) > 0 {
			origins := slices.Concat(variables.Made, variables.Unread)
			result.Gaps = append(result.Gaps, unknownVariables(doubts.Unknown, origins))
		}
		if len(doubts.Assumed) > 0 {
			result.Gaps = append(result.Gaps, assumedVariables(doubts.Assumed, variables.Overriding))
		}
	}
	result.Manifests = slices.DeleteFunc(result.Manifests, isNotApplied)
	setMetadata(result.Manifests, spec.CommonMetadata{Labels: build.OriginLabels})
	setMetadata(result.Manifests, build.Metadata)
	return result, nil
}

func unknownVariables(names, origins []string) gap.Gap {
	reason := "The value cannot be known, and shows as " + object.NotKnown
	if len(origins) > 0 {
		reason += ". It may come from " + strings.Join(origins, ", or from ")
	}
	return gap.Gap{Part: asReferences(names), Reason: reason}
}

func assumedVariables(names, origins []string) gap.Gap {
	return gap.Gap{
		Part: asReferences(names),
		Reason: "The default or the earlier value is shown, and another may come from " +
			strings.Join(origins, ", or from "),
		Remedy: "To settle a value, set it in substitute or in a later entry of substituteFrom.",
	}
}

// asReferences lists variables as a manifest refers to them.
func asReferences(names []string) string { return "${" + strings.Join(names, "}, ${") + "}" }

// isNotApplied reports what kustomize-controller passes over.
func isNotApplied(manifest object.Manifest) bool {
	isMarked := func(marker, value string) bool {
		return slices.ContainsFunc([]string{"labels", "annotations"}, func(field string) bool {
			stated := object.String(manifest.Object, "metadata", field, spec.Kustomization.Group+"/"+marker)
			return strings.EqualFold(stated, value)
		})
	}
	isKustomizeFile := object.KindOf(manifest.Unstructured).Group == "kustomize.config.k8s.io"
	return isKustomizeFile || isMarked("reconcile", "disabled") || isMarked("ssa", "Ignore")
}

func (r renderer) operatorObjects(ctx context.Context, build *spec.FluxBuild) ([]object.Manifest, error) {
	manifests := slices.Clone(build.Objects)
	for i, manifest := range manifests {
		manifests[i].Unstructured = manifest.DeepCopy()
	}
	patches := spec.PostRenderer{Patches: build.Patches}
	manifests, err := kustomize.PostRender(ctx, "kustomize", manifests, patches, r.env.Real)
	setMetadata(manifests, build.Metadata)
	setMetadata(manifests, spec.CommonMetadata{Labels: build.OriginLabels})
	return manifests, err
}

// setMetadata leaves malformed metadata as it is, for the checks that follow a render.
func setMetadata(manifests []object.Manifest, common spec.CommonMetadata) {
	set := func(metadata map[string]any, field string, pairs map[string]string) {
		if metadata != nil && metadata[field] == nil && len(pairs) > 0 {
			metadata[field] = map[string]any{}
		}
		if own := object.Map(metadata, field); own != nil {
			for key, value := range pairs {
				own[key] = value
			}
		}
	}
	for _, manifest := range manifests {
		set(object.Map(manifest.Object, "metadata"), "labels", common.Labels)
		set(object.Map(manifest.Object, "metadata"), "annotations", common.Annotations)
	}
}
