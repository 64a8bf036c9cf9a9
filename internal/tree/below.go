package tree

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// Below is a placed tree, and what it takes to render below its Flux objects.
type Below struct {
	*Tree
	// Live finds in the cluster what a reference does not find in the trees.
	Live flux.Live
	// MaskSecret gives Flux's objects a placeholder for a Secret's value.
	MaskSecret flux.Masker
}

// HasFluxNodes reports whether the tree's sources hold objects by which Flux applies others.
func (t *Tree) HasFluxNodes() bool {
	for _, obj := range t.Objects {
		if isFluxNode(obj) {
			return true
		}
	}
	return false
}

func isFluxNode(obj *Object) bool { return flux.IsNodeKind(obj.ID.GroupKind()) && !obj.IsHandedOver() }

// ExpandBelow renders what Flux applies for the objects of a tree. The result is a tree of its own, so that nothing
// that writes or deletes ever sees it. Its first node stands for the tree above, and has no objects.
// A node's fault is its Failure.
func ExpandBelow(ctx context.Context, below Below, env Environment) (*Draft, error) {
	root := below.Root
	root.ExpandsFlux = true
	if root.Set != nil {
		root.Application, root.Set = &spec.Application{Name: root.Name()}, nil
	}
	// Flux applies an Application like any other object.
	root.Nesting = Opaque
	e := newExpander(root, env)
	e.references.below = &below

	var given flux.Index
	for _, obj := range below.Objects {
		given.Add(obj.ID.Cluster, obj.ID.Namespace, obj.Manifest)
		e.facts.add(obj.ID.Cluster, obj.Manifest)
	}
	e.references.index.Update(given)
	return e.run(ctx)
}

// addNodesBelow gives the first node of ExpandBelow its children.
func (e *expander) addNodesBelow(n *draftNode) {
	for _, obj := range e.references.below.Objects {
		if isFluxNode(obj) {
			parent := &draftNode{Node: &Node{Path: obj.Claimants[0].Path, Cluster: obj.ID.Cluster}}
			e.addFluxChild(parent, obj.Manifest)
			n.children = append(n.children, parent.children...)
		}
	}
}
