package plan

import (
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// checkFluxMoves refuses the moves of an object between Kustomizations and HelmReleases in which Flux would delete it
// after its new owner has applied it. Under another engine there are none.
func checkFluxMoves(recorded, wanted []record.Item) error {
	const next = "Remove the one and add the other in two applies, which re-creates the objects. " +
		"To keep them, first give them the annotation %s."
	if id, found := fromKustomizationToRelease(recorded, wanted); found {
		return hint.With(
			fmt.Errorf("%s stays, and Flux would delete it with the Kustomization that a HelmRelease takes it from", id),
			next, "kustomize.toolkit.fluxcd.io/prune: disabled")
	}
	for _, move := range releaseMoves(recorded, wanted) {
		formerStays := slices.ContainsFunc(wanted, func(item record.Item) bool {
			return item.Release.Object == move.from.Object
		})
		if !formerStays {
			return hint.With(
				fmt.Errorf("%s stays, and Flux would delete it when it uninstalls the HelmRelease %s",
					move.id, move.from.Object),
				next, "helm.sh/resource-policy: keep")
		}
	}
	return nil
}

// fromKustomizationToRelease finds an object that goes from a Kustomization to a HelmRelease. Helm leaves on it the
// labels by which the Kustomization prunes it.
func fromKustomizationToRelease(recorded, wanted []record.Item) (object.ID, bool) {
	prunable := map[object.ID]bool{}
	for _, item := range recorded {
		prunable[item.ID] = item.AppliedBy == spec.Flux && item.Release.Object == "" && !item.Markers.FluxKeep
	}
	for _, item := range wanted {
		if prunable[item.ID] && item.Release.Object != "" {
			return item.ID, true
		}
	}
	return object.ID{}, false
}

// releaseMove is an object that stays, and leaves the Helm release that it was in.
type releaseMove struct {
	id   object.ID
	from record.Release
}

func releaseMoves(recorded, wanted []record.Item) (moves []releaseMove) {
	before := map[object.ID]record.Release{}
	for _, item := range recorded {
		if !prune.IsKeptByHelm(item) {
			before[item.ID] = item.Release
		}
	}
	for _, item := range wanted {
		if from := before[item.ID]; from.Object != "" && from != item.Release {
			moves = append(moves, releaseMove{id: item.ID, from: from})
		}
	}
	return moves
}

func releaseMoveWarnings(root string, recorded, wanted []record.Item) (warnings []tree.Warning) {
	for _, move := range releaseMoves(recorded, wanted) {
		warnings = append(warnings, tree.Warning{
			Path: root, Code: warncode.Recreate,
			Detail: fmt.Sprintf("%s leaves the release %s of the chart %s, and Flux removes it from there.",
				move.id, move.from.Name, move.from.Chart),
		})
	}
	return warnings
}
