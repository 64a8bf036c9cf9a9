package engine

import (
	"context"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/direct"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/hook"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/walk"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
)

// driver is all that differs between the provider's own apply and a controller's.
type driver interface {
	walk.Driver
	// Obstacle says why what the driver has synced must not be rolled back, or returns "".
	Obstacle() string
	// Restore brings back the last good render, and calls removeAdditions once what the render lacks may go.
	Restore(ctx context.Context, rollback recovery.Rollback, removeAdditions func(context.Context) error) error
}

// walkSettings say what one walk of a tree is to do.
type walkSettings struct {
	batch *write.Batch
	// syncs say which hooks run, by path. hookObjects gets what the provider's runs of them make.
	syncs       map[string]recovery.Sync
	hookObjects *hook.Objects
	cleanupTime time.Duration

	// Only a controller has a use for the remaining fields: what it is to do with each application, whether it may
	// prune, the hooks that it will run, and the workloads that the plan has seen.
	workOf        func(path string) (delegate.Work, bool)
	prunesNothing bool
	hooks         []record.Hook
	outline       *record.Record
}

// driverFor returns the driver of the engine that the session's record names.
func driverFor(
	s *session.Session, waiter *wait.Waiter, controllers delegate.Controllers, settings walkSettings,
) driver {
	engine := s.Record().Engine
	if !engine.Delegates() {
		return &direct.Driver{
			Session: s, Waiter: waiter, Batch: settings.batch,
			Syncs: settings.syncs, HookObjects: settings.hookObjects, CleanupTime: settings.cleanupTime,
		}
	}
	return delegate.NewDriver(delegate.Config{
		Session: s, Waiter: waiter, Batch: settings.batch, Controller: controllers[engine],
		WorkOf: settings.workOf, PrunesNothing: settings.prunesNothing, Hooks: settings.hooks, Outline: settings.outline,
	})
}

func hooksByPath(hooks []record.Hook) map[string][]record.Hook {
	byPath := map[string][]record.Hook{}
	for _, one := range hooks {
		byPath[one.Path()] = append(byPath[one.Path()], one)
	}
	return byPath
}

// supersedeHookObjects marks what the hooks of the synced applications have left before this run, and is not
// current. If no prune follows now, the next apply runs no hook, and could not tell it from what this run has left.
func supersedeHookObjects(s *session.Session, synced map[string]bool, current []record.Item) {
	isCurrent := map[object.ID]bool{}
	for _, item := range current {
		isCurrent[item.ID] = true
	}
	for _, earlier := range s.Journal.Entries {
		entry := s.Inventory.Entry(earlier.ID)
		if entry.Role == record.Hooked && synced[entry.Path()] && !isCurrent[entry.ID] {
			s.Inventory.Update(entry.ID, func(entry *record.Entry) { entry.Superseded = true })
		}
	}
}
