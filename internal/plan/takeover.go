package plan

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/predecessor"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Takeover is what the first apply of a resource removes of its predecessor. It holds real values.
type Takeover struct {
	// Former holds the predecessor's manifests of the objects that stay. The fields that only they have are removed.
	Former map[object.ID]map[string]any
	// Leaving are the predecessor's objects that the sources lack.
	Leaving []record.Entry
	// Dropped are such objects that a controller deletes, by upgrading the release.
	Dropped []predecessor.Object
}

// TakeOver sets a proposal against the predecessor that the refresh of prior has found, if it has found one.
func (r *Run) TakeOver(
	ctx context.Context, in Input, prior State, rendering *Rendering, proposal Proposal,
) (Proposal, error) {
	memory := prior.Memory
	if memory.Inheritance.Keys == nil {
		return proposal, nil
	}
	running, err := r.findPredecessor(ctx, memory, func(ctx context.Context) (*predecessor.Running, error) {
		return r.search(memory).In(ctx, memory.Inheritance.Cluster)
	})
	if err != nil {
		return proposal, fmt.Errorf("reading %s: %w", memory.Predecessor, err)
	}
	if running == nil || running.Release.Number != memory.Inheritance.Revision {
		return proposal, hint.With(fmt.Errorf("%s has changed since the plan's refresh", memory.Predecessor),
			"Nothing was changed. Plan again, with a refresh.")
	}
	from := memory.Predecessor.Object
	if spec.IsNodeKind(from.GroupKind()) && !hasObject(rendering.Tree, memory.Predecessor) {
		return proposal, hint.With(fmt.Errorf("%s would go on being synced beside this resource", from),
			`Move in with engine = "argocd", name = %q and control_namespace = %q. Change those in a later apply.`,
			from.Name, from.Namespace)
	}
	real, err := r.Realize(ctx, in, prior, rendering, nil)
	if err != nil {
		// The apply reports what is wrong with the real values.
		real = &Real{Tree: rendering.Tree}
	}
	t := takeover{prior: prior, tree: real.Tree, former: map[string]predecessor.Object{}}
	for _, obj := range running.Objects {
		name := predecessor.Name(obj.ID, obj.Manifest)
		if _, wasShown := memory.Inheritance.Keys[name]; wasShown {
			t.former[name] = obj
		}
	}
	proposal.Rendered = t.rendered(proposal.Rendered, r.unchangedCRDs(ctx, t))
	if !spec.IsNodeKind(from.GroupKind()) {
		decisions := t.removals()
		proposal.Takeover = t.work(decisions)
		proposal.Warnings = append(proposal.Warnings, removalWarnings(in.Root.Name(), decisions)...)
	}
	return proposal, nil
}

// unchangedCRDs returns the CRDs that the cluster has as they are rendered, and that the refresh could not know of:
// Helm keeps no account of the crds directory of a subchart.
func (r *Run) unchangedCRDs(ctx context.Context, t takeover) map[object.ID]bool {
	unchanged := map[object.ID]bool{}
	for _, obj := range t.tree.Objects {
		_, isKnown := t.former[predecessor.Name(obj.ID, obj.Object)]
		if isKnown || !itemOf(obj).IsInCRDsDirectory() {
			continue
		}
		// A CRD that cannot be read is shown as new.
		live, _ := r.Live(ctx, obj.ID, obj.Unstructured)
		if t.prior.Memory.Predecessor.Has(live) {
			running := drift.AsRunning(obj.Object, live, func(string) bool { return false })
			unchanged[obj.ID] = reflect.DeepEqual(running, obj.Object)
		}
	}
	return unchanged
}

// takeover is a tree, with its real forms, beside the objects of a predecessor.
type takeover struct {
	// prior has its keys under the tree's root.
	prior State
	tree  *tree.Tree
	// former holds the objects that the refresh has shown, by predecessor.Name.
	former map[string]predecessor.Object
}

// rendered returns planned in the refresh's terms, so that Terraform prints only what changes: an object keeps the
// key that the refresh has given it, and a hidden value that stays keeps its mask. The next refresh ends both.
func (t takeover) rendered(planned map[string]string, omitted map[object.ID]bool) map[string]string {
	applications := applicationsOf(t.tree, nil)
	// own finds the keys that planned has, by handing them out again.
	own := newRenderedMap(Display{}, t.prior)
	rest, next := maps.Clone(planned), map[string]string{}
	for _, obj := range slices.Concat(t.tree.Objects, t.tree.Hooks) {
		key := own.freeKey(obj.ID, obj.Claimants[0].Path)
		own.undrifted[key] = "taken"
		name := predecessor.Name(obj.ID, obj.Object)
		former, isFormer := t.former[name]
		formerKey := t.prior.Memory.Inheritance.Keys[name]
		if isFormer && formerKey != "" && next[formerKey] == "" {
			before := sides{text: t.prior.Rendered[record.UnderRoot(formerKey, t.tree.Root.Name())], real: former.Manifest}
			after := sides{text: planned[key], real: obj.Forms().Manifest}
			next[formerKey] = reconciled(before, after, applications.Rules(itemOf(obj)))
			delete(rest, key)
		} else if omitted[obj.ID] {
			delete(rest, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(rest)) {
		next[object.UnusedKey(next, key)] = rest[key]
	}
	return next
}

// removals decides what becomes of the predecessor's objects that the tree lacks.
func (t takeover) removals() []prune.Decision {
	from := t.prior.Memory.Predecessor
	isRendered := map[object.ID]bool{}
	for _, obj := range slices.Concat(t.tree.Objects, t.tree.Hooks) {
		isRendered[obj.ID] = true
	}
	heir := t.heir()
	var items []record.Item
	var staying []prune.Decision
	for _, name := range slices.Sorted(maps.Keys(t.former)) {
		obj := t.former[name]
		if obj.Live == nil || isRendered[obj.ID] {
			continue
		}
		isRendered[obj.ID] = true
		stay := prune.Decision{Item: obj.Item, Action: prune.Orphan}
		switch {
		case heir == nil:
			stay.Reason = "the sources have nothing for its cluster"
			staying = append(staying, stay)
		case obj.IsInCRDsDirectory():
			stay.Reason = "Helm never deletes what a chart has in crds/"
			staying = append(staying, stay)
		default:
			obj.Paths = []string{heir.Path}
			if engine := t.tree.Root.Engine; engine.Capabilities().InstallsReleases && hasRelease(heir, from) {
				// The controller upgrades the release, and so Helm removes the object.
				obj.Handling = record.Handling{AppliedBy: engine, Release: record.Release{Object: from.Release}}
			}
			items = append(items, obj.Item)
		}
	}
	return append(TargetOf(t.tree, nil, nil).Removals(items), staying...)
}

// heir returns the application whose policy holds for the predecessor's objects: the one with its release, or else
// the first on its cluster. It returns nil if none is on that cluster, where a namesake may have been found.
func (t takeover) heir() (heir *tree.Node) {
	memory := t.prior.Memory
	for _, node := range t.tree.Nodes {
		isThere := node.Set == nil && node.Cluster == memory.Inheritance.Cluster
		if isThere && (heir == nil || hasRelease(node, memory.Predecessor)) {
			heir = node
		}
	}
	return heir
}

// work returns what the apply has to do for some decisions, and for the objects that stay.
func (t takeover) work(decisions []prune.Decision) Takeover {
	work := Takeover{Former: map[object.ID]map[string]any{}}
	lives := map[object.ID]*unstructured.Unstructured{}
	for _, obj := range t.former {
		if obj.Live != nil {
			lives[obj.ID] = obj.Live
		}
		if obj.Role == record.Rendered {
			work.Former[obj.ID] = obj.Manifest
		}
	}
	for _, decision := range decisions {
		if decision.IsDelegated() && decision.Role != record.Hooked {
			work.Dropped = append(work.Dropped, predecessor.Object{Item: decision.Item, Live: lives[decision.ID]})
		}
		if decision.Paths != nil && !decision.IsDelegated() {
			work.Leaving = append(work.Leaving, record.Entry{Item: decision.Item, UID: lives[decision.ID].GetUID()})
		}
	}
	return work
}
