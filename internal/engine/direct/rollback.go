package direct

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/lease"
)

const kept = "What was applied stays, and the next apply goes on from there."

// recover deals with the failure of an apply. finished are the applications of a set that stay as they are.
func (a *applier) recover(ctx context.Context, failure error, finished []string) (engine.Result, error) {
	a.promote(finished...)
	isFirst := a.record.Phase() == record.Creating
	switch {
	case errors.Is(context.Cause(ctx), lease.ErrLost):
		return engine.Result{}, errors.Join(failure, lease.ErrLost)
	case a.request.Keep, a.takesOver:
		return engine.Result{Aftermath: kept}, errors.Join(failure, a.saveLast(ctx))
	case a.whyNoUndo() != "":
		return engine.Result{Aftermath: a.whyNoUndo() + " " + kept}, errors.Join(failure, a.saveLast(ctx))
	case !isFirst && a.record.Good == nil:
		return engine.Result{Aftermath: "The record has no good render to go back to. " + kept}, errors.Join(failure, a.saveLast(ctx))
	}

	cleaning, cancel := afterwards(ctx, a.request.CleanupTime)
	defer cancel()
	_, root := record.SplitID(a.record.ID)
	a.progress.Stage(root, "rolling back")
	undo := a.undoUpdate
	if isFirst {
		undo = a.undoCreate
	}
	result, err := undo(cleaning, finished)
	if err != nil {
		result = engine.Result{Aftermath: "The rollback is incomplete. The next apply goes on from there, and a destroy finds all that is left."}
		failure = errors.Join(failure, fmt.Errorf("the rollback failed too: %w", err))
	}
	if a.record != nil {
		failure = errors.Join(failure, a.saveLast(ctx))
	}
	return result, failure
}

// undoCreate removes what this attempt has made, and the record if nothing else is left.
func (a *applier) undoCreate(ctx context.Context, _ []string) (engine.Result, error) {
	a.occupy(a.record.ID, nil)
	if err := a.removeAdded(ctx, nil); err != nil {
		return engine.Result{}, err
	}
	if len(a.entries) > 0 {
		return engine.Result{Aftermath: "What this apply had made was removed again. What it had adopted or resumed stays, and the next apply goes on from there."}, nil
	}
	if err := a.deleteRecord(ctx); err != nil {
		return engine.Result{}, err
	}
	a.record = nil
	return engine.Result{Aftermath: "What this apply had made was removed again.", Undone: true}, nil
}

// undoUpdate restores the last good render.
func (a *applier) undoUpdate(ctx context.Context, finished []string) (engine.Result, error) {
	good, failed := a.record.Good.EntriesByID(), a.record.Applications
	differs := a.record.Spec != a.record.Good.Spec || slices.ContainsFunc(slices.Collect(maps.Keys(failed)), func(path string) bool {
		return failed[path].Synced != a.record.Good.Applications[path].Synced
	})
	a.record.Restore()
	// The health checks go back too, since a new one may be what has failed.
	facts, err := a.factsFor(ctx, a.record)
	if err != nil {
		return engine.Result{}, err
	}
	a.facts = facts
	if err := a.restore(ctx, good, failed); err != nil {
		return engine.Result{}, err
	}
	if err := a.removeAdded(ctx, good); err != nil {
		return engine.Result{}, err
	}
	a.collect()
	switch {
	case len(finished) > 0:
		return engine.Result{Aftermath: "These applications had finished, and stay: " + strings.Join(finished, ", ") + ". The others are as they were."}, nil
	case slices.ContainsFunc(a.record.Entries, func(entry *record.Entry) bool { return good[entry.ID] == nil }):
		return engine.Result{Aftermath: "The last good render was restored. What had been adopted stays, as it was applied."}, nil
	case !differs:
		// The record stays unfinished, so that the next plan is not empty.
		return engine.Result{Aftermath: "This is the last good render, so there was nothing to roll back."}, nil
	case len(a.record.FormerIDs) > 0:
		return engine.Result{Aftermath: "The last good render was restored, under the new name."}, nil
	}
	a.record.Applications = a.record.Good.Applications
	a.record.Settle()
	a.entries = a.record.EntriesByID()
	return engine.Result{Aftermath: "The last good render was restored.", Undone: true}, nil
}

// removeAdded deletes the objects that are not among good and that an unfinished apply has
// made. A first create deletes only those of this attempt. One that it has taken back is
// released again, and one that it has adopted stays in the record.
func (a *applier) removeAdded(ctx context.Context, good map[object.ID]*record.Entry) error {
	a.collect()
	controlNamespace, _ := record.SplitID(a.record.ID)
	situation := prune.Situation{Applications: a.record.Applications, ControlNamespace: controlNamespace, Undo: map[object.ID]bool{}}
	var retaken []prune.Decision
	for _, entry := range a.record.Entries {
		switch id := entry.ID; {
		case good[id] == nil && (a.fresh[id] || entry.IsDelegated() && a.found[id] == nil || entry.Added && good != nil):
			situation.Recorded = append(situation.Recorded, entry.Item)
			situation.Undo[id] = a.fresh[id] && !a.mayHoldOldData(entry)
		case good[id] == nil && a.known[id] == nil && !a.touched[id]:
			a.forget(id)
		case good[id] == nil && a.known[id] == nil && owner.Disclaimer(a.found[id]) != "":
			retaken = append(retaken, prune.Decision{Item: entry.Item, Action: prune.Orphan, Reason: "it was there before"})
			fallthrough
		default:
			situation.Wanted = append(situation.Wanted, entry.Item)
		}
	}
	r := remover{operation: a.operation, situation: situation}
	return r.remove(ctx, append(prune.Decide(situation), retaken...))
}

// mayHoldOldData reports whether a new volume or claim names storage that exists, or
// belongs to an application that was running and may have moved its data there.
func (a *applier) mayHoldOldData(entry *record.Entry) bool {
	if entry.GroupKind() != object.Claim {
		return entry.GroupKind() == object.PersistentVolume
	}
	claim := object.Map(entry.Manifest, "spec")
	return !field.IsEmpty(claim["volumeName"]) || claim["selector"] != nil || claim["storageClassName"] == "" ||
		a.record.Good != nil && a.record.Good.Applications[entry.Paths[0]].Synced != ""
}
