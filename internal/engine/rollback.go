package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/direct"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/remove"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
)

// rollback takes a failed apply back.
type rollback struct {
	session *session.Session
	driver  driver
	remover remove.Remover
	// finished are the applications of a set that stay as they are.
	finished []string
	// awaited asks for the restored objects to be ready.
	awaited bool
	// withdrawal is nil unless the objects have to be taken from a controller first.
	withdrawal *delegate.Withdrawal
	// reversal is set by run.
	reversal *direct.Reversal
}

// run carries out recovery.UndoCreate or recovery.UndoUpdate. The caller saves the record, unless that is deleted.
func (r rollback) run(ctx context.Context, response recovery.Response) (Result, error) {
	s := r.session
	s.Progress.Stage(s.Record().RootPath(), "rolling back")
	var releaseErr error
	if r.withdrawal != nil {
		if err := r.withdrawal.Run(ctx); err != nil {
			return incomplete(err)
		}
		releaseErr = r.withdrawal.RestoreReleases(ctx)
	}
	rec := s.Inventory.Collect()
	takeovers := recovery.Takeovers(rec, rec.Good.EntriesByID(), s.Journal.HistoryOf)
	r.reversal = &direct.Reversal{Session: s, Waiter: r.remover.Waiter, Entries: takeovers, ManagerOf: r.managerOf}
	r.reversal.Start(ctx)
	undo := r.undoUpdate
	if response == recovery.UndoCreate {
		undo = r.undoCreate
	}
	result, err := undo(ctx)
	if err := errors.Join(releaseErr, err); err != nil {
		return incomplete(err)
	}
	if len(takeovers) > 0 {
		result.Aftermath += " The objects that it had taken over are as they were before."
	}
	return result, nil
}

func incomplete(cause error) (Result, error) {
	aftermath := "The rollback is incomplete. The next apply goes on from there, and a destroy finds all that is left."
	return Result{Aftermath: aftermath}, fmt.Errorf("the rollback failed too: %w", cause)
}

func (r rollback) managerOf(workload record.Item) string {
	return r.remover.Controllers[workload.AppliedBy].FieldManager(workload)
}

// undoCreate removes what this attempt has made, and the record if nothing else is left.
func (r rollback) undoCreate(ctx context.Context) (Result, error) {
	const removed = "What this apply had created was deleted."
	s := r.session
	r.remover.Tenancies.Occupy(s.Record().ID, nil)
	if err := r.removeAdditions(ctx, nil); err != nil {
		return Result{}, err
	}
	if len(s.Inventory.Entries()) > 0 {
		const stays = " The objects of an earlier, unfinished apply stay, as do those that a controller has. " +
			"The next apply goes on from there."
		return Result{Aftermath: removed + stays}, nil
	}
	if err := s.Inventory.Delete(ctx); err != nil {
		return Result{}, err
	}
	return Result{Aftermath: removed, Undone: true}, nil
}

// undoUpdate restores the last good render.
func (r rollback) undoUpdate(ctx context.Context) (_ Result, err error) {
	s, rec := r.session, r.session.Record()
	back := recovery.Rollback{Good: rec.Good.EntriesByID(), Failed: rec.Applications, Awaited: r.awaited}
	differed := recovery.DiffersFromGood(rec)
	rec.Restore()
	// The health checks go back too, since a new one may be what has failed.
	if s.HealthOf, err = s.Reader.Health(ctx, rec.HealthChecks); err != nil {
		return Result{}, err
	}
	removeAdditions := func(ctx context.Context) error { return r.removeAdditions(ctx, back.Good) }
	if err := r.driver.Restore(ctx, back, removeAdditions); err != nil {
		return Result{}, err
	}
	aftermath, isUndone := recovery.Restored(s.Inventory.Collect(), r.finished, differed)
	if isUndone {
		rec.Applications = rec.Good.Applications
		s.Inventory.Settle()
	}
	return Result{Aftermath: aftermath, Undone: isUndone}, nil
}

// removeAdditions takes out of the record what good lacks: the apply has either made it, or taken it over.
func (r rollback) removeAdditions(ctx context.Context, good map[object.ID]*record.Entry) error {
	s := r.session
	var waitErr error
	if r.awaited {
		// The failed pods may serve, and use the additions, until the former ones are ready.
		waitErr = r.reversal.Await(ctx)
	}
	additions := recovery.RemoveAdditions(s.Inventory.Collect(), good, s.Journal.HistoryOf)
	for _, id := range additions.Unwritten {
		s.Inventory.Forget(id)
	}
	removalErr := r.remover.Remove(ctx, remove.Request{Decisions: additions.Decisions, Situation: additions.Situation})
	return errors.Join(waitErr, removalErr, r.reversal.Finish(ctx))
}
