package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// checkTransition refuses the changes that a controller would carry out by deleting the workloads.
func checkTransition(priorID string, memory Memory, in Input, target Target) error {
	was, now := memory.Engine, in.Root.Engine
	switch {
	case priorID == "":
		return nil
	case was != now && (was == spec.Flux || now == spec.Flux):
		return hint.With(fmt.Errorf("the engine cannot change from %s to %s in place", was.Name(), now.Name()), "%s", stepsToMove(priorID, was))
	case was == now && now != spec.Direct && priorID != in.ID():
		return hint.With(fmt.Errorf("%s would take %s for another application than %s, and delete the workloads", now.Title(), in.ID(), priorID), "%s", stepsToMove(priorID, was))
	}
	if id, found := fromKustomizationToRelease(memory.Items, target.Items); found {
		return hint.With(fmt.Errorf("%s stays, and Flux would delete it with the Kustomization that a HelmRelease takes it from", id),
			"Remove the one and add the other in two applies, which makes the objects anew. To keep them, first give them the annotation kustomize.toolkit.fluxcd.io/prune: disabled.")
	}
	for _, move := range releaseMoves(memory.Items, target.Items) {
		if move.from.Object != move.Release.Object && !slices.ContainsFunc(target.Items, func(item record.Item) bool { return item.Release.Object == move.from.Object }) {
			return hint.With(fmt.Errorf("%s stays, and Flux would delete it when it uninstalls the HelmRelease %s", move.ID, move.from.Object),
				"Remove the one and add the other in two applies, which makes the objects anew. To keep them, first give them the annotation helm.sh/resource-policy: keep.")
		}
	}
	return nil
}

// stepsToMove says how to get the workloads of a resource to another one without deleting them.
func stepsToMove(id string, engine spec.Engine) string {
	namespace, _ := record.SplitID(id)
	letGo := map[spec.Engine]string{
		spec.ArgoCD: "Delete its Application or ApplicationSet without cascading (argocd app delete --cascade=false).",
		spec.Flux:   "Suspend its HelmReleases and Kustomizations, and then delete them, which leaves the workloads.",
	}[engine]
	steps := []string{"To keep the workloads:", "1. Replace the block by a removed block with lifecycle { destroy = false }, and apply."}
	if engine == spec.ArgoCD {
		steps[0] = `To keep the workloads, apply with engine = "direct" first, which any name and Argo CD can follow. Or:`
	}
	return strings.Join(append(steps,
		strings.TrimSpace(fmt.Sprintf("2. Delete the Secret %s in %s. %s", store.Name(id), namespace, letGo)),
		"3. Add the new block, with adopt = true, and apply.",
	), "\n")
}

// releaseMove is an object that stays, and leaves the Helm release that it was in.
type releaseMove struct {
	record.Item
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
			moves = append(moves, releaseMove{item, from})
		}
	}
	return moves
}

// fromKustomizationToRelease finds an object that goes that way. Helm leaves the labels by which a Kustomization prunes it.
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

// applicationMoves returns the objects that stay, as they were recorded, and that leave every application which has had them.
func applicationMoves(recorded []record.Item, target Target) (moves []prune.Decision) {
	paths := map[object.ID][]string{}
	for _, item := range target.Items {
		if item.IsDelegated() {
			paths[item.ID] = item.Paths
		}
	}
	for _, item := range recorded {
		now := paths[item.ID]
		if now == nil || !item.IsDelegated() || item.Release.Object != "" || slices.ContainsFunc(item.Paths, func(path string) bool { return slices.Contains(now, path) }) {
			continue
		}
		if decision := (prune.Situation{Applications: target.Applications}).DecideOne(item); decision.Action == prune.Delete {
			moves = append(moves, decision)
		}
	}
	return moves
}

// transitionWarnings say what a change does beyond what the objects show.
func transitionWarnings(priorID string, memory Memory, in Input, rendering *Rendering, target Target) (warnings []tree.Warning) {
	root := in.Root
	warn := func(summary, format string, args ...any) {
		warnings = append(warnings, tree.Warning{Path: root.Name(), Summary: summary, Detail: fmt.Sprintf(format, args...)})
	}
	for _, move := range releaseMoves(memory.Items, target.Items) {
		warn("Some objects will be deleted and made anew", "%s leaves the release %s of the chart %s, and Flux removes it from there.", move.ID, move.from.Name, move.from.Chart)
	}
	for _, move := range applicationMoves(memory.Items, target) {
		warn("Some objects may be deleted and made anew", "%s leaves the application %s. %s may delete it, with all that it holds, before the other application has taken it.",
			move.ID, move.Paths[0], move.AppliedBy.Title())
	}
	if priorID != "" && memory.Engine != root.Engine && len(rendering.secrecy.calls) > 0 {
		if root.Engine == spec.Direct {
			warn("Generated certificates may change", "The passwords that %s has generated stay. A certificate or a key that its chart does not look up is made anew.", memory.Engine.Title())
		} else {
			warn("Generated values will change", "From now on %s makes the values that charts generate, and makes them anew. Give passwords in sensitive_values first.", root.Engine.Title())
		}
	}
	if root.Engine == spec.Direct && root.Policy.Automates() {
		warn("A field has no effect", `sync_policy.automated needs a controller. Under engine = "direct" only an apply changes the cluster.`)
	}
	return warnings
}
