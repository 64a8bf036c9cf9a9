package direct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// remover carries out the decisions of a prune or a destroy. What it finds in the
// cluster can make it spare an object, and never makes it delete one more.
type remover struct {
	*operation
	// situation is what the decisions were made in.
	situation prune.Situation
	// wanted holds the objects that stay. One may also be recorded under another name of its cluster.
	wanted map[types.UID]bool
	// continued holds the applications of which an object stays wanted.
	continued map[string]bool
}

// remove acts on decisions in the reverse of an apply's order, between the delete hooks of the applications
// that go. The Namespaces and CRDs come last, since those hooks run in the first and may use the second.
func (r *remover) remove(ctx context.Context, decisions []prune.Decision) error {
	if len(decisions) == 0 {
		return nil
	}
	r.progress.Count(len(decisions), "removed")
	delegated := slices.DeleteFunc(slices.Clone(decisions), func(decision prune.Decision) bool { return !decision.IsDelegated() })
	decisions = slices.DeleteFunc(slices.Clone(decisions), prune.Decision.IsDelegated)
	var containers []prune.Decision
	var tiers [][]prune.Decision
	for _, positions := range order.ForDelete(r.departures(decisions)) {
		var tier []prune.Decision
		for _, i := range positions {
			if prune.IsContainer(decisions[i].ID) {
				containers = append(containers, decisions[i])
			} else {
				tier = append(tier, decisions[i])
			}
		}
		tiers = append(tiers, tier)
	}
	leaving := r.leavingApplications(decisions, tiers)
	for i, tier := range tiers {
		if err := r.runDeleteHooks(ctx, leaving, object.PreDelete, i); err != nil {
			return err
		}
		err := r.actOn(ctx, tier)
		if r.noteUninstalled(tier); err != nil {
			return err
		}
		if err := r.runDeleteHooks(ctx, leaving, object.PostDelete, i); err != nil {
			return err
		}
	}
	if err := r.awaitRemovals(ctx, delegated); err != nil {
		return err
	}
	return r.actOn(ctx, containers)
}

// departures places each object by the earliest of its applications, which is the last to go.
func (r *remover) departures(decisions []prune.Decision) []order.Departure {
	departures := make([]order.Departure, len(decisions))
	for i, decision := range decisions {
		live := cmp.Or(r.survey.get(decision.ID), r.entry(decision.ID).Object())
		wave, _ := object.WaveOf(live)
		d := order.Departure{ID: decision.ID, Defines: decision.Defines, HasFinalizers: len(live.GetFinalizers()) > 0}
		for n, path := range decision.Paths {
			if waves := append(r.record.Applications.Waves(path), wave); n == 0 || order.CompareWaves(waves, d.Waves) < 0 {
				d.Application, d.Waves = path, waves
			}
		}
		departures[i] = d
	}
	return departures
}

// actOn carries out decisions side by side, and takes what is done with out of the record.
func (r *remover) actOn(ctx context.Context, decisions []prune.Decision) error {
	return forEach(decisions, func(decision prune.Decision) error {
		var stays bool
		err := cluster.Retry(ctx, patience, func(bool) (err error) {
			stays, err = r.act(ctx, decision, *r.entry(decision.ID))
			return err
		})
		if errors.Is(err, errTaken) {
			r.noteLeftAlone(decision.ID, err)
			stays = false
		} else if err != nil {
			return hint.With(fmt.Errorf("removing %s: %w", decision.ID, redacted(err, r.entry(decision.ID).Forms, nil)), "It is still in the record. Clear the cause, and run again.")
		}
		if r.progress.Done(decision.ID.String()); !stays {
			r.forget(decision.ID)
		}
		return nil
	})
}

// act reports whether the object stays in the record.
func (r *remover) act(ctx context.Context, decision prune.Decision, entry record.Entry) (stays bool, err error) {
	if r.survey.unknown[decision.Cluster] {
		r.notes.add(fmt.Sprintf("The objects on %s are left there, since the provider no longer knows that cluster.", decision.Cluster))
	}
	// A delete hook's object may have been dealt with already.
	if r.survey.unknown[decision.Cluster] || entry.Paths == nil || r.survey.hidden[decision.ID] {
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
		if decision.Role != record.Implicit && entry.UID != "" && owner.Disclaimer(live) != owner.Orphaned {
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
		r.setEntry(entry)
		return true, r.mark(ctx, client, resource, live, owner.Disclaimer(live))
	case prune.Orphan:
		r.notes.add(decision.String())
		if owner.Disclaimer(live) == owner.Implicit {
			return false, r.mark(ctx, client, resource, live, owner.Implicit)
		}
		return false, r.mark(ctx, client, resource, live, owner.Orphaned)
	default:
		if decision.HandedTo != spec.Direct {
			return false, r.controllers[decision.HandedTo].Remove(ctx, client, live, reporter{r.operation})
		}
		var propagation string
		if !r.situation.Destroy && r.situation.Undo == nil {
			propagation = spec.Option("PrunePropagationPolicy", r.record.Applications[decision.Paths[0]].Policy.SyncOptions)
		}
		return false, r.delete(ctx, decision.ID, client, resource, live, propagation)
	}
}

var propagations = map[string]metav1.DeletionPropagation{
	"foreground": metav1.DeletePropagationForeground, "background": metav1.DeletePropagationBackground, "orphan": metav1.DeletePropagationOrphan,
}

// delete deletes live and waits until it has gone. propagation is a value of PrunePropagationPolicy, or empty.
func (o *operation) delete(ctx context.Context, id object.ID, client *cluster.Client, resource cluster.Resource, live *unstructured.Unstructured, propagation string) error {
	// A workload is gone when its pods are. For a kind that the garbage collector has
	// yet to discover, waiting for dependents would stall for no gain.
	usual := metav1.DeletePropagationBackground
	if group := resource.Group; group == "apps" || group == "batch" {
		usual = metav1.DeletePropagationForeground
	}
	policy := cmp.Or(propagations[propagation], usual)
	err := o.unlessTaken(ctx, client, resource, live, func(now *unstructured.Unstructured, version string) error {
		if version == "" {
			return client.Delete(ctx, resource, now, policy)
		}
		return client.DeleteUnchanged(ctx, resource, now, policy)
	})
	if err != nil {
		return err
	}
	return o.awaitGone(ctx, id, client, resource, live)
}

func (o *operation) awaitGone(ctx context.Context, id object.ID, client *cluster.Client, resource cluster.Resource, live *unstructured.Unstructured) error {
	reason := "it is being deleted"
	if finalizers := live.GetFinalizers(); len(finalizers) > 0 {
		reason += ", and has the finalizer " + strings.Join(finalizers, ", ")
	}
	o.progress.Await(id.String(), reason)
	defer o.progress.Await(id.String(), "")
	return client.AwaitGone(ctx, resource, live)
}
