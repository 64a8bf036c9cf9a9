package tree

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// maxFluxPasses limits how often a tree is expanded for the sake of references. A chain of them takes a pass for each.
const maxFluxPasses = 24

// references is what earlier passes have found for Flux's objects to refer to. Any node may bring what another needs.
type references struct {
	index flux.Index
	// isSettled reports that a pass has brought nothing new, so that what is still missing will stay so.
	isSettled bool
	// roots are those below the root application, once they have been looked for.
	roots []*flux.Root
	// below is set if the tree is what Flux applies below another.
	below *Below
}

// learn adds what a draft renders, and reports whether another pass may give something else.
func (r *references) learn(draft *Draft) (isOpen bool) {
	if !slices.ContainsFunc(draft.nodes, (*draftNode).isUnderFlux) {
		return false
	}
	var found flux.Index
	for _, n := range draft.nodes {
		for _, manifest := range n.manifests {
			found.Add(n.Cluster, n.Spec.Destination.DefaultNamespace(), manifest)
		}
	}
	if r.index.Update(found) {
		return true
	}
	isWaiting := func(n *draftNode) bool { return errors.Is(n.err, flux.ErrWaiting) }
	isOpen = slices.ContainsFunc(draft.nodes, isWaiting)
	r.isSettled = r.isSettled || isOpen
	return isOpen
}

// failUnsettled is for a tree whose references are still open after the last pass.
func (d *Draft) failUnsettled() {
	first := d.nodes[slices.IndexFunc(d.nodes, (*draftNode).isUnderFlux)]
	cause := fmt.Errorf("a cycle: what the tree's objects refer to still changes after %d passes", maxFluxPasses)
	first.leaveOut(gap.Of("references", hint.With(first.aboutFluxObject(cause),
		"Look for a ConfigMap or a Secret whose value is made from itself, through substituteFrom.")))
}

// checkFlux judges what only the whole tree can tell.
func (d *Draft) checkFlux() {
	nodes := map[object.ID]*draftNode{}
	isKnown := map[object.ID]bool{}
	mayLackObjects := false
	for _, n := range d.nodes {
		nodes[n.Identity] = n
		isKnown[n.Identity] = true
		for _, id := range n.unexpanded {
			isKnown[id] = true
		}
		// A chart seldom brings what Flux's objects refer to.
		isUnseen := gap.IsUnavailable(n.err) && n.Identity.GroupKind() != spec.HelmRelease.GroupKind()
		mayLackObjects = mayLackObjects || isUnseen || len(n.unexpanded) > 0
	}
	for _, n := range d.nodes {
		if n.Flux == nil {
			continue
		}
		if errors.Is(n.err, flux.ErrNotInTree) && (mayLackObjects || !n.fluxRoot.IsWhole()) {
			n.err = gap.Unavailable(n.err)
		}
		for _, id := range n.Flux.DependsOn {
			// Below a resource, a dependency may be any other object of the cluster.
			if !isKnown[id] && !d.root.ShowsNested {
				n.warn(warncode.FluxDependency, fmt.Sprintf(
					"%s depends on the %s %s/%s, which is not in the tree. Flux applies nothing of it until that is ready.",
					n.fluxName(), id.Kind, id.Namespace, id.Name))
			}
		}
		if cycle := dependencyPath(nodes, n, n.Identity, map[object.ID]bool{}); cycle != nil {
			n.warn(warncode.FluxDependency, fmt.Sprintf("%s is in a cycle of dependsOn, and so is never applied: %s, %s.",
				n.fluxName(), n.Identity.Name, strings.Join(cycle, ", ")))
		}
	}
}

// dependencyPath returns the names through which a node depends on target, or nil.
func dependencyPath(
	nodes map[object.ID]*draftNode, from *draftNode, target object.ID, seen map[object.ID]bool,
) []string {
	if from == nil || from.Flux == nil || seen[from.Identity] {
		return nil
	}
	seen[from.Identity] = true
	for _, id := range from.Flux.DependsOn {
		if id == target {
			return []string{id.Name}
		}
		if rest := dependencyPath(nodes, nodes[id], target, seen); rest != nil {
			return append([]string{id.Name}, rest...)
		}
	}
	return nil
}
