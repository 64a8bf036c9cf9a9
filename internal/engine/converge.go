package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/hook"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/remove"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/walk"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/lease"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

// apply is the part of an apply that writes.
type apply struct {
	request     Apply
	change      change
	controllers delegate.Controllers

	session *session.Session
	waiter  *wait.Waiter
	writer  *write.Writer
	remover remove.Remover
	// withdrawal is nil unless a controller takes running objects over.
	withdrawal *delegate.Withdrawal
}

// newApply returns an apply whose waiter the caller must close.
func (e *Engine) newApply(ctx context.Context, s *session.Session, request Apply, c change) *apply {
	waiter := wait.New(ctx, s)
	return &apply{
		request: request, change: c, controllers: e.controllers,
		session: s,
		waiter:  waiter,
		writer:  write.NewWriter(s, waiter, write.Options{AwaitsAll: request.Wait, Spared: c.spared}),
		remover: e.remover(s, waiter),
	}
}

// begin refuses the objects of others, and then stores a record that lists every object that the apply may write.
func (a *apply) begin(ctx context.Context) error {
	s, rec, real := a.session, a.session.Record(), a.change.real
	if err := a.checkOwners(); err != nil {
		return err
	}
	borrowed, err := findLoans(ctx, s, a.change.wanted.tasks)
	if err != nil {
		return err
	}
	engine := real.Tree.Root.Engine
	if err := a.controllers.Transfer(ctx, s, engine, a.change.wanted.tasks, real.Tree.Excluded); err != nil {
		return err
	}
	rec.Engine = engine
	a.change.wanted.expect(s)
	borrowed.enter(s.Inventory)
	for _, item := range a.change.target.Held {
		s.Inventory.Update(item.ID, func(entry *record.Entry) { entry.Item = item })
	}
	rec.Begin(real.Ledger, real.Vault)
	rec.Unfinished = true
	return s.Inventory.Save(ctx)
}

func (a *apply) checkOwners() error {
	s := a.session
	var errs []error
	for _, task := range a.change.wanted.tasks {
		obj := s.Live.Get(task.ID)
		err := cmp.Or(
			a.writer.CheckOwner(task, obj),
			checkHandedAdoption(a.change.real.Tree, s.Record().Names(), task, s.Inventory.Entry(task.ID), obj),
		)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", task.Origin, err))
		}
	}
	return errors.Join(errs...)
}

// run walks the tree, and then prunes and finishes, or deals with the failure.
func (a *apply) run(ctx context.Context) (Result, error) {
	s := a.session
	settings := a.settings()
	d := driverFor(s, a.waiter, a.controllers, settings)
	if engine := s.Record().Engine; engine.Delegates() {
		a.withdrawal = delegate.PrepareWithdrawal(ctx, s, a.controllers[engine], a.request.Takeover.Dropped)
	}
	if err := a.inheritFields(ctx); err != nil {
		return a.recover(ctx, d, nil, err)
	}
	a.fetchNested(ctx)
	outcome, err := walk.Run(ctx, s, settings.batch, d, walk.Options{Awaited: a.request.Wait, Moved: a.change.moved})
	a.noteOutcome(settings, outcome)
	if err != nil {
		return a.recover(ctx, d, outcome.Finished, err)
	}
	err = a.prune(ctx)
	if err == nil {
		err = a.deliverNested(ctx)
	}
	if err != nil {
		// The new render is up and ready, and going back would bring back what was to go.
		a.promote(s.Record().RootPath())
		return Result{Aftermath: "The new objects are ready, and stay."}, errors.Join(err, s.Inventory.SaveLast(ctx))
	}
	if err := endRename(ctx, s); err != nil {
		return Result{Aftermath: recovery.Kept}, errors.Join(err, s.Inventory.SaveLast(ctx))
	}
	return Result{}, a.finish(ctx)
}

// settings chooses the hooks of each application.
func (a *apply) settings() walkSettings {
	s, want := a.session, a.change.wanted
	for _, task := range want.tasks {
		if task.Role == record.Hooked {
			// What a hook has made may have been an ordinary object until now.
			old := s.Inventory.Entry(task.ID)
			s.Inventory.Set(record.Entry{Item: task.Item, Forms: old.Forms, UID: old.UID})
		}
	}
	batch, hooks := write.NewBatch(a.writer, want.tasks), hooksByPath(want.hooks)
	syncs := map[string]recovery.Sync{}
	for path, application := range s.Record().Applications {
		if application.IsActive() {
			objects := renderedBy(s, batch.Of(path))
			syncs[path] = recovery.ChooseSync(s.Record(), path, objects, hooks[path], a.change.moved[path])
		}
	}
	workOf := func(path string) (delegate.Work, bool) {
		if syncs[path].IsChange {
			return delegate.Change, true
		}
		return delegate.Verify, true
	}
	return walkSettings{
		batch: batch, syncs: syncs, hookObjects: &hook.Objects{}, cleanupTime: a.request.CleanupTime,
		workOf: workOf, hooks: want.hooks, outline: a.request.Outline,
	}
}

func renderedBy(s *session.Session, tasks []*write.Task) []recovery.Wanted {
	var objects []recovery.Wanted
	for _, task := range tasks {
		if task.Role == record.Rendered {
			objects = append(objects, recovery.Wanted{
				ID: task.ID, Shown: task.AsShown(), Entry: s.Inventory.Entry(task.ID), Live: s.Journal.HistoryOf(task.ID).Live,
			})
		}
	}
	return objects
}

// noteOutcome enters in the record how far each application got, and keeps the current objects of hooks from the prune.
func (a *apply) noteOutcome(settings walkSettings, outcome walk.Outcome) {
	s, target := a.session, &a.change.target
	applications := s.Record().Applications
	for path, sync := range settings.syncs {
		application := applications[path]
		application.Synced = sync.Pending
		if outcome.Synced[path] {
			application.Synced = sync.Done
		}
		applications[path] = application
	}
	kept := recovery.KeptHookObjects(s.Journal.Entries, settings.syncs)
	target.Items = slices.Concat(target.Items, kept, settings.hookObjects.Items())
	supersedeHookObjects(s, outcome.Synced, target.Items)
}

func (a *apply) prune(ctx context.Context) error {
	if err := a.shedFields(ctx); err != nil {
		return err
	}
	a.inheritLeaving()
	s := a.session
	rec := s.Inventory.Collect()
	// A CRD of this apply may have retired the version in which an object was recorded.
	for name := range rec.Clusters {
		client, err := s.Reader.Clusters.Client(ctx, name)
		if err != nil {
			// The removal of that cluster's objects reports it.
			continue
		}
		if err := client.Rediscover(ctx, a.writer.LastCRD()); err != nil {
			return err
		}
	}
	wantedUIDs := map[types.UID]bool{}
	for _, task := range a.change.wanted.tasks {
		wantedUIDs[s.Inventory.Entry(task.ID).UID] = true
	}
	return a.remover.Remove(ctx, remove.Request{
		Decisions: a.removals(rec),
		Situation: prune.Situation{Applications: rec.Applications},
		Wanted:    wantedUIDs,
		Continued: a.change.continued,
	})
}

// promote makes the applications at and below paths part of the last good render.
func (a *apply) promote(paths ...string) {
	rec := a.session.Inventory.Collect()
	if rec.Good != nil {
		rec.Promote(paths, a.change.wanted.hooks, a.change.real.Tree.Declarations)
	}
}

// recover deals with a failed walk. finished are the applications of a set that stay as they are.
func (a *apply) recover(ctx context.Context, d driver, finished []string, failure error) (Result, error) {
	s := a.session
	a.promote(finished...)
	if errors.Is(context.Cause(ctx), lease.ErrLost) {
		return Result{}, errors.Join(failure, lease.ErrLost)
	}
	cleaning, cancel := session.Afterwards(ctx, a.request.CleanupTime)
	defer cancel()
	back := rollback{session: s, driver: d, remover: a.remover, finished: finished, awaited: a.request.Wait}
	obstacle := d.Obstacle()
	if !a.request.Keep && a.withdrawal.IsAllowed(cleaning) {
		obstacle = ""
		back.withdrawal = a.withdrawal
	}
	response, aftermath := recovery.Respond(recovery.Failure{
		Record:       s.Record(),
		FormerEngine: a.change.formerEngine,
		AskedToKeep:  a.request.Keep,
		Obstacle:     obstacle,
	})
	result := Result{Aftermath: aftermath}
	if response != recovery.Keep {
		var err error
		result, err = back.run(cleaning, response)
		failure = errors.Join(failure, err)
	}
	if s.Inventory.IsDeleted() {
		return result, failure
	}
	return result, errors.Join(failure, s.Inventory.SaveLast(ctx))
}

// finish stores what was applied. If that fails, the record stays unfinished.
func (a *apply) finish(ctx context.Context) error {
	real := a.change.real
	finished := *a.session.Inventory.Collect()
	finished.Settle()
	// The prune may have removed the last objects of an application that is gone.
	target := plan.TargetOf(real.Tree, finished.Items(), finished.Applications)
	finished.Applications = target.Applications
	finished.Hooks = target.AllHooks(finished.Hooks)
	finished.Declarations = a.change.target.Declarations(finished.Declarations)
	rescope(ctx, a.session, &finished)
	finished.Finish(real.Ledger)
	finished.Revisions = a.request.Revisions
	finished.FormerIDs = nil
	finished.Instance = cmp.Or(a.request.Successor, finished.Instance)
	// A bootstrap has not finished until EndBootstrap has deleted its record, so the next create may resume it.
	if a.request.Adoption != adopt.Bootstrap {
		finished.Applies++
	}
	return a.session.Inventory.Finish(ctx, &finished)
}
