package direct

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// whyNoUndo says why a failed apply under a controller is not taken back, if it is not. A controller
// deletes all that an application has, and cannot be told to spare what was there before.
func (a *applier) whyNoUndo() string {
	if a.formerEngine != a.record.Engine && a.record.Phase() != record.Creating || a.record.Good != nil && a.record.Good.Engine != a.record.Engine {
		return "The engine has changed, so nothing was rolled back."
	}
	var good record.Record
	if a.record.Good != nil {
		good = *a.record.Good
	}
	entries := good.EntriesByID()
	for _, s := range a.steps {
		path, was, known := s.Paths[0], entries[s.ID], a.known[s.ID]
		isNew := good.Applications[path].Synced == ""
		switch {
		case !s.IsDelegated() || !a.mayHaveStarted(path) || s.GroupKind() == object.CRD && (s.AppliedBy == spec.ArgoCD || s.Release.Object != "" && prune.IsKeptByHelm(s.Item)):
		case !isNew && (s.Role == record.Hooked || was != nil && was.Role == record.Rendered && slices.Contains(was.Paths, path) || known != nil && known.Added):
			// The application has it after the rollback too, or an unfinished apply has made it.
		case a.found[s.ID] != nil:
			return fmt.Sprintf("%s was there before, and %s would delete it with the rest, so nothing was rolled back.", s.ID, s.AppliedBy.Title())
		case a.survey.unknown[s.Cluster] && (isNew || prune.IsGuarded(s.Item, spec.Policy{})):
			return fmt.Sprintf("The provider cannot see whether %s was there before, and %s would delete it, so nothing was rolled back.", s.ID, s.AppliedBy.Title())
		}
	}
	return ""
}

// mayHaveStarted reports whether a controller may have changed an application's workloads. A child may sync by itself.
func (a *applier) mayHaveStarted(path string) bool {
	_, hasStarted := a.started.Load(path)
	return hasStarted || a.record.Engine.Nests() && record.Parent(path) != "" && a.mayHaveStarted(record.Parent(path))
}

// redeliver writes back what the controller had been handed, and has it sync the earlier revisions
// of the applications that it has started to change. failed are the applications as the apply had them.
func (a *applier) redeliver(ctx context.Context, good map[object.ID]*record.Entry, failed record.Applications) error {
	back := &applier{operation: a.operation, request: a.request, found: a.found, resumes: a.resumes}
	for _, was := range record.Sorted(good) {
		if was.IsDelegated() {
			a.setEntry(*was)
		}
		if was.Manifest != nil && was.Role == record.Rendered && !a.record.Applications.IsHeld(was.Item) {
			back.steps = append(back.steps, &step{Item: was.Item, Forms: was.Forms, origin: object.Origin{File: was.File}})
		}
	}
	// Argo CD may still be deleting an application that the apply has dropped.
	for waited := true; waited; {
		err := back.reread(ctx, back.steps)
		if err == nil {
			waited, err = back.awaitTerminating(ctx)
		}
		if err != nil {
			return err
		}
	}
	applications := maps.Clone(a.record.Applications)
	defer func() { a.record.Applications = applications }()
	w := back.newWalk()
	w.workFor = func(path string) (engine.Work, bool) {
		if was, found := failed[path]; a.record.Engine.Nests() && (!found || was.Gone && !was.Spared) {
			return engine.Restore, a.mayHaveStarted(path) || a.resumes
		}
		_, hasStarted := a.started.Load(path)
		return engine.Restore, (hasStarted || a.resumes) && failed[path].Synced != applications[path].Synced
	}
	return w.run(ctx, a.request.Wait)
}

// awaitRemovals sees the end of what a controller deletes, and takes all that it has let go of out of the record.
func (r *remover) awaitRemovals(ctx context.Context, decisions []prune.Decision) error {
	// An Application's objects are only deleted once it is.
	tierOf := func(decision prune.Decision) int {
		if spec.IsNodeKind(decision.GroupKind()) {
			return strings.Count(decision.Paths[0], "/")
		}
		return math.MaxInt
	}
	for _, tier := range order.Group(decisions, tierOf) {
		if err := forEach(tier, func(decision prune.Decision) error { return r.awaitRemoval(ctx, decision) }); err != nil {
			return err
		}
	}
	return nil
}

func (r *remover) awaitRemoval(ctx context.Context, decision prune.Decision) error {
	now, err := r.surveyByName(ctx, []record.Item{decision.Item})
	isOutOfReach := errors.Is(err, cluster.ErrUnknownCluster)
	if err != nil && !isOutOfReach {
		return err
	}
	where, _ := now.where(decision.ID)
	switch live := now.get(decision.ID); {
	case decision.Action == prune.Leave && (live != nil || isOutOfReach):
		left := record.Entry{Item: decision.Item, UID: r.entry(decision.ID).UID}
		left.Role = record.Left
		r.setEntry(left)
		r.progress.Done(decision.ID.String())
		return nil
	case live == nil || decision.Role == record.Hooked:
	case live.GetDeletionTimestamp() != nil:
		if err := r.awaitGone(ctx, decision.ID, where.client, where.query.Resource, live); err != nil {
			return hint.With(fmt.Errorf("%s has not gone: %w", decision.ID, err), "Clear the cause, and run again.")
		}
	case decision.Action != prune.Delete:
		r.notes.add(decision.String())
	default:
		r.notes.add(fmt.Sprintf("%s has not deleted %s.", decision.AppliedBy.Title(), decision.ID))
	}
	r.progress.Done(decision.ID.String())
	r.forget(decision.ID)
	return nil
}
