package delegate

import (
	"context"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/walk"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
)

// Config is what a Driver works with.
type Config struct {
	Session    *session.Session
	Waiter     *wait.Waiter
	Batch      *write.Batch
	Controller Controller
	// WorkOf says why the application at path is delivered, and false if it is not.
	WorkOf func(path string) (work Work, isWanted bool)
	// PrunesNothing overrides the applications' policies.
	PrunesNothing bool
	// Hooks are the tree's. The controller runs them, and the provider only looks at them.
	Hooks []record.Hook
	// Outline has the workloads that the plan has found a controller to have added since the last apply. It may be nil.
	Outline *record.Record
}

// Driver is the walk.Driver of the engines that delegate.
type Driver struct {
	config Config
	// known are the workloads that the record or the plan had before the first delivery, by path.
	known map[string][]record.Item
	// started holds the paths of the applications whose workloads the controller may have changed.
	started sync.Map
}

// NewDriver returns a driver that has delivered nothing yet.
func NewDriver(config Config) *Driver {
	known := map[string][]record.Item{}
	entries := slices.Concat(config.Session.Inventory.Entries(), record.Sorted(config.Outline.EntriesByID()))
	for _, entry := range entries {
		if !entry.IsDelegated() {
			continue
		}
		for _, path := range entry.Paths {
			known[path] = append(known[path], entry.Item)
		}
	}
	return &Driver{config: config, known: known}
}

// SyncSet has the controller generate a set's applications, unless that is left to the provider.
func (d *Driver) SyncSet(ctx context.Context, unit walk.Unit, path string) error {
	if !d.config.Session.Record().Engine.Nests() {
		return nil
	}
	return newHandover(d, unit, path).run(ctx, false, &children{})
}

// SyncApplication has the controller deliver an application, and then its children.
func (d *Driver) SyncApplication(ctx context.Context, attempt walk.Attempt) error {
	below := newChildren(ctx, attempt, d.config.Session.Record().Applications)
	defer below.early.Wait()
	return newHandover(d, attempt.Unit, attempt.Path).run(ctx, attempt.Awaited, below)
}

func (d *Driver) markStarted(path string) { d.started.Store(path, true) }

func (d *Driver) hasStarted(path string) bool {
	_, found := d.started.Load(path)
	return found
}

// mayHaveStarted is hasStarted, or that of an application above. A nested application may sync by itself.
func (d *Driver) mayHaveStarted(path string) bool {
	if d.hasStarted(path) {
		return true
	}
	parent := record.Parent(path)
	return parent != "" && d.config.Session.Record().Engine.Nests() && d.mayHaveStarted(parent)
}
