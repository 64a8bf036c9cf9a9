package remove

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
)

// act carries out one decision, if the live object is still the one that it is about.
func (r Remover) act(ctx context.Context, request Request, decision prune.Decision) (staysRecorded bool, err error) {
	s := r.Session
	at, obj, err := r.findOwn(ctx, request, decision)
	if obj == nil {
		return false, err
	}
	if decision.Action == prune.Delete {
		decision = r.reconsider(ctx, request.Situation, decision, at, obj)
	}
	if decision.Action == prune.Delete {
		loan, err := at.TraceLoan(ctx, s.Record(), s.Inventory.Entry(decision.ID), obj)
		if err != nil {
			return false, err
		}
		if loan != nil {
			decision.Action = prune.Orphan
			decision.Reason = "it was there before, and the source states only a part of it, which stays too"
		}
	}
	switch decision.Action {
	case prune.Leave:
		s.Inventory.Update(decision.ID, func(entry *record.Entry) {
			entry.Role = record.Left
			entry.Forms, entry.Baseline, entry.Ignored = record.Forms{}, nil, nil
		})
		return true, s.Owners.Mark(ctx, at, obj, owner.Disclaimer(obj))
	case prune.Orphan:
		s.Warnings.Add(decision.String())
		if decision.Borrowed && !s.Inventory.Entry(decision.ID).Loan.WasTraced() {
			return false, giveBack(ctx, s, decision, at, obj)
		}
		if owner.Disclaimer(obj) == owner.Implicit {
			return false, s.Owners.Mark(ctx, at, obj, owner.Implicit)
		}
		return false, s.Owners.Mark(ctx, at, obj, owner.Orphaned)
	}
	if decision.IsHandedOver() {
		return false, r.Controllers[decision.HandedTo].Remove(ctx, at.Client, obj, delegate.ReporterOf(s))
	}
	var propagation string
	if isPrune := !request.Situation.Destroy && request.Situation.Undo == nil; isPrune {
		propagation = spec.Option("PrunePropagationPolicy", s.Record().Applications[decision.Path()].Policy.SyncOptions)
	}
	return false, write.Delete(ctx, s, decision.ID, at, obj, propagation)
}

// findOwn reads the object of a decision. obj is nil if there is nothing of the resource's to act on.
func (r Remover) findOwn(
	ctx context.Context, request Request, decision prune.Decision,
) (at live.Endpoint, obj *unstructured.Unstructured, err error) {
	s := r.Session
	if s.Live.IsUnknownCluster(decision.Cluster) {
		s.Warnings.Addf("The objects on %s are left there, since the provider no longer knows that cluster.",
			decision.Cluster)
	}
	// The object of a delete hook may have been dealt with already.
	entry := s.Inventory.Entry(decision.ID)
	if !entry.IsRecorded() || s.Live.IsUnreadable(decision.ID) {
		return at, nil, nil
	}
	at, isServed, err := s.Reader.EndpointOf(ctx, decision.Item)
	if !isServed {
		return at, nil, err
	}
	// The snapshot is as old as the wait was long, and another resource may have adopted the object since.
	at, obj, err = live.Find(ctx, at, decision.Item)
	if obj == nil || err != nil || request.Wanted[obj.GetUID()] {
		return at, nil, err
	}
	if s.Record().Names().MayDelete(obj, entry.UID) {
		return at, obj, nil
	}
	wasApplied := decision.Role != record.Implicit && entry.UID != ""
	if wasApplied && owner.Disclaimer(obj) != owner.Orphaned {
		s.Warnings.Addf("%s is left alone: it is no longer the object that was applied, and %s.",
			entry.ShownID(), owner.Describe(obj))
	}
	return at, nil, nil
}

// reconsider checks a deletion against the live object's own markers and, for a Namespace or a CRD,
// against everything that would go with it.
func (r Remover) reconsider(
	ctx context.Context, situation prune.Situation, decision prune.Decision,
	at live.Endpoint, obj *unstructured.Unstructured,
) prune.Decision {
	item := decision.Item
	item.Markers = object.MarkersOf(obj)
	item.Borrowed = adopt.IsBorrowed(r.Session.Inventory.Entry(item.ID), obj)
	byMarkers := situation.DecideOne(item)
	if byMarkers.Action == prune.Leave {
		// No plan has shown this, and the next ones must.
		r.Session.Warnings.Add(byMarkers.String())
		r.Session.Inventory.Update(item.ID, func(entry *record.Entry) { entry.Markers = item.Markers })
	}
	if byMarkers.Action != prune.Delete {
		return byMarkers
	}
	if item.Data.HasPassword && r.Session.SparedClaims.AreBeside(item.ID) {
		return prune.Decision{Item: item, Action: prune.Orphan, Reason: prune.MayOpen + "the claims that stay"}
	}
	if !prune.IsContainer(decision.ID) {
		return decision
	}
	if reason := r.whyContainerStays(ctx, situation, decision.Item, at.Client, obj); reason != "" {
		return prune.Decision{Item: decision.Item, Action: prune.Orphan, Reason: reason}
	}
	return decision
}
