package direct

import (
	"context"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// remover carries out the decisions of a prune or a destroy. What it finds in the
// cluster can make it spare an object, and never makes it delete one more.
type remover struct {
	*Engine
	record  *record.Record
	survey  *survey
	notes   *notes
	destroy bool
	// wanted holds the objects that stay. One may also be recorded under another name of its cluster.
	wanted map[types.UID]bool
	// continued holds the applications of which an object stays wanted.
	continued map[string]bool
}

// remove acts on decisions, between the delete hooks of the applications that go. The
// Namespaces and CRDs come last, since those hooks run in the first and may use the second.
func (r *remover) remove(ctx context.Context, decisions []prune.Decision) error {
	hooks := r.deleteHooks(decisions)
	isContainer := func(decision prune.Decision) bool { return prune.IsContainer(decision.ID) }
	if err := r.runDeleteHooks(ctx, hooks, object.PreDelete); err != nil {
		return err
	}
	if err := r.actOn(ctx, slices.DeleteFunc(slices.Clone(decisions), isContainer)); err != nil {
		return err
	}
	if err := r.runDeleteHooks(ctx, hooks, object.PostDelete); err != nil {
		return err
	}
	return r.actOn(ctx, slices.DeleteFunc(slices.Clone(decisions), func(decision prune.Decision) bool { return !isContainer(decision) }))
}

// actOn carries out decisions, and takes what is done with out of the record's entries.
func (r *remover) actOn(ctx context.Context, decisions []prune.Decision) error {
	entries := map[object.ID]*record.Entry{}
	for _, entry := range r.record.Entries {
		entries[entry.ID] = entry
	}
	var done sync.Map
	defer func() {
		r.record.Entries = slices.DeleteFunc(slices.Clone(r.record.Entries), func(entry *record.Entry) bool {
			_, isDone := done.Load(entry.ID)
			return isDone
		})
	}()
	for _, tier := range order.ForDelete(decisions, func(decision prune.Decision) object.ID { return decision.ID }) {
		err := forEach(tier, func(decision prune.Decision) error {
			stays, err := r.act(ctx, decision, entries[decision.ID])
			if err != nil {
				return hint.With(fmt.Errorf("removing %s: %w", decision.ID, err), "It is still in the record. Clear the cause, and run again.")
			}
			if !stays {
				done.Store(decision.ID, true)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// act reports whether the object stays in the record.
func (r *remover) act(ctx context.Context, decision prune.Decision, entry *record.Entry) (stays bool, err error) {
	if r.survey.unknown[decision.Cluster] {
		r.notes.add(fmt.Sprintf("The objects on %s are left there, since the provider no longer knows that cluster.", decision.Cluster))
	}
	// A delete hook's object may have been dealt with already.
	if r.survey.unknown[decision.Cluster] || entry == nil {
		return false, nil
	}
	client, err := r.clusters.Client(ctx, decision.Cluster)
	if err != nil {
		return false, err
	}
	resource, served, err := resourceOf(ctx, client, decision.Item)
	if !served {
		return false, err
	}
	// The survey is as old as the wait was long, and another resource may have adopted the object since.
	live, err := client.Get(ctx, resource, decision.Namespace, decision.Name)
	if live == nil || err != nil || r.wanted[live.GetUID()] {
		return false, err
	}
	if !r.record.Names().MayDelete(live, entry.UID) {
		if decision.Role != record.Implicit && entry.UID != "" && owner.Hold(live) != owner.Released {
			r.notes.add(fmt.Sprintf("%s is left alone: it is no longer the object that was applied, and %s.", decision.ID, owner.Describe(live)))
		}
		return false, nil
	}
	if decision.Action == prune.Delete {
		if decision = r.reconsider(ctx, client, decision, live); decision.Action == prune.Leave {
			r.notes.add(decision.String())
			entry.Markers = decision.Markers
		}
	}
	switch decision.Action {
	case prune.Leave:
		entry.Role, entry.Forms, entry.Baseline, entry.Ignored = record.Left, record.Forms{}, nil, nil
		return true, mark(ctx, client, resource, live, r.record.ID, owner.Hold(live))
	case prune.Release:
		r.notes.add(decision.String())
		if owner.Hold(live) == owner.Implicit {
			return false, mark(ctx, client, resource, live, r.record.ID, owner.Implicit)
		}
		return false, mark(ctx, client, resource, live, r.record.ID, owner.Released)
	default:
		return false, deleteAndAwait(ctx, client, resource, live)
	}
}

func deleteAndAwait(ctx context.Context, client *cluster.Client, resource cluster.Resource, live *unstructured.Unstructured) error {
	// A workload is gone when its pods are. For a kind that the garbage collector has
	// yet to discover, waiting for dependents would stall for no gain.
	propagation := metav1.DeletePropagationBackground
	if group := resource.Group; group == "apps" || group == "batch" {
		propagation = metav1.DeletePropagationForeground
	}
	if err := client.Delete(ctx, resource, live, propagation); err != nil {
		return err
	}
	return client.AwaitGone(ctx, resource, live)
}

// reconsider checks a deletion against the live object's own markers and, for a
// Namespace or a CRD, against everything that would go with it.
func (r *remover) reconsider(ctx context.Context, client *cluster.Client, decision prune.Decision, live *unstructured.Unstructured) prune.Decision {
	item := decision.Item
	item.Markers = object.MarkersOf(live)
	if again := (prune.Situation{Destroy: r.destroy, Applications: r.record.Applications}).Alone(item); again.Action != prune.Delete {
		return again
	}
	if !prune.IsContainer(decision.ID) {
		return decision
	}
	contents, err := contentsOf(ctx, client, decision.Item)
	if err != nil {
		decision.Action, decision.Reason = prune.Release, fmt.Sprintf("what it holds cannot be checked (%v)", err)
	}
	for _, held := range contents {
		id := object.IDOf(decision.Cluster, held)
		if r.record.Names().IsForeign(held) {
			decision.Action, decision.Reason = prune.Release, fmt.Sprintf("it holds %s, which is another application's", id)
		} else if owner.Hold(held) == owner.Released {
			decision.Action, decision.Reason = prune.Release, fmt.Sprintf("it holds %s, which was released", id)
		} else if prune.IsKept(object.MarkersOf(held)) {
			decision.Action, decision.Reason = prune.Release, fmt.Sprintf("it holds %s, which is marked to be kept", id)
		}
	}
	return decision
}

// contentsOf lists what deleting a Namespace or a CRD would delete.
func contentsOf(ctx context.Context, client *cluster.Client, container record.Item) ([]*unstructured.Unstructured, error) {
	var resources []cluster.Resource
	var namespace string
	var err error
	if container.GroupKind() == object.Namespace {
		namespace = container.Name
		resources, err = client.NamespacedResources(ctx)
	} else if resources, err = client.Versions(ctx, schema.ParseGroupKind(container.Defines)); len(resources) > 1 {
		resources = resources[:1]
	}
	if err != nil {
		return nil, err
	}
	var lock sync.Mutex
	var contents []*unstructured.Unstructured
	err = forEach(resources, func(resource cluster.Resource) error {
		items, err := client.ListMetadata(ctx, cluster.Query{Resource: resource, Namespace: namespace})
		lock.Lock()
		defer lock.Unlock()
		// What is on its way out holds nothing back.
		contents = append(contents, slices.DeleteFunc(items, func(item *unstructured.Unstructured) bool { return item.GetDeletionTimestamp() != nil })...)
		return err
	})
	return contents, err
}
