package tree

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func (n *draftNode) declare(manifest object.Manifest) {
	id := object.IDOf(n.Cluster, manifest.Unstructured)
	n.declarations = append(n.declarations, record.Declaration{Path: n.Path, ID: id, Manifest: manifest.Object})
}

// addChild adds a rendered or generated Application or set, and returns its node if it needs one.
func (e *expander) addChild(parent *draftNode, manifest object.Manifest) *draftNode {
	id := object.IDOf(parent.Cluster, manifest.Unstructured)
	templated := parent.parent == nil && parent.Set != nil && e.root.Templated
	if e.root.excludes(id.Name) {
		parent.excluded = append(parent.excluded, id)
		if e.root.Engine.Nests() {
			// The controller makes and deletes an excluded child all the same, so the plan shows it.
			excluded := &draftNode{Node: &Node{Identity: id}}
			if shown, _ := excluded.read(manifest.Object, templated); shown != nil {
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
		// A review goes on, and shows what changes in the manifest.
		parent.declare(manifest)
	} else {
		manifest.Object = shown
		parent.declare(manifest)
		var restates bool
		restates, child.err = e.restatesAncestor(child)
		if restates {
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

// restatesAncestor reports whether a node only restates a node above it, as a root that
// manages itself does. A node that has an ancestor's identity and other sources is a cycle.
func (e *expander) restatesAncestor(n *draftNode) (bool, error) {
	for ancestor := n.parent; ancestor != nil; ancestor = ancestor.parent {
		sameName := ancestor.Identity == n.Identity
		switch {
		case n.Set != nil && sameName:
			return true, nil
		case n.Set != nil || ancestor.Set != nil:
			// A set and an application never restate each other.
		case e.samePaths(n.Spec, ancestor.Spec) && (sameName || sameInputs(n, ancestor)):
			// With the same name the paths suffice: the configuration may pin its root to another branch, or add values.
			return true, nil
		case sameName:
			err := fmt.Errorf("%s: a cycle: it has the name of its ancestor %s, and other sources", n.Origin, ancestor.Path)
			return false, hint.With(err, "Rename one of the two, or leave this one out with exclude_applications.")
		}
	}
	return false, nil
}

func (e *expander) samePaths(a, b spec.Application) bool {
	return slices.EqualFunc(a.Sources, b.Sources, func(a, b spec.Source) bool {
		sameRepository := a.RepoURL != "" && e.env.SameRepository(a.RepoURL, b.RepoURL)
		return sameRepository && a.Chart == b.Chart && path.Clean(a.Path) == path.Clean(b.Path)
	})
}

// sameInputs compares the destinations, revisions and settings of a node and its ancestor.
func sameInputs(n, ancestor *draftNode) bool {
	inputs := func(application spec.Application) string {
		var plain spec.Application
		for _, source := range application.Sources {
			// samePaths has compared these two, in their canonical forms.
			source.RepoURL, source.Path = "", ""
			source.TargetRevision = cmp.Or(source.TargetRevision, "HEAD")
			plain.Sources = append(plain.Sources, source)
		}
		plain.Destination.Namespace = application.Destination.DefaultNamespace()
		return plain.Digest()
	}
	destination, other := n.Spec.Destination, ancestor.Spec.Destination
	sameCluster := destination.Name == other.Name && destination.Server == other.Server
	if destination.IsHome() {
		sameCluster = n.parent.Cluster == ancestor.Cluster
	}
	return sameCluster && inputs(n.Spec) == inputs(ancestor.Spec)
}
