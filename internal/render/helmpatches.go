package render

import (
	"context"
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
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
			text, err := r.settingFile(ctx, c, patch.Path)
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
	return kustomize.PatchChart(ctx, manifests, patches, r.env.Real)
}
