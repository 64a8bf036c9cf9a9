package tree

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func (n *draftNode) declare(manifest object.Manifest) {
	n.declarations = append(n.declarations, record.Declaration{Path: n.Path, ID: object.IDOf(n.Cluster, manifest.Unstructured), Manifest: manifest.Object})
}

// addChild adds a rendered or generated Application or set, and returns its node if it needs one.
func (e *expander) addChild(parent *draftNode, manifest object.Manifest) *draftNode {
	id := object.IDOf(parent.Cluster, manifest.Unstructured)
	templated := parent.parent == nil && parent.Set != nil && e.root.Templated
	if e.root.excludes(id.Name) {
		parent.excluded = append(parent.excluded, id)
		if e.root.Engine == spec.ArgoCD {
			// Argo CD makes and deletes it all the same, so the plan shows it.
			if shown, _ := (&draftNode{Node: &Node{Identity: id}}).read(manifest.Object, templated); shown != nil {
				manifest.Object = shown
			}
			parent.declare(manifest)
		}
		return nil
	}
	child := &draftNode{parent: parent, Node: &Node{
		Path: parent.Path + "/" + id.Name, Identity: e.identity(id), Origin: manifest.Origin,
		Markers: object.MarkersOf(manifest.Unstructured), Cluster: parent.Cluster,
		Cascades: slices.ContainsFunc(manifest.GetFinalizers(), spec.IsArgoCDFinalizer),
	}}
	child.Wave, _ = object.WaveOf(manifest.Unstructured)
	shown, err := child.read(manifest.Object, templated)
	if err != nil {
		child.err = fmt.Errorf("%s: %w", manifest.Origin, err)
	} else {
		manifest.Object = shown
		parent.declare(manifest)
		var isAncestor bool
		if isAncestor, child.err = e.isAncestor(child); isAncestor {
			return nil
		}
	}
	parent.children = append(parent.children, child)
	return child
}

// read parses the node's manifest, and returns it as it may be shown.
func (n *draftNode) read(manifest map[string]any, templated bool) (shown map[string]any, err error) {
	switch {
	case n.Identity.GroupKind() == spec.SetKind:
		set, err := spec.SetFromManifest(manifest)
		n.Set = &set
		return manifest, err
	case templated:
		n.Spec, manifest, err = spec.FromTemplate(manifest)
	default:
		n.Spec, err = spec.FromManifest(manifest)
	}
	if err != nil {
		return nil, err
	}
	return manifest, n.Spec.Validate()
}

// isAncestor reports whether a node only restates one above it, as a root that
// manages itself does. One that has an ancestor's identity and differs is a cycle.
func (e *expander) isAncestor(n *draftNode) (bool, error) {
	for ancestor := n.parent; ancestor != nil; ancestor = ancestor.parent {
		sameName := ancestor.Identity == n.Identity
		switch {
		case n.Set != nil && sameName:
			return true, nil
		case n.Set != nil || ancestor.Set != nil:
		// The configuration may pin its root to another branch, or add values, and still mean it.
		case e.samePaths(n.Spec, ancestor.Spec) && (sameName || sameInputs(n, ancestor)):
			return true, nil
		case sameName:
			return false, hint.With(errors.New(n.Origin.String()+": a cycle: it has the name of its ancestor "+ancestor.Path+", and other sources"),
				"Rename one of the two, or leave this one out with exclude_applications.")
		}
	}
	return false, nil
}

func (e *expander) samePaths(a, b spec.Application) bool {
	return slices.EqualFunc(a.Sources, b.Sources, func(a, b spec.Source) bool {
		return a.RepoURL != "" && e.env.SameRepository(a.RepoURL, b.RepoURL) && a.Chart == b.Chart && path.Clean(a.Path) == path.Clean(b.Path)
	})
}

// sameInputs compares the destinations, revisions and settings of a node and its ancestor.
func sameInputs(n, ancestor *draftNode) bool {
	inputs := func(application spec.Application) string {
		var plain spec.Application
		for _, source := range application.Sources {
			source.RepoURL, source.Path, source.TargetRevision = "", "", cmp.Or(source.TargetRevision, "HEAD")
			plain.Sources = append(plain.Sources, source)
		}
		plain.Destination.Namespace = application.Destination.DefaultNamespace()
		return plain.Digest()
	}
	destination, other := n.Spec.Destination, ancestor.Spec.Destination
	sameCluster := destination.IsHome() && n.parent.Cluster == ancestor.Cluster ||
		!destination.IsHome() && destination.Name == other.Name && destination.Server == other.Server
	return sameCluster && inputs(n.Spec) == inputs(ancestor.Spec)
}
