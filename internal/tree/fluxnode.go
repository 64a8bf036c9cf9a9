package tree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/artifact"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// FluxRoot returns the root of the tree that Flux applies to one cluster.
func FluxRoot(start *flux.Root) Root {
	from := spec.Source{RepoURL: start.RepoURL, TargetRevision: start.Revision, Path: start.Path()}
	application := &spec.Application{Name: start.Name, Sources: []spec.Source{from}}
	return Root{Application: application, Flux: start, ExpandsFlux: true}.ForEngine()
}

// fluxRootNode returns the node at which Flux starts in a cluster. parent may be nil.
func (e *expander) fluxRootNode(parent *draftNode, start *flux.Root) *draftNode {
	manifest := start.Current(&e.references.index)
	n := &draftNode{parent: parent, fluxObject: &manifest, fluxRoot: start, Node: &Node{
		Path: start.Name, Identity: object.IDOf(start.Name, manifest.Unstructured), Origin: manifest.Origin,
		Cluster: start.Name,
	}}
	if parent != nil {
		n.Path = parent.Path + "/" + start.Name
	}
	n.leaveOut(start.Gaps...)
	if start.Instance.Unstructured != nil {
		n.warn(warncode.FluxWillFail, flux.Misspellings(start.Instance)...)
	}
	for _, id := range start.Assumed {
		n.warn(warncode.FluxDependency, fmt.Sprintf("No file declares the %s %s/%s, so it is taken for this repository. "+
			"If the cluster has no source of that name, correct the sourceRef in %s.",
			id.Kind, id.Namespace, id.Name, start.Path()))
	}
	return n
}

// addFluxRoots gives an application that renders nothing the Flux roots below its path, and reports whether it has any.
func (e *expander) addFluxRoots(ctx context.Context, n *draftNode) (bool, error) {
	if !e.root.ExpandsFlux || e.root.Review != nil || n.parent != nil {
		return false, nil
	}
	from, isPlain := repositoryOf(n.Spec)
	if !isPlain {
		return false, nil
	}
	if e.references.roots == nil {
		snapshot, err := e.env.Fetch(ctx, from.RepoURL, from.TargetRevision)
		if err != nil {
			return false, err
		}
		skipsNothing := func(string) bool { return false }
		if e.references.roots, err = flux.FindRoots(ctx, snapshot.FS, artifact.Clean(from.Path), skipsNothing); err != nil {
			return false, err
		}
	}
	for _, start := range e.references.roots {
		start.RepoURL, start.Revision = from.RepoURL, cmp.Or(from.TargetRevision, "HEAD")
		if start.PartOf == nil && !e.root.excludes(start.Name) {
			n.children = append(n.children, e.fluxRootNode(n, start))
		}
	}
	return len(e.references.roots) > 0, nil
}

// repositoryOf returns an application's only source, if that is a git repository or a directory.
func repositoryOf(application spec.Application) (spec.Source, bool) {
	if len(application.Sources) != 1 {
		return spec.Source{}, false
	}
	from := application.Sources[0]
	return from, from.RepoURL != "" && from.Chart == "" && !from.IsOCI()
}

// addFluxChild adds the node of one of Flux's objects. The object itself stays among its parent's.
func (e *expander) addFluxChild(parent *draftNode, manifest object.Manifest) {
	manifest.Unstructured = manifest.DeepCopy()
	manifest.SetNamespace(cmp.Or(manifest.GetNamespace(), parent.Spec.Destination.DefaultNamespace()))
	id := object.IDOf(parent.Cluster, manifest.Unstructured)
	if e.root.excludes(id.Name) || e.root.excludes(flux.PathName(id)) {
		parent.unexpanded = append(parent.unexpanded, id)
		return
	}
	child := &draftNode{parent: parent, fluxObject: &manifest, fluxRoot: parent.fluxRoot, Node: &Node{
		Path: parent.Path + "/" + flux.PathName(id), Identity: id, Origin: manifest.Origin, Cluster: parent.Cluster,
	}}
	if from, isPlain := repositoryOf(parent.Spec); child.fluxRoot == nil && isPlain && e.env.IsOffline() {
		child.fluxRoot = flux.BootstrappedFrom(from)
	}
	for ancestor := parent; ancestor != nil; ancestor = ancestor.parent {
		if ancestor.Identity != id {
			continue
		}
		if flux.Restates(manifest, *ancestor.fluxObject) {
			return
		}
		child.err = hint.With(child.aboutFluxObject(fmt.Errorf("a cycle: it replaces its ancestor %s", ancestor.Path)),
			"Rename one of the two, or give both the same path.")
	}
	parent.children = append(parent.children, child)
}

// renderFlux fills in the objects and the children of one of Flux's objects.
func (e *expander) renderFlux(ctx context.Context, n *draftNode) error {
	scope := flux.Scope{
		Cluster: n.Identity.Cluster, Index: &e.references.index, Root: n.fluxRoot, IsSettled: e.references.isSettled,
	}
	if e.root.Review != nil {
		scope.Mask = e.root.Review.MaskSecret
	}
	if below := e.references.below; below != nil {
		scope.Live, scope.Mask = below.Live, below.MaskSecret
	}
	resolved, err := flux.Resolve(ctx, *n.fluxObject, scope)
	n.Flux = &resolved
	n.Spec = resolved.Application
	if err != nil {
		return n.aboutFluxObject(err)
	}
	if resolved.KubeConfig != "" {
		n.Cluster = strings.TrimSuffix(resolved.KubeConfig+"."+n.Cluster, ".")
	}
	capabilities, err := e.env.Capabilities(ctx, n.Cluster)
	if err != nil {
		return err
	}
	capabilities = e.facts.extend(n.Cluster, capabilities)
	output, err := e.renderSources(ctx, n, capabilities)
	if err != nil {
		return n.aboutFluxObject(err)
	}
	n.Sources = output.Sources
	n.hooks = output.hooks
	n.usedCapabilities = output.UsedCapabilities
	n.warn(warncode.Rendering, output.Warnings...)
	n.warn(warncode.RepeatedKey, output.repeats...)
	n.leaveOut(slices.Concat(resolved.Gaps, output.Gaps)...)
	if resolved.IsSuspended {
		n.warn(warncode.FluxSuspended, n.fluxName()+" is suspended, so Flux applies none of this until it is resumed.")
	}
	e.classify(n, output.Manifests, capabilities)
	return nil
}

// aboutFluxObject puts the node's object and its file before an error.
func (n *draftNode) aboutFluxObject(err error) error {
	return fmt.Errorf("%s: %w", n.fluxName(), err)
}

func (n *draftNode) fluxName() string {
	return fmt.Sprintf("%s: %s %s/%s", n.Origin, n.Identity.Kind, n.Identity.Namespace, n.Identity.Name)
}

// isUnderFlux reports whether the node is one of Flux's objects, or below one.
func (n *draftNode) isUnderFlux() bool {
	return n != nil && (n.fluxObject != nil || n.parent.isUnderFlux())
}

// defaultNamespace is for the node's objects that name none. A Kustomization gives them none: such an object is of a
// kind without namespaces, or Flux refuses it.
func (n *draftNode) defaultNamespace() string {
	if n.fluxObject != nil && n.Spec.Destination.Namespace == "" {
		return ""
	}
	return n.Spec.Destination.DefaultNamespace()
}

// checkNamespace warns of an object that is known to need a namespace, and has none.
func (n *draftNode) checkNamespace(manifest object.Manifest) []Warning {
	group := manifest.GroupVersionKind().Group
	if manifest.GetNamespace() != "" || !object.IsBuiltIn(group) && !strings.HasSuffix(group, ".fluxcd.io") {
		return nil
	}
	return []Warning{{Path: n.Path, Code: warncode.FluxWillFail, Detail: fmt.Sprintf(
		"%s: %s %s has no namespace. Give it one, or set the Kustomization's targetNamespace.",
		manifest.Origin, manifest.GetKind(), manifest.GetName())}}
}
