package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// application syncs one application, as often as its retry policy allows. A child's
// failure is final, since the child has had its own attempts.
func (w *walk) application(ctx context.Context, u unit, path string, awaited bool) bool {
	for failures := 1; ; failures++ {
		pause, again := w.record.Applications[path].Policy.Retry.Pause(failures)
		t := &attempt{walk: w, unit: u, path: path, release: w.releases[path], isLast: !again}
		err := t.run(ctx, awaited)
		if err == nil || errors.Is(err, errStopped) {
			return err == nil
		}
		if deadline, limited := ctx.Deadline(); again && u.running.Err() == nil && (!limited || time.Until(deadline) > pause) {
			w.progress.Stage(path, fmt.Sprintf("attempt %d has failed, and the next starts in %s", failures, pause))
			if cluster.Pause(u.running, pause) == nil && w.reread(ctx, w.byPath[path]) == nil {
				w.reopen(w.byPath[path])
				cause, _, _ := strings.Cut(err.Error(), "\n")
				w.notes.add(fmt.Sprintf("An attempt at %s failed, and was repeated: %s", path, cause))
				continue
			}
		}
		w.fail(u, path, err)
		return false
	}
}

// reopen has the next attempt write again what has gone, or asks to be made anew. Its absence would pass for success.
func (w *walk) reopen(steps []*step) {
	for _, s := range steps {
		s.lock.Lock()
		if live := w.survey.get(s.ID); s.Role == record.Rendered && (live == nil || w.wantsAnew(s, live)) {
			s.written = false
		}
		s.lock.Unlock()
	}
}

// attempt is one pass of an application through its phases.
type attempt struct {
	*walk
	unit
	release
	path   string
	isLast bool
	runner *hookRunner
}

func (t *attempt) run(ctx context.Context, awaited bool) error {
	if t.record.Engine != spec.Direct {
		return t.deliverApplication(ctx, t.unit, t.path, awaited)
	}
	t.runner = &hookRunner{operation: t.operation, prepare: t.prepareHook, made: t.keepItem}
	err := t.runHooks(ctx, t.hooks, t.pre, object.PreSync)
	if t.hasWaited = t.hasWaited || len(hooksOf(t.hooks, t.pre, object.PreSync)) > 0; err == nil {
		err = t.waves(ctx, awaited || len(hooksOf(t.hooks, t.post, object.PostSync)) > 0)
	}
	if err == nil {
		err = t.runHooks(ctx, t.hooks, t.post, object.PostSync)
	}
	if err == nil {
		return t.runner.tidy(ctx, true)
	}
	// As in Argo CD, a sync that is interrupted has not failed.
	if errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	closing, cancel := afterwards(ctx, t.request.CleanupTime)
	defer cancel()
	var hookErr error
	if !errors.Is(err, errStopped) || t.hasFailed(t.path) {
		hookErr = t.runInTurn(closing, closing, t.hooks, object.SyncFail)
	}
	if hookErr = errors.Join(hookErr, t.runner.tidy(closing, false)); hookErr != nil {
		t.notes.add(fmt.Sprintf("After the failure of %s: %v", t.path, hookErr))
	}
	return err
}

// member is an object, a Sync hook or a child application in a wave.
type member struct {
	wave  int
	step  *step
	hook  *record.Hook
	child string
}

func (t *attempt) waves(ctx context.Context, awaited bool) error {
	var members []member
	for _, s := range t.byPath[t.path] {
		members = append(members, member{wave: s.wave(), step: s})
	}
	for _, hook := range hooksOf(t.hooks, object.Sync) {
		wave, _ := object.WaveOf(hook.Object())
		members = append(members, member{wave: wave, hook: &hook})
	}
	for _, child := range t.children[t.path] {
		members = append(members, member{wave: t.record.Applications[child].Wave, child: child})
	}
	waves := order.Group(members, func(m member) int { return m.wave })
	for i, wave := range waves {
		if number := wave[0].wave; number != order.FirstWave {
			t.progress.Stage(t.path, fmt.Sprintf("wave %d", number))
		}
		if err := t.wave(ctx, wave, awaited || i < len(waves)-1); err != nil {
			return err
		}
		t.hasWaited = t.hasWaited || wave[0].wave != order.FirstWave
	}
	return nil
}

// wave writes its objects, and then awaits them, its hooks and its children side by side.
func (t *attempt) wave(ctx context.Context, members []member, gate bool) error {
	var steps []*step
	var early, late []record.Hook
	var tasks []func() error
	for _, m := range members {
		switch {
		case m.step != nil:
			steps = append(steps, m.step)
			m.step.late.Store(t.hasWaited)
			m.step.gates.CompareAndSwap(false, gate)
		case m.hook != nil && order.IsNeededByOthers(m.hook.ID):
			early = append(early, *m.hook)
		case m.hook != nil:
			late = append(late, *m.hook)
		default:
			tasks = append(tasks, func() error { return stoppedUnless(t.node(ctx, t.unit, m.child, gate)) })
		}
	}
	if err := t.runHooks(ctx, early, object.Sync); err != nil {
		return err
	}
	for _, tier := range order.ForApply(steps, (*step).id) {
		if t.running.Err() != nil {
			return errStopped
		}
		if err := forAll(tier, func(s *step) error { return t.ensure(ctx, s) }); err != nil {
			return err
		}
	}
	// Such a hook may be waiting for an object that has failed, so it is not awaited to its end.
	tasks = append(tasks, func() error { return t.runInTurn(t.running, t.running, late, object.Sync) })
	if gate {
		tasks = append(tasks, func() error { return t.awaitSteps(t.running, steps) })
	}
	var stopped atomic.Bool
	err := forAll(tasks, func(task func() error) error {
		err := task()
		if errors.Is(err, errStopped) {
			stopped.Store(true)
			return nil
		} else if err != nil && t.isLast {
			t.stop(errStopped)
		}
		return err
	})
	if err == nil && stopped.Load() {
		return errStopped
	}
	return err
}

// runHooks lets a hook finish that has started, since a migration that is cut off helps nobody.
func (t *attempt) runHooks(ctx context.Context, hooks []record.Hook, events ...object.Event) error {
	return t.runInTurn(ctx, t.running, hooks, events...)
}

// runInTurn starts no hook after starting has ended. Applications may have a hook of one name, and then take turns with it.
func (t *attempt) runInTurn(ctx, starting context.Context, hooks []record.Hook, events ...object.Event) error {
	if hooks = hooksOf(hooks, events...); len(hooks) == 0 {
		return nil
	}
	if phase := events[len(events)-1]; phase != object.Sync {
		t.progress.Stage(t.path, string(phase)+" hooks")
	}
	var names []string
	for _, hook := range hooks {
		names = append(names, hook.ID.String())
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		turn, _ := t.turns.LoadOrStore(name, &sync.Mutex{})
		turn.(*sync.Mutex).Lock()
		defer turn.(*sync.Mutex).Unlock()
	}
	return t.runner.run(ctx, starting, hooks, events...)
}

// prepareHook makes what a hook needs. As in Helm, a chart's CRDs come before its first
// hook, which may be there to fill or to migrate them.
func (t *attempt) prepareHook(ctx context.Context, item record.Item) error {
	crds := slices.DeleteFunc(slices.Clone(t.byPath[t.path]), func(s *step) bool {
		return !s.IsInCRDsDirectory() || t.pre != object.PreInstall
	})
	return forEach(slices.Concat(crds, t.needsOf(item)), func(s *step) error { return t.ensure(ctx, s) })
}
