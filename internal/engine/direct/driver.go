// Package direct syncs applications by the provider's own writes: wave by wave, between their hooks.
package direct

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/hook"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/walk"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
)

// Driver is the walk.Driver of the direct engine.
type Driver struct {
	Session *session.Session
	Waiter  *wait.Waiter
	Batch   *write.Batch
	// Syncs say which hooks run, by path.
	Syncs map[string]recovery.Sync
	// HookObjects gets what the hooks make.
	HookObjects *hook.Objects
	// CleanupTime is for the hooks that follow a failure.
	CleanupTime time.Duration

	turns turns
}

// SyncSet has nothing to do: no object stands for a set in the cluster.
func (*Driver) SyncSet(context.Context, walk.Unit, string) error { return nil }

// SyncApplication takes an application through its phases.
func (d *Driver) SyncApplication(ctx context.Context, attempt walk.Attempt) error {
	return newPhases(d, attempt).run(ctx)
}

// turns make applications that have a hook of one name take turns with it.
type turns struct {
	// locks holds a *sync.Mutex for each name.
	locks sync.Map
}

// take waits for the turn of all hooks, and returns how to end it.
func (t *turns) take(hooks []record.Hook) (end func()) {
	var names []string
	for _, one := range hooks {
		names = append(names, one.ID.String())
	}
	var taken []*sync.Mutex
	// Every application locks in the same order, so that two cannot wait for each other.
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		stored, _ := t.locks.LoadOrStore(name, &sync.Mutex{})
		lock := stored.(*sync.Mutex)
		lock.Lock()
		taken = append(taken, lock)
	}
	return func() {
		for _, lock := range taken {
			lock.Unlock()
		}
	}
}
