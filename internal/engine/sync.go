package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/hook"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/walk"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// syncCleanupTime is for the hooks that follow a failed sync.
const syncCleanupTime = time.Minute

// Sync asks for a resource's recorded render to be applied again.
type Sync struct {
	ID       string
	RunHooks bool
	Progress Progress
}

// SyncResult is what a sync has to say. It holds even with an error.
type SyncResult struct {
	Warnings []string
	// HashedNames are the names whose hashes the caller has to mask, in the warnings and in the error.
	HashedNames object.HashedNames
}

// Sync converges on what a resource's record has, and needs no source.
// It prunes nothing, and has nothing to roll back to.
func (e *Engine) Sync(ctx context.Context, request Sync) (result SyncResult, err error) {
	// Taking the Lease would make the control namespace, also for an id that is wrong.
	found, err := e.recordToSync(ctx, request.ID)
	if err != nil {
		return result, err
	}
	result.HashedNames = plan.HashedNamesIn(found)
	ctx, lock, err := e.lock(ctx, request.Progress.Hiding(result.HashedNames), request.ID)
	defer func() { result.Warnings = lock.End(ctx, err) }()
	if err != nil {
		return result, err
	}
	rec, err := e.recordToSync(ctx, request.ID)
	if err != nil {
		return result, err
	}
	want := recorded(rec, request.RunHooks)
	s, err := e.openToWrite(ctx, lock, opening{
		record: rec, reader: readerFor(lock.Clusters, rec.Engine), wanted: want,
		adoption: adopt.Policy{Names: rec.Names()}, awaitsTerminating: true,
	})
	if err != nil {
		return result, err
	}
	want.expect(s)
	if err := s.Inventory.Save(ctx); err != nil {
		return result, err
	}

	waiter := wait.New(ctx, s)
	defer waiter.Close()
	writer := write.NewWriter(s, waiter, write.Options{AwaitsAll: true})
	settings := syncSettings(write.NewBatch(writer, want.tasks), want.hooks, request.RunHooks)
	d := driverFor(s, waiter, e.controllers, settings)
	outcome, err := walk.Run(ctx, s, settings.batch, d, walk.Options{Awaited: true})
	if request.RunHooks {
		supersedeHookObjects(s, outcome.Synced, settings.hookObjects.Items())
	}
	s.Inventory.Settle()
	return result, errors.Join(err, s.Inventory.SaveLast(ctx))
}

func (e *Engine) recordToSync(ctx context.Context, id string) (*record.Record, error) {
	rec, err := e.load(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case rec == nil:
		return nil, hint.With(fmt.Errorf("the cluster has no record of %s", id),
			"Give the id of a gitops_application or a gitops_application_set that has been applied.")
	case rec.Unfinished:
		return nil, hint.With(fmt.Errorf("the last apply of %s did not finish, so there is no one revision to sync", id),
			"Run terraform apply.")
	}
	return rec, nil
}

// recorded returns what a record has of its sources, and the namespaces for that.
func recorded(rec *record.Record, withHooks bool) wanted {
	var w wanted
	for _, entry := range rec.Entries {
		isWanted := entry.Role == record.Rendered || entry.Role == record.Implicit
		if isWanted && !rec.Applications.IsHeld(entry.Item) {
			w.tasks = append(w.tasks, write.TaskOf(entry))
		}
	}
	if withHooks {
		w.hooks = rec.Hooks
	}
	return w
}

func syncSettings(batch *write.Batch, hooks []record.Hook, runsHooks bool) walkSettings {
	syncs := map[string]recovery.Sync{}
	for path, own := range hooksByPath(hooks) {
		syncs[path] = recovery.RepeatSync(own)
	}
	work := delegate.Verify
	if runsHooks {
		work = delegate.Repeat
	}
	return walkSettings{
		batch: batch, syncs: syncs, hookObjects: &hook.Objects{}, cleanupTime: syncCleanupTime,
		workOf: func(string) (delegate.Work, bool) { return work, true }, prunesNothing: true, hooks: hooks,
	}
}
