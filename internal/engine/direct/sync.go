package direct

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Sync converges on what a resource's record has. It prunes nothing, and has nothing to roll back to.
func (e *Engine) Sync(ctx context.Context, request engine.Sync) (warnings []string, err error) {
	if _, err := e.syncable(ctx, request.ID); err != nil {
		return nil, err
	}
	ctx, o, err := e.start(ctx, request.Progress, request.ID)
	defer func() { warnings = o.end(ctx, err) }()
	if err != nil {
		return nil, err
	}
	rec, err := e.syncable(ctx, request.ID)
	if err != nil {
		return nil, err
	}
	ctx = reaching(ctx, rec.Engine)
	a := &applier{operation: o, request: engine.Apply{Wait: true, CleanupTime: time.Minute}}
	for _, entry := range rec.Entries {
		if (entry.Role == record.Rendered || entry.Role == record.Implicit) && !rec.Applications.IsHeld(entry.Item) {
			a.steps = append(a.steps, &step{Item: entry.Item, Forms: entry.Forms, origin: object.Origin{File: entry.File}})
		}
	}
	if request.RunHooks {
		a.target.Hooks = rec.Hooks
	}
	if err := a.read(ctx, rec); err != nil {
		return nil, err
	}
	a.expectSteps()
	if err := a.save(ctx); err != nil {
		return nil, err
	}

	applications := maps.Clone(rec.Applications)
	w := a.newWalk()
	for path := range w.releases {
		w.releases[path] = release{pre: object.PreUpgrade, post: object.PostUpgrade, hooks: slices.DeleteFunc(slices.Clone(a.target.Hooks), func(hook record.Hook) bool { return hook.Paths[0] != path })}
	}
	w.prunesNothing, w.workFor = true, func(string) (engine.Work, bool) {
		if request.RunHooks {
			return engine.Repeat, true
		}
		return engine.Verify, true
	}
	if err = w.run(ctx, true); request.RunHooks {
		w.supersedeHookObjects()
	}
	rec.Applications = applications
	a.collect()
	rec.Settle()
	a.entries = rec.EntriesByID()
	return nil, errors.Join(err, a.saveLast(ctx))
}

func (e *Engine) syncable(ctx context.Context, id string) (*record.Record, error) {
	records, err := e.store(ctx)
	if err != nil {
		return nil, err
	}
	switch rec, err := records.Load(ctx, id); {
	case err != nil:
		return nil, err
	case rec == nil:
		return nil, hint.With(fmt.Errorf("the cluster has no record of %s", id), "Give the id of a gitops_application or a gitops_application_set that has been applied.")
	case rec.Unfinished:
		return nil, hint.With(fmt.Errorf("the last apply of %s did not finish, so there is no one revision to sync", id), "Run terraform apply.")
	default:
		return rec, nil
	}
}
