package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// Obstacle is always empty: the provider's own rollback spares what was there before the apply.
func (*Driver) Obstacle() string { return "" }

// firstTryTime is the longest that one object holds up the rollback of the others.
const firstTryTime = 10 * time.Second

// Restore writes back the objects of the last good render that may have been changed. It runs no hook, and has
// no wave wait for another: the sooner all is back, the better. What cannot be restored stops nothing else.
func (d *Driver) Restore(
	ctx context.Context, rollback recovery.Rollback, removeAdditions func(context.Context) error,
) error {
	tasks := d.restoreEntries(rollback)
	reading, cancel := withShare(ctx, 8, firstTryTime)
	defer cancel()
	// A write reads its object again if that has changed, so the rollback can do without this.
	_ = d.Session.Reread(reading, write.ItemsOf(tasks))
	first := d.writeAllBack(ctx, d.withoutTaken(tasks, rollback.Good), rollback, firstTryTime)

	// The failed pods may serve, and use the additions, until the restored ones are ready.
	isReady := false
	if len(first.blocked) == 0 {
		waiting, cancel := withShare(ctx, 2, cluster.Forever)
		defer cancel()
		isReady = d.awaitRestored(waiting, first.restored, rollback) == nil
	}
	removalErr := removeAdditions(ctx)
	if isReady {
		return errors.Join(unrestored(first.err), removalErr)
	}

	// What has blocked an object, such as a webhook of the failed render, may have been restored or removed by now.
	// A re-creation may have been cut off after its deletion.
	readErr := wait.RereadSettled(ctx, d.Session, write.ItemsOf(first.blocked))
	second := d.writeAllBack(ctx, first.blocked, rollback, 0)
	waitErr := d.awaitRestored(ctx, append(first.restored, second.restored...), rollback)
	return errors.Join(unrestored(errors.Join(first.err, second.err)), removalErr, readErr, waitErr)
}

// withShare limits a step to one of some equal parts of the time that is left, and to most.
func withShare(ctx context.Context, parts, most time.Duration) (context.Context, context.CancelFunc) {
	if deadline, isLimited := ctx.Deadline(); isLimited {
		most = min(most, time.Until(deadline)/parts)
	}
	return context.WithTimeout(ctx, most)
}

// writtenBack is the outcome of one pass over the objects to restore.
type writtenBack struct {
	restored []*write.Task
	// blocked are the tasks that ran out of their time. err is the failure of the rest.
	blocked []*write.Task
	err     error
}

// writeAllBack tries every task, tier by tier. limit, unless it is zero, is the most time that a tier gets.
func (d *Driver) writeAllBack(
	ctx context.Context, tasks []*write.Task, rollback recovery.Rollback, limit time.Duration,
) (outcome writtenBack) {
	var lock sync.Mutex
	for _, tier := range write.Tiers(tasks) {
		writing, cancel := ctx, func() {}
		if limit > 0 {
			writing, cancel = withShare(ctx, 8, limit)
		}
		err := parallel.All(tier, func(task *write.Task) error {
			err := d.writeBack(writing, task, rollback.Good[task.ID])
			lock.Lock()
			defer lock.Unlock()
			switch {
			case err == nil:
				outcome.restored = append(outcome.restored, task)
			case limit > 0 && writing.Err() != nil:
				outcome.blocked = append(outcome.blocked, task)
				return nil
			}
			return err
		})
		cancel()
		outcome.err = errors.Join(outcome.err, err)
	}
	return outcome
}

// unrestored replaces the next steps of refused writes. Those are for a change that the user wants, and may advise
// re-creating a claim.
func unrestored(err error) error {
	if err == nil {
		return nil
	}
	return hint.With(errors.New(err.Error()), "What could not be written back stays as the failed apply left it. "+
		"If a change cannot be taken back, as the growth of a claim cannot, keep it in the source.")
}

func (d *Driver) awaitRestored(ctx context.Context, tasks []*write.Task, rollback recovery.Rollback) error {
	if !rollback.Awaited {
		return nil
	}
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(task *write.Task) bool { return !d.isAwaitedAfterRollback(task) })
	d.Session.Progress.Count(len(tasks), "ready")
	return d.Batch.Writer.Await(ctx, tasks)
}

// restoreEntries puts back the entries whose objects need no write, and returns tasks for the others.
func (d *Driver) restoreEntries(rollback recovery.Rollback) []*write.Task {
	s := d.Session
	var tasks []*write.Task
	for _, good := range record.Sorted(rollback.Good) {
		now := s.Inventory.Entry(good.ID)
		switch recovery.RestorationOf(s.Record().Applications, good, now, s.Journal.MayBeWritten(good.ID)) {
		case recovery.Pass:
		case recovery.RestoreDescription:
			s.Inventory.Update(good.ID, func(entry *record.Entry) {
				entry.Item, entry.Forms = good.Item, good.Forms
				entry.Baseline, entry.Superseded = good.Baseline, good.Superseded
			})
		case recovery.RestoreEntry:
			s.Inventory.Set(*good)
		case recovery.RestoreObject:
			task := write.TaskOf(good)
			// A rollback may re-create what the failed apply was allowed to.
			task.Forced = rollback.Failed.Option(now.Item, "Force") == "true"
			// It never deletes data that has outlasted that apply, such as a claim that cannot shrink again.
			task.InPlace = prune.IsGuarded(good.Item, spec.Policy{}) && now.UID == good.UID
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// withoutTaken drops the tasks whose objects have another owner by now, since a rollback adopts nothing.
func (d *Driver) withoutTaken(tasks []*write.Task, good map[object.ID]*record.Entry) []*write.Task {
	s := d.Session
	var own []*write.Task
	for _, task := range tasks {
		obj := s.Live.Get(task.ID)
		if obj == nil || s.Record().Names().MayWrite(obj, s.Inventory.Entry(task.ID).UID) {
			own = append(own, task)
			continue
		}
		s.Warnings.Addf("%s is not rolled back: it %s.", task.ID, owner.Describe(obj))
		s.Inventory.Set(*good[task.ID])
	}
	return own
}

func (d *Driver) writeBack(ctx context.Context, task *write.Task, good *record.Entry) error {
	s := d.Session
	if s.Journal.HistoryOf(task.ID).Live == nil && good.HasRunAndGone() {
		return d.restoreAbsence(ctx, good)
	}
	existed := s.Live.Get(task.ID) != nil
	if err := d.handOverReplicas(ctx, task); err != nil {
		return err
	}
	if err := d.Batch.Writer.Write(ctx, task); err != nil {
		return err
	}
	if existed && task.GroupKind() == object.StatefulSet {
		return deleteStuckPods(ctx, s, d.Waiter, task.ID)
	}
	return nil
}

// restoreAbsence rolls back a Job that had run and gone before the apply. It does not run again for this.
func (d *Driver) restoreAbsence(ctx context.Context, good *record.Entry) error {
	s := d.Session
	obj := s.Live.Get(good.ID)
	if obj != nil && s.Record().Names().MayDelete(obj, s.Inventory.Entry(good.ID).UID) {
		if err := write.Delete(ctx, s, good.ID, s.Live.EndpointOf(good.ID), obj, ""); err != nil {
			return fmt.Errorf("removing %s: %w", good.ID, err)
		}
	}
	s.Live.Set(good.ID, nil)
	s.Inventory.Set(*good)
	return nil
}

// isAwaitedAfterRollback is false for an object that was not ready before the apply, with the same manifest.
// Waiting would not make it so.
func (d *Driver) isAwaitedAfterRollback(task *write.Task) bool {
	history := d.Session.Journal.HistoryOf(task.ID)
	wasReady := history.Live != nil && d.Session.HealthOf(task.Cluster, history.Live).Status.IsSettled()
	hadOtherManifest := history.Entry == nil || !history.Entry.HasManifestOf(task.Forms)
	return task.Role == record.Rendered && (wasReady || hadOtherManifest)
}
