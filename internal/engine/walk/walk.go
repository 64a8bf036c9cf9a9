// Package walk takes a tree through an apply: each set step by step, and each application as often as its retry
// policy allows. A Driver does the work on each application, and calls back for its children.
package walk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Driver syncs single applications and sets, by the provider's own writes or through a controller.
// Both methods are called concurrently, and return session.ErrStopped if they ended for another's failure.
type Driver interface {
	// SyncApplication makes one attempt at an application and its children.
	SyncApplication(ctx context.Context, attempt Attempt) error
	// SyncSet readies a set for the syncs of its applications, which follow.
	SyncSet(ctx context.Context, unit Unit, path string) error
}

// Options are the settings of a walk.
type Options struct {
	// Awaited asks for the last objects to be ready too.
	Awaited bool
	// Moved holds, by path, the applications that are awaited in any case, since their former objects are pruned next.
	Moved map[string]bool
}

// Outcome is how far a walk got.
type Outcome struct {
	// Synced holds, by path, the applications and sets that have been synced to their end.
	Synced map[string]bool
	// Finished are the applications that stay as they are if another has failed: the synced ones of a root set.
	Finished []string
}

// Run syncs the active applications of the session's record. Its outcome holds even with an error.
func Run(ctx context.Context, s *session.Session, batch *write.Batch, driver Driver, options Options) (Outcome, error) {
	rec := s.Record()
	w := &walk{
		session: s, batch: batch, driver: driver, moved: options.Moved,
		root: rec.RootPath(), children: childrenOf(rec.Applications), results: &results{synced: map[string]bool{}},
	}
	s.Progress.Count(batch.CountRendered(), "ready")
	whole := newUnit(ctx)
	defer whole.Stop()
	succeeded := w.sync(ctx, whole, w.root, options.Awaited)

	outcome := Outcome{Synced: w.results.synced}
	if rec.Applications[w.root].IsSet() {
		outcome.Finished = slices.DeleteFunc(w.children[w.root], func(path string) bool { return !outcome.Synced[path] })
	}
	err := w.results.err(w.root)
	if !succeeded && err == nil {
		err = hint.With(session.WhyEnded(ctx), "Apply again. Raise timeouts if it only needs longer.")
	}
	return outcome, err
}

func childrenOf(applications record.Applications) map[string][]string {
	children := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(applications)) {
		if applications[path].IsActive() {
			parent := record.Parent(path)
			children[parent] = append(children[parent], path)
		}
	}
	return children
}

type walk struct {
	session *session.Session
	batch   *write.Batch
	driver  Driver
	moved   map[string]bool

	root string
	// children are the paths of the active applications and sets, by the path of their parent.
	children map[string][]string
	results  *results
}

// sync syncs an application or a set and all below it, unless that is done.
// With awaited, they are ready when it has succeeded.
func (w *walk) sync(ctx context.Context, unit Unit, path string, awaited bool) (succeeded bool) {
	if w.results.isSynced(path) {
		return true
	}
	if unit.Running.Err() != nil {
		return false
	}
	defer w.session.Progress.Stage(path, "")
	var err error
	if w.session.Record().Applications[path].IsSet() {
		err = w.syncSet(ctx, unit, path, awaited)
	} else {
		err = w.syncApplication(ctx, unit, path, awaited || w.moved[path])
	}
	w.results.add(path, err)
	if err != nil && !errors.Is(err, session.ErrStopped) {
		unit.Stop()
	}
	return err == nil
}

// syncApplication makes as many attempts as the retry policy allows. A child's failure is final, since the
// child has had its own attempts.
func (w *walk) syncApplication(ctx context.Context, unit Unit, path string, awaited bool) error {
	retry := w.session.Record().Applications[path].Policy.Retry
	for number := 1; ; number++ {
		pause, mayRetry := retry.Pause(number)
		err := w.driver.SyncApplication(ctx, Attempt{
			Path: path, Children: w.children[path], Unit: unit, Awaited: awaited, IsLast: !mayRetry, walk: w,
		})
		if err == nil || errors.Is(err, session.ErrStopped) {
			return err
		}
		if !mayRetry || unit.Running.Err() != nil || !hasTimeFor(ctx, pause) {
			return err
		}
		w.session.Progress.Stage(path, fmt.Sprintf("attempt %d has failed, and the next starts in %s", number, pause))
		if cluster.Pause(unit.Running, pause) != nil {
			return err
		}
		if w.batch.Reopen(ctx, path) != nil {
			return err
		}
		cause, _, _ := strings.Cut(err.Error(), "\n")
		w.session.Warnings.Addf("An attempt at %s failed, and was repeated: %s", path, cause)
	}
}

func hasTimeFor(ctx context.Context, pause time.Duration) bool {
	deadline, isLimited := ctx.Deadline()
	return !isLimited || time.Until(deadline) > pause
}

// syncSet starts each step of a set when the one before is ready, and no application after a failure.
func (w *walk) syncSet(ctx context.Context, unit Unit, set string, awaited bool) error {
	if err := w.driver.SyncSet(ctx, unit, set); err != nil {
		return err
	}
	applications := w.session.Record().Applications
	steps := order.Group(w.children[set], func(path string) int {
		return cmp.Or(applications[path].Step, applications[path].Wave)
	})
	for i, members := range steps {
		if number := applications[members[0]].Step; number > 0 {
			w.session.Progress.Stage(set, fmt.Sprintf("step %d", number))
		}
		isLastStep := i == len(steps)-1
		if !w.syncStep(ctx, unit, members, awaited || !isLastStep) {
			return session.ErrStopped
		}
		unit.HasWaited = true
	}
	return nil
}

// syncStep syncs the applications of one step of a set, at most MaxUpdate at once.
func (w *walk) syncStep(ctx context.Context, unit Unit, members []string, awaited bool) (succeeded bool) {
	width := cmp.Or(w.session.Record().Applications[members[0]].MaxUpdate, len(members))
	// An application gives up its slot only when it is ready.
	awaited = awaited || width < len(members)
	slots := make(chan struct{}, width)
	var hasFailed atomic.Bool
	var group sync.WaitGroup
	for i, path := range members {
		slots <- struct{}{}
		// Applications that start together do so whichever of them fails first.
		isQueued := i >= width
		if isQueued && hasFailed.Load() {
			break
		}
		group.Go(func() {
			defer func() { <-slots }()
			own := unit
			if record.Parent(path) == w.root {
				own = newUnit(ctx)
				defer own.Stop()
			}
			own.HasWaited = unit.HasWaited || isQueued
			if !w.sync(ctx, own, path, awaited) {
				hasFailed.Store(true)
			}
		})
	}
	group.Wait()
	return !hasFailed.Load()
}
