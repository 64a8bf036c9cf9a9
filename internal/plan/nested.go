package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// nestedView is a nested tree beside the state of its resource. The tree may be nil.
type nestedView struct {
	tree    *Nested
	prior   State
	display Display
	mask    object.Mask
	// nodes are those that are rendered, and before and now hold the entries by path.
	nodes       []*tree.Node
	before, now map[string]entries
}

func newNestedView(prior State, nested *Nested, display Display) nestedView {
	v := nestedView{tree: nested, prior: prior, display: display, before: byPath(prior.Rendered)}
	if nested == nil {
		return v
	}
	v.mask = prior.Memory.maskFor(nested.Tree)
	for _, node := range nested.Nodes[1:] {
		if node.Failure == nil {
			v.nodes = append(v.nodes, node)
		}
	}
	all := v.show(nil)
	v.now = byPath(all)
	maps.Copy(all, withoutNested(prior).Rendered)
	if err := checkStateSize(all, nested.Root); err != nil && len(v.nodes) > 0 {
		return newNestedView(prior, &Nested{Tree: failedTree(nested.Root, err)}, display)
	}
	return v
}

// show returns the entries of the tree, with the drift of some of its objects.
func (v nestedView) show(drift map[object.ID]record.Observed) entries {
	m := newRenderedMap(v.display, State{})
	m.mask = v.mask
	var objects []observedObject
	for _, obj := range v.tree.Objects {
		for _, node := range obj.Claimants {
			objects = append(objects, observedObject{obj.ID, node.Path, obj.Object, nil, drift[obj.ID]})
		}
	}
	// Only an ignore rule can fail.
	_ = m.addObjects(objects)
	for _, hook := range v.tree.Hooks {
		m.addHook(hook.ID, hook.Claimants[0].Path, hook.Object)
	}
	return m.entries
}

// remember returns what private state is to keep of a node. The digest outlasts a rename of the resource.
func (v nestedView) remember(node *tree.Node) record.Nested {
	texts := slices.Sorted(maps.Values(v.now[node.Path]))
	return record.Nested{
		Identity: node.Identity, APIVersion: node.Flux.APIVersion, Digest: object.Digest([]any{node.Cluster, texts}),
		Orphans: !node.Spec.Policy.Prune, Unhealed: v.prior.Memory.Nested[node.Path].Unhealed,
	}
}

func (v nestedView) isChanged(node *tree.Node) bool {
	return v.remember(node).Digest != v.prior.Memory.Nested[node.Path].Digest
}

// isUnseen reports a path at or below a node that cannot be rendered. What state has there stays as it is.
func (v nestedView) isUnseen(path string) bool {
	return v.tree != nil && slices.ContainsFunc(v.tree.Nodes, func(node *tree.Node) bool {
		return node.Failure != nil && record.IsWithin(path, node.Path)
	})
}

// NestedChange is the part of a proposal that Flux applies below the resource's objects.
type NestedChange struct {
	// Tree is nil if there is none.
	Tree *Nested
	// Steps hold the nodes that Flux has to reconcile. Each step needs those before it.
	Steps [][]*tree.Node
	// Memory is what private state has of the nested tree once that has happened.
	Memory map[string]record.Nested

	prior   State
	entries entries
	// hasChanges reports other work than the healing of drift.
	hasChanges bool
	warnings   []tree.Warning
}

// withoutNested returns a state with only the entries of the resource's own objects.
func withoutNested(state State) State {
	state.Rendered = maps.Clone(state.Rendered)
	maps.DeleteFunc(state.Rendered, func(key, _ string) bool {
		_, isNested := state.Memory.Nested[pathInKey(key)]
		return isNested
	})
	return state
}

// Own returns the state that the resource's own objects are proposed against.
func (c NestedChange) Own() State {
	own := withoutNested(c.prior)
	if c.hasChanges {
		// Like an unfinished apply, a nested change is work whether or not the resource heals drift.
		own.Status = Incomplete
	}
	return own
}

// AddTo returns the proposal for the resource's own objects with the nested tree.
func (c NestedChange) AddTo(proposal Proposal) Proposal {
	proposal.Warnings = append(proposal.Warnings, c.warnings...)
	if proposal.LeaveDrift {
		proposal.Rendered = c.prior.Rendered
		return proposal
	}
	proposal.Rendered = maps.Clone(proposal.Rendered)
	maps.Copy(proposal.Rendered, c.entries)
	proposal.Converge = proposal.Converge || len(c.Steps) > 0
	return proposal
}

// ProposeNested sets a nested tree, which may be nil, against the prior state.
func ProposeNested(prior State, nested *Nested, display Display) NestedChange {
	v := newNestedView(prior, nested, display)
	c := NestedChange{Memory: map[string]record.Nested{}, prior: prior, entries: entries{}}
	pending := map[*tree.Node]bool{}
	for _, node := range v.nodes {
		c.Memory[node.Path] = v.remember(node)
		own := withDigestsOf(v.now[node.Path], prior.Rendered)
		maps.Copy(c.entries, own)
		c.hasChanges = c.hasChanges || v.isChanged(node)
		pending[node] = v.isChanged(node) || !maps.Equal(own, v.before[node.Path])
	}
	for path, former := range prior.Memory.Nested {
		if _, stays := c.Memory[path]; !stays && v.isUnseen(path) {
			c.Memory[path] = former
			maps.Copy(c.entries, v.before[path])
		}
	}
	c.hasChanges = c.hasChanges || len(c.Memory) != len(prior.Memory.Nested)
	c.Tree = v.tree
	if c.Tree != nil {
		c.Steps = nestedSteps(c.Tree.Tree, pending)
		c.warnings = v.warnings(pending, c.entries)
		return c
	}
	for _, path := range slices.Sorted(maps.Keys(prior.Memory.Nested)) {
		detail := "What it applies is no longer shown. That deletes nothing."
		c.warnings = append(c.warnings, tree.Warning{Path: path, Code: warncode.ObjectsStay, Detail: detail})
	}
	return c
}

// warnings names what is not compared. It has the other warnings only of the nodes that the plan changes.
func (v nestedView) warnings(pending map[*tree.Node]bool, next entries) (warnings []tree.Warning) {
	if err := v.tree.Nodes[0].Failure; err != nil {
		detail := "What Flux applies below its objects is not compared: " + err.Error()
		return []tree.Warning{{Path: v.tree.Root.Name(), Code: warncode.NotCompared, Detail: detail}}
	}
	isPending := map[string]bool{}
	for node := range pending {
		isPending[node.Path] = pending[node]
	}
	for _, warning := range v.tree.Warnings {
		if warning.Code == warncode.NotCompared || isPending[warning.Path] {
			warnings = append(warnings, warning)
		}
	}
	return append(warnings, orphanWarnings(v.prior.Memory.Nested, func(path string) bool {
		isGone := func(key string) bool { return next[key] == "" }
		return slices.ContainsFunc(slices.Collect(maps.Keys(v.before[path])), isGone)
	})...)
}

// orphanWarnings names the nested Kustomizations that lose objects, and do not delete them.
func orphanWarnings(nested map[string]record.Nested, losesObjects func(path string) bool) (warnings []tree.Warning) {
	for _, path := range slices.Sorted(maps.Keys(nested)) {
		if nested[path].Orphans && losesObjects(path) {
			warnings = append(warnings, tree.Warning{Path: path, Code: warncode.ObjectsStay, Detail: fmt.Sprintf(
				"%s has prune: false, so the objects that leave it stay in the cluster.", nested[path].Identity)})
		}
	}
	return warnings
}
