package flux

import (
	"cmp"
	"context"
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// The annotations that ask Flux for work.
const (
	requestedAt = "reconcile.fluxcd.io/requestedAt"
	forceAt     = "reconcile.fluxcd.io/forceAt"
	resetAt     = "reconcile.fluxcd.io/resetAt"
)

// attempts is how often Flux is asked for the same work.
const attempts = 8

// reconciler has single objects of Flux's reconciled, and tells report how that goes.
type reconciler struct {
	flux   Controller
	report delegate.Reporter
}

// reconcile asks for an object to be reconciled, and returns once that has left it ready.
func (r reconciler) reconcile(ctx context.Context, live *control.Object, extra map[string]bool) error {
	defer r.report.Await(live.String(), "")
	turn, _ := r.flux.turns.LoadOrStore(live.String(), make(chan struct{}, 1))
	select {
	case turn.(chan struct{}) <- struct{}{}:
		defer func() { <-turn.(chan struct{}) }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for attempt, pause := 1, cluster.Backoff(); ; attempt++ {
		if err := r.request(ctx, live, extra); err != nil {
			return err
		}
		s := stateOf(live)
		if s.isReady() {
			return nil
		}
		if !s.isPassing() || attempt == attempts {
			return hint.With(fmt.Errorf("%s has failed: %s", live, s.message()), "Correct it, and apply again.")
		}
		if err := cluster.Pause(ctx, pause()); err != nil {
			return err
		}
		isStalledRelease := s.isStalled() && live.GetKind() == spec.HelmRelease.Kind
		extra = map[string]bool{resetAt: isStalledRelease, forceAt: extra[forceAt]}
	}
}

// request sets requestedAt and the extra annotations to one token, and awaits its echo.
func (r reconciler) request(ctx context.Context, live *control.Object, extra map[string]bool) error {
	token := control.Token()
	annotations := map[string]string{requestedAt: token}
	for name, isWanted := range extra {
		if isWanted {
			annotations[name] = token
		}
	}
	if err := live.Annotate(ctx, annotations); err != nil {
		return err
	}
	err := r.await(ctx, live, func(s state) bool {
		// A later request, of someone else's, answers for ours too.
		// A new object has an echo before any work.
		return s.Status.LastHandledReconcileAt == live.GetAnnotations()[requestedAt] && s.isDecided()
	})
	return cmp.Or(err, r.flux.Check(live.Unstructured))
}

func (r reconciler) await(ctx context.Context, live *control.Object, answered func(state) bool) error {
	return r.flux.programs[live.Resource.Group].Await(ctx, live, func() bool {
		s := stateOf(live)
		r.report.Await(live.String(), s.message())
		return answered(s) || s.Spec.Suspend
	}, func() bool { return stateOf(live).isReconciling() })
}
