package delegate

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/walk"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
)

// Obstacle says why the controller must not be asked to roll back what this driver has delivered, or returns "".
func (d *Driver) Obstacle() string {
	var workloads []record.Item
	for _, task := range d.config.Batch.Tasks() {
		if task.IsDelegated() && d.mayHaveStarted(task.Path()) {
			workloads = append(workloads, task.Item)
		}
	}
	s := d.config.Session
	return recovery.Obstacle(s.Record().Good, workloads, s.Journal.HistoryOf)
}

// Restore writes back what the controller had been handed, and has it sync the earlier revisions of the
// applications that it has started to change.
func (d *Driver) Restore(
	ctx context.Context, rollback recovery.Rollback, removeAdditions func(context.Context) error,
) error {
	s := d.config.Session
	var tasks []*write.Task
	for _, good := range record.Sorted(rollback.Good) {
		if good.IsDelegated() {
			s.Inventory.Set(*good)
		}
		if good.Manifest != nil && good.Role == record.Rendered && !s.Record().Applications.IsHeld(good.Item) {
			tasks = append(tasks, write.TaskOf(good))
		}
	}
	// Argo CD may still be deleting an application that the apply has dropped.
	if err := wait.RereadSettled(ctx, s, write.ItemsOf(tasks)); err != nil {
		return err
	}

	config := d.config
	config.Batch = write.NewBatch(d.config.Batch.Writer, tasks)
	config.Hooks = nil
	config.WorkOf = func(path string) (Work, bool) { return Restore, d.needsRestoring(path, rollback.Failed) }
	_, err := walk.Run(ctx, s, config.Batch, NewDriver(config), walk.Options{Awaited: rollback.Awaited})
	if err != nil {
		// A controller prunes only after a sync that has succeeded, so there is no removal to wait for.
		return err
	}
	return removeAdditions(ctx)
}

// needsRestoring reports whether the controller may have moved an application away from the last good render.
// failed are the applications as the failed apply had them.
func (d *Driver) needsRestoring(path string, failed record.Applications) bool {
	s := d.config.Session
	was, found := failed[path]
	isDropped := !found || was.Gone && !was.Spared
	if isDropped && s.Record().Engine.Nests() {
		// The sync of its parent may have deleted it.
		return s.Journal.Resumes || d.mayHaveStarted(path)
	}
	isChanged := was.Synced != s.Record().Applications[path].Synced
	return isChanged && (s.Journal.Resumes || d.hasStarted(path))
}
