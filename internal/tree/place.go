package tree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// Scopes knows the kinds that a tree uses and does not define.
type Scopes interface {
	IsNamespaced(ctx context.Context, cluster string, kind schema.GroupVersionKind) (bool, error)
}

// ErrUnknownKind starts the error of Scopes for a kind that nothing is known to bring.
var ErrUnknownKind = errors.New("the cluster has no kind")

// Place returns the draft as a tree. It leaves the draft as it is. Its error joins
// one *Error for each node that has a fault.
func (d *Draft) Place(ctx context.Context, scopes Scopes) (*Tree, error) {
	t := &Tree{Root: d.root}
	p := placer{
		scopes:      scopes,
		definitions: d.Definitions(),
		tree:        t,
		first:       map[object.ID]*Object{},
		unknown:     map[string]error{},
	}
	var errs []error
	for _, n := range d.nodes {
		t.Nodes = append(t.Nodes, n.Node)
		t.Declarations = append(t.Declarations, n.declarations...)
		t.Excluded = append(t.Excluded, n.excluded...)
		t.Warnings = append(t.Warnings, n.warnings...)
		t.Warnings = append(t.Warnings, n.idleWarnings(d.root.Engine)...)
		t.Gaps = append(t.Gaps, n.gaps...)
		t.Skipped = append(t.Skipped, n.skipped...)
		t.UsedCapabilities = t.UsedCapabilities || n.usedCapabilities
		objects, err := p.objects(ctx, n, n.manifests)
		if err == nil {
			var hooks []*Object
			hooks, err = p.objects(ctx, n, n.hooks)
			t.Hooks = append(t.Hooks, hooks...)
		}
		if err != nil {
			errs = append(errs, &Error{Path: n.Path, Err: err})
		}
		for _, obj := range objects {
			p.add(obj)
		}
	}
	t.Conflicts = append(nodeConflicts(t.Nodes), t.Conflicts...)
	slices.SortStableFunc(t.Objects, func(a, b *Object) int { return a.ID.Compare(b.ID) })
	return t, errors.Join(errs...)
}

type placer struct {
	scopes      Scopes
	definitions map[string][]object.Definition
	tree        *Tree
	first       map[object.ID]*Object
	// unknown holds the kinds that were not found, since looking for one takes time.
	unknown map[string]error
}

// add shares an object that another application has rendered in the same form.
// Both sides of a conflict stay in the tree.
func (p *placer) add(obj *Object) {
	first := p.first[obj.ID]
	switch {
	case first == nil:
		p.first[obj.ID] = obj
	case isSameObject(first, obj) && !obj.Claim().IsNode():
		first.Claimants = append(first.Claimants, obj.Claimants...)
		return
	default:
		p.tree.Conflicts = append(p.tree.Conflicts, Conflict{first.Claim(), obj.Claim()})
	}
	p.tree.Objects = append(p.tree.Objects, obj)
}

func isSameObject(a, b *Object) bool {
	if a.Claimants[0].Flux == nil && b.Claimants[0].Flux == nil {
		return object.Canonical(a.Object) == object.Canonical(b.Object)
	}
	return object.Canonical(flux.WithoutOriginLabels(a.Manifest)) == object.Canonical(flux.WithoutOriginLabels(b.Manifest))
}

// objects places the objects of one application. Of two objects with one identity the last
// wins, as in Argo CD, where a later source overrides an earlier one this way.
func (p *placer) objects(ctx context.Context, n *draftNode, manifests []object.Manifest) ([]*Object, error) {
	var objects []*Object
	positions := map[object.ID]int{}
	for _, manifest := range manifests {
		namespaced, err := p.isNamespaced(ctx, n.Cluster, manifest.GroupVersionKind())
		if errors.Is(err, ErrUnknownKind) && n.allowsUnknownKind(manifest) {
			// Such a kind comes with an earlier wave, as from an operator. Argo CD too takes it for namespaced.
			namespaced, err = true, nil
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %s %s: %w", manifest.Origin, manifest.GetKind(), manifest.GetName(), err)
		}
		manifest.Unstructured = manifest.DeepCopy()
		if !namespaced {
			manifest.SetNamespace("")
		} else if manifest.GetNamespace() == "" {
			manifest.SetNamespace(n.defaultNamespace())
			p.tree.Warnings = append(p.tree.Warnings, n.checkNamespace(manifest)...)
		}
		id := object.IDOf(n.Cluster, manifest.Unstructured)
		id.Name = cmp.Or(id.Name, manifest.GetGenerateName())
		placed := &Object{Manifest: manifest, ID: id, Claimants: []*Node{n.Node}}
		position, repeated := positions[placed.ID]
		// Charts use one name for the hooks of several events.
		if !repeated || object.IsHook(manifest.Unstructured) {
			positions[placed.ID] = len(objects)
			objects = append(objects, placed)
			continue
		}
		p.tree.Warnings = append(p.tree.Warnings, Warning{
			Path: n.Path,
			Code: warncode.RepeatedObject,
			Detail: fmt.Sprintf("%s is in %s and in %s. The last one is applied.",
				placed.ID, objects[position].Origin, placed.Origin),
		})
		objects[position] = placed
	}
	return objects, nil
}

func (n *draftNode) allowsUnknownKind(manifest object.Manifest) bool {
	own := object.MarkersOf(manifest.Unstructured).SyncOptions
	return spec.Option("SkipDryRunOnMissingResource", own, n.Spec.Policy.SyncOptions) == "true"
}

func (p *placer) isNamespaced(ctx context.Context, cluster string, kind schema.GroupVersionKind) (bool, error) {
	for _, definition := range p.definitions[cluster] {
		if definition.Serves(kind) {
			return definition.Namespaced, nil
		}
	}
	key := cluster + " " + kind.String()
	if err := p.unknown[key]; err != nil {
		return false, err
	}
	namespaced, err := p.scopes.IsNamespaced(ctx, cluster, kind)
	p.unknown[key] = err
	return namespaced, err
}
