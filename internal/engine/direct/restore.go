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
	steps := d.restoreEntries(rollback)
	if err := d.Session.Reread(ctx, write.ItemsOf(steps)); err != nil {
		return err
	}
	steps = d.withoutTaken(steps, rollback.Good)
	var errs []error
	for _, tier := range write.Tiers(steps) {
		err := parallel.All(tier, func(step *write.Step) error { return d.writeBack(ctx, step, rollback.Good[step.ID]) })
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil || !rollback.Awaited {
		return err
	}
	steps = slices.DeleteFunc(steps, func(step *write.Step) bool { return !d.isAwaitedAfterRollback(step) })
	d.Session.Progress.Count(len(steps), "ready")
	return d.Batch.Writer.Await(ctx, steps)
}

// restoreEntries puts back the entries whose objects need no write, and returns steps for the others.
func (d *Driver) restoreEntries(rollback recovery.Rollback) []*write.Step {
	s := d.Session
	var steps []*write.Step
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
			step := write.StepOf(good)
			// A rollback may re-create what the failed apply was allowed to.
			step.Forced = rollback.Failed.Option(now.Item, "Force") == "true"
			steps = append(steps, step)
		}
	}
	return steps
}

// withoutTaken drops the steps whose objects have another owner by now, since a rollback adopts nothing.
func (d *Driver) withoutTaken(steps []*write.Step, good map[object.ID]*record.Entry) []*write.Step {
	s := d.Session
	var own []*write.Step
	for _, step := range steps {
		obj := s.Live.Get(step.ID)
		if obj == nil || s.Record().Names().MayWrite(obj, s.Inventory.Entry(step.ID).UID) {
			own = append(own, step)
			continue
		}
		s.Warnings.Addf("%s is not rolled back: it %s.", step.ID, owner.Describe(obj))
		s.Inventory.Set(*good[step.ID])
	}
	return own
}

func (d *Driver) writeBack(ctx context.Context, step *write.Step, good *record.Entry) error {
	s := d.Session
	if s.Journal.HistoryOf(step.ID).Live == nil && good.HasRunAndGone() {
		return d.restoreAbsence(ctx, good)
	}
	existed := s.Live.Get(step.ID) != nil
	if err := d.Batch.Writer.Write(ctx, step); err != nil {
		return err
	}
	if existed && step.GroupKind() == statefulSet {
		return deleteStuckPods(ctx, s, d.Waiter, step.ID)
	}
	return nil
}

// restoreAbsence rolls back a Job that had run and gone before the apply. It does not run again for this.
func (d *Driver) restoreAbsence(ctx context.Context, good *record.Entry) error {
	s := d.Session
	obj := s.Live.Get(good.ID)
	if obj != nil && s.Record().Names().MayDelete(obj, s.Inventory.Entry(good.ID).UID) {
		if err := write.Delete(ctx, s, s.Live.EndpointOf(good.ID), obj, ""); err != nil {
			return fmt.Errorf("removing %s: %w", good.ID, err)
		}
	}
	s.Live.Set(good.ID, nil)
	s.Inventory.Set(*good)
	return nil
}

// isAwaitedAfterRollback is false for an object that was not ready before the apply, with the same manifest.
// Waiting would not make it so.
func (d *Driver) isAwaitedAfterRollback(step *write.Step) bool {
	history := d.Session.Journal.HistoryOf(step.ID)
	wasReady := history.Live != nil && d.Session.HealthOf(step.Cluster, history.Live).Status.IsSettled()
	hadOtherManifest := history.Entry == nil || !history.Entry.HasManifestOf(step.Forms)
	return step.Role == record.Rendered && (wasReady || hadOtherManifest)
}
