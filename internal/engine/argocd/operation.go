package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	// An operation that has not moved for stallTime, and waits for nothing that is at work, is stuck.
	stallTime = 30 * time.Second
	attempts  = 3
)

// errInterrupted means that an operation has ended for a reason that is not the application's.
var errInterrupted = errors.New("the sync has been stuck, or has given way to another")

// operate runs one sync to its end.
func (a application) operate(ctx context.Context, d delegate.Delivery, sync syncRequest) (err error) {
	for range attempts {
		token := control.Token()
		if err = a.start(ctx, d, sync, token); err == nil {
			err = a.follow(ctx, d, token, sync.list())
		}
		if !errors.Is(err, errInterrupted) {
			return err
		}
	}
	return hint.With(fmt.Errorf("%s: %d times over, %w", a, attempts, err),
		"Look at the operation in Argo CD, and apply again.")
}

// start asks for a sync once no other is under way. What is left of an earlier one would be resumed, so it goes.
func (a application) start(ctx context.Context, d delegate.Delivery, sync syncRequest, token string) error {
	request := operation{Sync: sync, Info: []info{{owner.FieldManager, token}}}
	request.InitiatedBy.Username = owner.FieldManager
	for {
		err := a.Change(ctx, func() map[string]any {
			if a.state().Operation != nil {
				return nil
			}
			return map[string]any{"operation": request, "status": map[string]any{"operationState": nil}}
		})
		if err != nil {
			return err
		}
		// The token tells, since the answer to a request that the server has taken may have been lost.
		if current := a.state().Operation; current != nil && current.token() == token {
			return nil
		}
		if _, err := a.awaitIdle(ctx, d, sync.list()); err != nil {
			return err
		}
	}
}

// follow waits for the operation with a token, and returns its outcome.
func (a application) follow(ctx context.Context, d delegate.Delivery, token string, wanted []string) error {
	isOurs := func(s state) bool {
		return s.Status.OperationState != nil && s.Status.OperationState.Operation.token() == token
	}
	isOver := func(s state) bool { return s.Operation == nil || s.Operation.token() != token }
	a.tell("Argo CD has yet to start the sync")
	hasStarted := func() bool { return isOurs(a.state()) || isOver(a.state()) }
	if err := a.program.Await(ctx, a.Object, hasStarted, nil); err != nil {
		return err
	}
	stuck, err := a.watch(ctx, d, func(s state) bool {
		if isOurs(s) && len(s.Status.OperationState.SyncResult.Resources) > 0 {
			d.Starting()
		}
		return isOver(s) || s.Status.OperationState.isBlocked()
	}, func(time.Duration) bool { return false })
	s := a.state()
	switch last := s.Status.OperationState; {
	case err != nil:
		d.Starting()
		return err
	case stuck:
		a.report.Warn(fmt.Sprintf("The sync of %s was stuck (%s), and was terminated and started again.", a, last.Message))
		return cmp.Or(a.terminate(ctx), errInterrupted)
	case !isOurs(s):
		return errInterrupted
	case last.isBlocked():
		// It would otherwise run whenever the window opens.
		return cmp.Or(a.terminate(ctx), refusal(a.Object, last.Message))
	case last.hasLostAHook():
		// Whether Argo CD notices that, or stays stuck, is chance.
		a.report.Warn(fmt.Sprintf("The sync of %s has lost a hook (%s), and was started again.", a, last.Message))
		return errInterrupted
	case last.Phase != succeeded:
		return hint.With(fmt.Errorf("Argo CD has failed to sync %s: %s", a, last.failure()), "Correct it, and apply again.")
	case !last.SyncResult.are(wanted):
		got, want := strings.Join(last.SyncResult.list(), ", "), strings.Join(wanted, ", ")
		return hint.With(fmt.Errorf("Argo CD has synced %s at %s, and not at %s", a, got, want), "Plan again.")
	}
	return nil
}

// watch follows the present operation until isDone, or until it is stuck. isOverdue is given the time since the
// operation last moved, and can declare it stuck even while what it waits for is at work.
func (a application) watch(
	ctx context.Context, d delegate.Delivery, isDone func(state) bool, isOverdue func(still time.Duration) bool,
) (stuck bool, err error) {
	var seen string
	moved := time.Now()
	for {
		done, err := a.AwaitFor(ctx, stallTime/6, func() bool {
			s := a.state()
			if last := s.Status.OperationState; last != nil && object.Canonical(last) != seen {
				seen, moved = object.Canonical(last), time.Now()
				a.tell("syncing: " + cmp.Or(last.Message, strings.ToLower(last.Phase)))
				for _, r := range last.awaited() {
					if spec.IsNodeKind(r.id().GroupKind()) && strings.Contains(last.Message, "healthy state of "+r.Group+"/"+r.Kind) {
						d.Needs(r.Name)
					}
				}
			}
			return isDone(s)
		})
		if done || err != nil {
			return false, err
		}
		if still := time.Since(moved); isOverdue(still) || still > stallTime && a.isIdling(ctx, d) {
			return true, nil
		}
	}
}

// isIdling reports that the operation waits for things of which none is at work, such as a hook that its
// TTL has removed.
func (a application) isIdling(ctx context.Context, d delegate.Delivery) bool {
	last := a.state().Status.OperationState
	if last == nil || !d.Watched || len(last.awaited()) == 0 {
		return false
	}
	return !slices.ContainsFunc(last.awaited(), func(r resource) bool {
		// Argo CD may have its own idea of when any other resource is healthy.
		return r.HookType == "" || d.IsAtWork(ctx, r.kind(), r.Namespace, r.Name)
	})
}

// awaitIdle sees the end of an operation that is under way, and reports whether there was one.
func (a application) awaitIdle(ctx context.Context, d delegate.Delivery, wanted []string) (waited bool, err error) {
	if a.state().Operation == nil {
		return false, nil
	}
	a.tell("another sync is under way")
	allowance := cluster.Forever
	if deadline, isLimited := ctx.Deadline(); isLimited {
		allowance = time.Until(deadline) / 3
	}
	isOver := func(s state) bool { return s.Operation == nil || d.Work == delegate.Restore || isObsolete(s, wanted) }
	_, err = a.watch(ctx, d, isOver, func(still time.Duration) bool {
		// An automated sync of what is wanted is as good as ours, and gets as long.
		isAsGoodAsOurs := a.state().isAutomated() && a.state().isOperationAt(wanted)
		return still >= allowance && !isAsGoodAsOurs
	})
	if s := a.state(); err == nil && s.Operation != nil {
		if last := s.Status.OperationState; last != nil && d.Work != delegate.Restore {
			a.report.Warn(fmt.Sprintf("An earlier sync of %s was stuck or out of date (%s), and was terminated.",
				a, last.Message))
		}
		err = a.terminate(ctx)
	}
	return true, err
}

// isObsolete reports that there is no point in waiting for the present operation. Someone else's hook is not cut off.
func isObsolete(s state, wanted []string) bool {
	last := s.Status.OperationState
	switch {
	case last == nil || last.Phase != running:
		return false
	case last.isBlocked() || last.FinishedAt != "":
		// A running operation with a finishing time has failed, and waits for its retry.
		return true
	case s.isOperationAt(wanted) || len(last.awaited()) == 0:
		return false
	}
	isOurs := last.Operation.token() != ""
	runsHook := slices.ContainsFunc(last.awaited(), func(r resource) bool { return r.HookType != "" })
	return isOurs || !runsHook
}

// terminate ends the present operation. It withdraws an operation that Argo CD has not taken up,
// or that a sync window keeps Argo CD from ending.
func (a application) terminate(ctx context.Context) error {
	a.tell("terminating its sync")
	err := a.Change(ctx, func() map[string]any {
		s := a.state()
		switch last := s.Status.OperationState; {
		case s.Operation == nil:
			return nil
		case last == nil || last.isBlocked():
			return map[string]any{"operation": nil, "status": map[string]any{"operationState": nil}}
		case last.Phase != running:
			return nil
		}
		return map[string]any{"status": map[string]any{"operationState": map[string]any{"phase": terminating}}}
	})
	if err != nil {
		return err
	}
	return a.program.Await(ctx, a.Object, func() bool {
		s := a.state()
		// An automated sync may follow at once.
		return s.Operation == nil || s.Status.OperationState == nil || s.Status.OperationState.Phase == running
	}, nil)
}
