package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/hook"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/walk"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// phases is one attempt at an application: the hooks before, the waves, and the hooks after.
type phases struct {
	driver  *Driver
	attempt walk.Attempt
	sync    recovery.Sync
	hooks   *hook.Runner
}

func newPhases(d *Driver, attempt walk.Attempt) *phases {
	p := &phases{driver: d, attempt: attempt, sync: d.Syncs[attempt.Path]}
	p.hooks = &hook.Runner{Session: d.Session, Waiter: d.Waiter, Prepare: p.prepareHook, Made: d.HookObjects.Add}
	return p
}

func (p *phases) run(ctx context.Context) error {
	err := p.runPhases(ctx)
	if err == nil {
		return p.hooks.CleanUp(ctx, true)
	}
	// As in Argo CD, a sync that is interrupted has not failed.
	if !errors.Is(ctx.Err(), context.Canceled) {
		p.afterFailure(ctx, err)
	}
	return err
}

func (p *phases) runPhases(ctx context.Context) error {
	running := p.attempt.Unit.Running
	before := []object.Event{p.sync.Pre, object.PreSync}
	after := []object.Event{p.sync.Post, object.PostSync}
	// A hook that has started runs to its end under ctx, since a migration that is cut off helps nobody.
	if err := p.runHooks(ctx, running, p.sync.Hooks, before...); err != nil {
		return err
	}
	if len(hook.At(p.sync.Hooks, before...)) > 0 {
		p.attempt.Unit.HasWaited = true
	}
	if err := p.runWaves(ctx, p.attempt.Awaited || p.hooksNeedReadiness()); err != nil {
		return err
	}
	return p.runHooks(ctx, running, p.sync.Hooks, after...)
}

// hooksNeedReadiness reports whether the hooks after the objects wait for them even with wait = false. Argo CD's
// do. Helm's do not, since the pods may need such a hook in order to get ready.
func (p *phases) hooksNeedReadiness() bool {
	events := []object.Event{object.PostSync}
	if !p.driver.Session.Record().Applications[p.attempt.Path].AsHelm {
		events = append(events, p.sync.Post)
	}
	return len(hook.At(p.sync.Hooks, events...)) > 0
}

// afterFailure runs the SyncFail hooks and the delete policies. Their own faults are only warnings.
func (p *phases) afterFailure(ctx context.Context, failure error) {
	cleaning, cancel := session.Afterwards(ctx, p.driver.CleanupTime)
	defer cancel()
	var err error
	// An application that was stopped for a sibling's failure has not failed itself.
	if !errors.Is(failure, session.ErrStopped) || p.attempt.HasFailedBelow() {
		err = p.runHooks(cleaning, cleaning, p.sync.Hooks, object.SyncFail)
	}
	if err = errors.Join(err, p.hooks.CleanUp(cleaning, false)); err != nil {
		p.driver.Session.Warnings.Addf("After the failure of %s: %v", p.attempt.Path, err)
	}
}

// runWaves awaits each wave before the next. awaited asks for the last one to be awaited too.
func (p *phases) runWaves(ctx context.Context, awaited bool) error {
	s, path := p.driver.Session, p.attempt.Path
	waves := wavesOf(p.driver.Batch.Of(path), p.sync.Hooks, p.attempt.Children, s.Record().Applications)
	for i, w := range waves {
		// The first wave has only the implicit namespaces, which are neither shown nor waited for.
		isNumbered := w.number != order.FirstWave
		if isNumbered {
			s.Progress.Stage(path, fmt.Sprintf("wave %d", w.number))
		}
		isLast := i == len(waves)-1
		if err := p.runWave(ctx, w, awaited || !isLast); err != nil {
			return err
		}
		if isNumbered {
			p.attempt.Unit.HasWaited = true
		}
	}
	return nil
}

// runWave writes the wave's objects, and then awaits them, its hooks and its children side by side.
func (p *phases) runWave(ctx context.Context, w *wave, awaited bool) error {
	batch, running := p.driver.Batch, p.attempt.Unit.Running
	for _, task := range w.tasks {
		task.Schedule(p.attempt.Unit.HasWaited, awaited)
	}
	if err := p.runHooks(ctx, running, w.earlyHooks, object.Sync); err != nil {
		return err
	}
	for _, tier := range write.Tiers(w.tasks) {
		if running.Err() != nil {
			return session.ErrStopped
		}
		err := parallel.Each(tier, func(task *write.Task) error { return p.driver.handOverReplicas(ctx, task) })
		if err != nil {
			return err
		}
		if err := batch.Ensure(ctx, tier); err != nil {
			return err
		}
	}

	var parts []func() error
	for _, child := range w.children {
		parts = append(parts, func() error { return p.attempt.SyncChild(ctx, child, awaited) })
	}
	// A late hook may be waiting for an object that has failed, so a failure cuts it off.
	parts = append(parts, func() error { return p.runHooks(running, running, w.lateHooks, object.Sync) })
	if awaited {
		parts = append(parts, func() error { return batch.Writer.Await(running, w.tasks) })
	}
	return p.sideBySide(parts)
}

// sideBySide returns the failures of parts, and session.ErrStopped only if there is no other.
// In the last attempt the first failure stops the rest.
func (p *phases) sideBySide(parts []func() error) error {
	var isStopped atomic.Bool
	err := parallel.All(parts, func(part func() error) error {
		err := part()
		if errors.Is(err, session.ErrStopped) {
			isStopped.Store(true)
			return nil
		}
		if err != nil && p.attempt.IsLast {
			p.attempt.Unit.Stop()
		}
		return err
	})
	if err == nil && isStopped.Load() {
		return session.ErrStopped
	}
	return err
}

// runHooks is hook.Runner.Run for those of the hooks that run at the events. The last event names the phase.
func (p *phases) runHooks(ctx, starting context.Context, hooks []record.Hook, events ...object.Event) error {
	hooks = hook.At(hooks, events...)
	if len(hooks) == 0 {
		return nil
	}
	if phase := events[len(events)-1]; phase != object.Sync {
		p.driver.Session.Progress.Stage(p.attempt.Path, string(phase)+" hooks")
	}
	endTurn := p.driver.turns.take(hooks)
	defer endTurn()
	watch, watchErr := p.driver.watchPatches(ctx, p.attempt.Path)
	err := p.hooks.Run(ctx, starting, hooks, events...)
	if watchErr == nil {
		watchErr = watch.accept(ctx)
	}
	if watchErr != nil && ctx.Err() == nil {
		p.driver.Session.Warnings.Addf("What the hooks of %s have patched may show as drift: %v", p.attempt.Path, watchErr)
	}
	return err
}

// prepareHook makes what a hook needs. As in Helm, an install makes the CRDs of a chart's crds directory before
// its first hook, which may be there to fill or to migrate them.
func (p *phases) prepareHook(ctx context.Context, item record.Item) error {
	batch := p.driver.Batch
	var crds []*write.Task
	if p.sync.Pre == object.PreInstall {
		crds = slices.DeleteFunc(slices.Clone(batch.Of(p.attempt.Path)), func(task *write.Task) bool {
			return !task.IsInCRDsDirectory()
		})
	}
	return batch.Ensure(ctx, append(crds, batch.NeedsOf(item)...))
}
