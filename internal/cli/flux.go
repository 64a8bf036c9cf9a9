package cli

import (
	"context"
	"path"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// fluxRoots returns a root for each cluster that Flux starts at or below a path. others are the roots of
// other kinds that the path has.
func (p *place) fluxRoots(ctx context.Context, name string, others []*root) (roots []*root, _ error) {
	found, err := flux.FindRoots(ctx, p.files, name, p.skips)
	hasOthers := slices.ContainsFunc(others, func(r *root) bool { return r.directory == nil })
	for _, start := range found {
		if start.IsLastResort && hasOthers {
			continue
		}
		start.RepoURL = p.fluxURL
		roots = append(roots, &root{Root: tree.FluxRoot(start), manifest: start.Kustomization, foundIn: p})
	}
	return roots, err
}

// fluxParentIn returns the path of the node of another tree that renders the objects of a guessed Flux root, or "".
func (r *root) fluxParentIn(other *root) string {
	if other.Flux != nil && r.Flux.PartOf == other.Flux {
		return other.Name()
	}
	if !r.Flux.IsGuessed || other.Flux != nil {
		return ""
	}
	for _, node := range other.rendering.Nodes {
		if node.Flux != nil && path.Dir(node.Origin.File) == r.Flux.Path() {
			return path.Dir(node.Path)
		}
	}
	return ""
}

// outsideItsFluxTree returns a declared root's Kustomization and sources, unless its tree renders them.
func (r *root) outsideItsFluxTree() []object.Manifest {
	if r.Flux.IsGuessed {
		return nil
	}
	return slices.DeleteFunc(append(slices.Clone(r.Flux.Sources), r.manifest), func(manifest object.Manifest) bool {
		id := object.IDOf(r.cluster(), manifest.Unstructured)
		return slices.ContainsFunc(r.rendering.Objects, func(obj *tree.Object) bool { return obj.ID == id })
	})
}

// isOfFlux reports whether Flux applies the node's objects, or those of the root above it.
func (m member) isOfFlux() bool { return m.Flux != nil || m.root.Flux != nil }

// newSecretTag is as long as any other tag. It is not hexadecimal, so object.Derive keeps it before its own tag.
const newSecretTag = "newvalue"

var newSecretMask = object.WithTag(object.Sensitive, newSecretTag)

// secretMasks tell the target's Flux objects which values of Secrets the base has not had. Those objects get masks
// for such values, and would else look the same on both sides.
type secretMasks struct {
	// uses are those of the base, and byContent has the first of them that gives each content.
	uses, byContent sync.Map
	baseDone        chan struct{}
}

func (m *secretMasks) ofBase(use flux.SecretUse) string {
	m.uses.Store(use, true)
	m.byContent.LoadOrStore(use.Content(), use)
	return use.Mask("")
}

func (m *secretMasks) ofTarget(use flux.SecretUse) string {
	<-m.baseDone
	if _, isOld := m.uses.Load(use); isOld {
		return use.Mask("")
	}
	// The value may have moved to another Secret.
	stored, _ := m.byContent.Load(use.Content())
	if former, hasMoved := stored.(flux.SecretUse); hasMoved {
		return former.Mask("")
	}
	return use.Mask(newSecretTag)
}
