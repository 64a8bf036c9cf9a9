package render

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/kustomize"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// withPatches applies helm.patches to a chart's output.
func (r renderer) withPatches(
	ctx context.Context, c checkout, manifests []object.Manifest, written []spec.KustomizePatch,
) ([]object.Manifest, error) {
	if len(written) == 0 {
		return manifests, nil
	}
	patches := make([]spec.KustomizePatch, len(written))
	for i, patch := range written {
		if (patch.Path == "") == (patch.Patch == "") {
			return nil, hint.With(fmt.Errorf("helm.patches[%d] needs one of patch and path", i), "Set exactly one of them.")
		}
		if patch.Path != "" {
			_, text, err := r.settingFile(ctx, c, patch.Path)
			if err == nil {
				text, err = object.ReadText(patch.Path, text)
			}
			if err != nil {
				return nil, hint.With(fmt.Errorf("helm.patches[%d]: %w", i, err),
					"Correct its path, which is found as that of a value file is.")
			}
			patch.Path = ""
			patch.Patch = string(text)
		}
		patches[i] = patch
	}
	patched, err := kustomize.PatchChart(ctx, manifests, patches, r.env.Real)
	if err == nil && r.env.Trace != nil {
		if cause := checkPatchedUnknown(manifests, patched, patches); cause != nil {
			return nil, r.env.Trace.Doubt("helm.patches", cause)
		}
	}
	return patched, err
}

// checkPatchedUnknown returns an error if patches may choose their targets by an unknown value, or have moved one.
func checkPatchedUnknown(manifests, patched []object.Manifest, patches []spec.KustomizePatch) error {
	hasUnknownMetadata := func(manifest object.Manifest) bool { return unknown.InValue(manifest.Object["metadata"]) }
	hasSelector := func(patch spec.KustomizePatch) bool {
		return patch.Target != nil && patch.Target.LabelSelector+patch.Target.AnnotationSelector != ""
	}
	if slices.ContainsFunc(manifests, hasUnknownMetadata) && slices.ContainsFunc(patches, hasSelector) {
		return errors.New("may be matched by a selector")
	}
	for _, manifest := range patched {
		if unknown.InValue(manifest.Object) {
			if err := unknown.CheckContained(manifest.Object); err != nil {
				return err
			}
		}
	}
	return nil
}
