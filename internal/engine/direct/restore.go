package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// Obstacle is always empty: the provider's own rollback spares what was there before the apply.
func (*Driver) Obstacle() string { return "" }

// Restore writes back the objects of the last good render that may have been changed. It runs no hook, and has
// no wave wait for another: the sooner all is back, the better.
func (d *Driver) Restore(ctx context.Context, rollback recovery.Rollback) error {
	tasks := d.restoreEntries(rollback)
	if err := d.Session.Reread(ctx, write.ItemsOf(tasks)); err != nil {
		return err
	}
	tasks = d.withoutTaken(tasks, rollback.Good)
	var errs []error
	for _, tier := range write.Tiers(tasks) {
		err := parallel.All(tier, func(task *write.Task) error { return d.writeBack(ctx, task, rollback.Good[task.ID]) })
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil || !rollback.Awaited {
		return err
	}
	tasks = slices.DeleteFunc(tasks, func(task *write.Task) bool { return !d.isAwaitedAfterRollback(task) })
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
	if err := d.Batch.Writer.Write(ctx, task); err != nil {
		return err
	}
	if existed && task.GroupKind() == statefulSet {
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
