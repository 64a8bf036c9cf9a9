package tree

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// nodeKind is all that differs between the kinds of node.
type nodeKind interface {
	// expand fills in a node's objects and children.
	expand(ctx context.Context, e *expander, n *draftNode) error
	// role says what becomes of an object that the node's sources render.
	role(manifest object.Manifest) role
}

type role int

const (
	applied role = iota
	hook
	// unknownHook is a hook whose annotation names no phase.
	unknownHook
	dropped
)

func (n *draftNode) kind() nodeKind {
	switch {
	case n.fluxObject != nil:
		return fluxKind{hasHooks: n.Identity.GroupKind() == spec.HelmRelease.GroupKind()}
	case n.Set != nil:
		return setKind{}
	}
	return applicationKind{}
}

// applicationKind is Argo CD's Application, and an application in the configuration.
type applicationKind struct{}

func (applicationKind) expand(ctx context.Context, e *expander, n *draftNode) error {
	if e.references.below != nil {
		e.addNodesBelow(n)
		return nil
	}
	return e.render(ctx, n)
}

func (applicationKind) role(manifest object.Manifest) role {
	switch {
	case object.IsSkipped(manifest.Unstructured):
		return dropped
	case len(object.EventsOf(manifest.Unstructured)) > 0:
		return hook
	case object.HasArgoHook(manifest.Unstructured):
		return unknownHook
	case object.IsHook(manifest.Unstructured):
		return dropped
	}
	return applied
}

// setKind is Argo CD's ApplicationSet, and a set in the configuration.
type setKind struct{ applicationKind }

func (setKind) expand(ctx context.Context, e *expander, n *draftNode) error {
	return e.generate(ctx, n)
}

// fluxKind is any of Flux's objects that apply others. Argo CD's annotations mean nothing to them.
type fluxKind struct{ hasHooks bool }

func (fluxKind) expand(ctx context.Context, e *expander, n *draftNode) error {
	return e.renderFlux(ctx, n)
}

func (k fluxKind) role(manifest object.Manifest) role {
	if k.hasHooks && manifest.GetAnnotations()["helm.sh/hook"] != "" {
		if len(object.EventsOf(manifest.Unstructured)) == 0 {
			return dropped
		}
		return hook
	}
	return applied
}
