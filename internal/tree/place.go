package tree

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
)

// Scopes knows the kinds that a tree uses and does not define.
type Scopes interface {
	IsNamespaced(ctx context.Context, cluster string, kind schema.GroupVersionKind) (bool, error)
}

// Place returns the draft as a tree. It leaves the draft as it is.
func (d *Draft) Place(ctx context.Context, scopes Scopes) (*Tree, error) {
	p := placer{scopes: scopes, definitions: d.Definitions(), tree: &Tree{}}
	for _, n := range d.nodes {
		p.tree.Applications = append(p.tree.Applications, n.Application)
		p.tree.Warnings = append(p.tree.Warnings, n.warnings...)
		p.tree.Skipped = append(p.tree.Skipped, n.skipped...)
		objects, err := p.objects(ctx, n)
		if err != nil {
			return nil, &Error{Path: n.Path, Err: err}
		}
		p.tree.Objects = append(p.tree.Objects, objects...)
	}
	slices.SortFunc(p.tree.Objects, func(a, b *Object) int { return a.ID.Compare(b.ID) })
	return p.tree, nil
}

type placer struct {
	scopes      Scopes
	definitions map[string][]object.Definition
	tree        *Tree
}

// objects places the objects of one application. Of two with one identity the last
// wins, as in Argo CD, where a later source overrides an earlier one this way.
func (p *placer) objects(ctx context.Context, n *node) ([]*Object, error) {
	var objects []*Object
	positions := map[object.ID]int{}
	for _, manifest := range n.manifests {
		namespaced, err := p.isNamespaced(ctx, n.Cluster, manifest.GroupVersionKind())
		if err != nil {
			return nil, fmt.Errorf("%s: %s %s: %w", manifest.Origin, manifest.GetKind(), manifest.GetName(), err)
		}
		manifest.Unstructured = manifest.DeepCopy()
		if !namespaced {
			manifest.SetNamespace("")
		} else if manifest.GetNamespace() == "" {
			manifest.SetNamespace(n.Spec.Destination.DefaultNamespace())
		}
		placed := &Object{Manifest: manifest, ID: object.IDOf(n.Cluster, manifest.Unstructured), Claimants: []*Application{n.Application}}
		position, repeated := positions[placed.ID]
		if !repeated {
			positions[placed.ID] = len(objects)
			objects = append(objects, placed)
			continue
		}
		p.tree.Warnings = append(p.tree.Warnings, Warning{
			Path: n.Path, Summary: "An object is defined twice",
			Detail: fmt.Sprintf("%s is in %s and in %s. The last one is applied.", placed.ID, objects[position].Origin, placed.Origin),
		})
		objects[position] = placed
	}
	return objects, nil
}

func (p *placer) isNamespaced(ctx context.Context, cluster string, kind schema.GroupVersionKind) (bool, error) {
	for _, definition := range p.definitions[cluster] {
		if definition.Serves(kind) {
			return definition.Namespaced, nil
		}
	}
	return p.scopes.IsNamespaced(ctx, cluster, kind)
}
