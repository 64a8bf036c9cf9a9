package walk

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
)

// Unit is the part of a tree that fails together: all of it, or one application of a set that is the root.
type Unit struct {
	// Running ends, with session.ErrStopped, at the unit's first failure. Writes do not use it, since
	// a write that is cut off leaves its outcome unknown.
	Running context.Context
	// HasWaited reports that a wave, a hook or a step has been awaited on the way here, so that the
	// session's snapshot may be old.
	HasWaited bool

	cancel context.CancelCauseFunc
}

func newUnit(ctx context.Context) Unit {
	running, cancel := context.WithCancelCause(ctx)
	return Unit{Running: running, cancel: cancel}
}

// Stop ends Running.
func (u Unit) Stop() { u.cancel(session.ErrStopped) }

// Attempt is one pass of an application through a Driver.
type Attempt struct {
	Path string
	// Children are the paths of the applications and sets directly below it.
	Children []string
	Unit     Unit
	// Awaited asks for the application and its children to be ready when the attempt has succeeded.
	Awaited bool
	// IsLast reports that no other attempt follows a failure.
	IsLast bool

	walk *walk
}

// SyncChild syncs one of the Children, in the attempt's Unit. The walk reports a child's failure under the
// child's path, so the error is always session.ErrStopped.
func (a Attempt) SyncChild(ctx context.Context, path string, awaited bool) error {
	if !a.walk.sync(ctx, a.Unit, path, awaited) {
		return session.ErrStopped
	}
	return nil
}

// HasFailedBelow reports whether an application below this one has failed.
func (a Attempt) HasFailedBelow() bool { return a.walk.results.hasFailedWithin(a.Path) }
