package flux

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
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

const attempts = 8

// delivery takes one source of an application from its repository into the cluster. Each
// of Flux's objects on that way acts by its own interval, so each is asked in turn.
type delivery struct {
	Controller
	engine.Delivery
	// consumer is the HelmRelease or the Kustomization, and revision the reviewed one.
	consumer *control.Object
	revision string
}

func (d delivery) run(ctx context.Context) error {
	defer d.Await(d.consumer.String(), "")
	s := stateOf(d.consumer)
	template := object.Map(d.consumer.Object, "spec", "chart", "spec")
	from := s.source()
	source, err := control.Get(ctx, d.Client, spec.GitRepository.GroupVersion().WithKind(from.Kind), d.consumer.GetNamespace(), from.Name)
	if source == nil {
		return cmp.Or(err, hint.With(fmt.Errorf("the %s %s is gone", from.Kind, from.Name), "Apply the gitops_helm_source that has it, or plan again."))
	}
	if err := d.Check(source.Unstructured); err != nil {
		return err
	}
	// A release that has run out of retries stays so until its spec changes, or it is reset.
	extra := map[string]bool{resetAt: s.isStalled(), forceAt: d.Work == engine.Repeat}
	// Flux may act as soon as it has been written to.
	d.Starting()
	var artifact string
	if from.Kind != spec.HelmRepository.Kind {
		err = d.reconcile(ctx, source, nil)
		artifact = stateOf(source).Status.Artifact.Revision
	}
	if err == nil && template != nil {
		artifact, err = d.buildChart(ctx, source, template)
	}
	if err != nil {
		return err
	}
	// An earlier run may have left the hold.
	if err := setHold(ctx, d.consumer, false); err != nil {
		return err
	}
	if !isRevision(artifact, d.revision) {
		if d.Work == engine.Restore {
			return hint.With(fmt.Errorf("%s follows its source by itself, and so stays at %s", d.consumer, artifact), "Revert the commit, or set target_revision.")
		}
		d.Note(fmt.Sprintf("%s follows its source by itself, and is at %s. The plan showed %s.", d.consumer, artifact, d.revision))
	}
	if d.consumer.GetKind() != spec.HelmRelease.Kind {
		return d.apply(ctx, artifact, nil)
	}
	// Any upgrade heals drift. Forcing one beside that of a change would run the hooks twice.
	if err := d.apply(ctx, artifact, extra); err != nil || len(d.Drifted) == 0 || d.hasReleased() {
		return err
	}
	return d.apply(ctx, artifact, map[string]bool{forceAt: true})
}

// hasReleased reports whether Flux has made a release since the HelmRelease was written.
func (d delivery) hasReleased() bool {
	return !slices.ContainsFunc(d.Before, func(before *unstructured.Unstructured) bool {
		return before.GetUID() == d.consumer.GetUID() && control.Decode[state](before).release() == stateOf(d.consumer).release()
	})
}

// apply asks the consumer until it has applied an artifact. Its controller's cache of the source may lag.
func (d delivery) apply(ctx context.Context, artifact string, extra map[string]bool) error {
	for attempt, pause := 1, cluster.Backoff(); ; attempt++ {
		if err := d.reconcile(ctx, d.consumer, extra); err != nil {
			return err
		}
		deployed := stateOf(d.consumer).deployed()
		if deployed == artifact || isRevision(deployed, artifact) {
			return nil
		} else if attempt == attempts {
			return hint.With(fmt.Errorf("%s has applied %s, and its source has %s", d.consumer, deployed, artifact), "Apply again.")
		}
		if err := cluster.Pause(ctx, pause()); err != nil {
			return err
		}
		extra = nil
	}
}

// reconcile asks for an object to be reconciled, and returns once that has left it ready.
func (d delivery) reconcile(ctx context.Context, live *control.Object, extra map[string]bool) error {
	defer d.Await(live.String(), "")
	turn, _ := d.turns.LoadOrStore(live.String(), make(chan struct{}, 1))
	select {
	case turn.(chan struct{}) <- struct{}{}:
		defer func() { <-turn.(chan struct{}) }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for attempt, pause := 1, cluster.Backoff(); ; attempt++ {
		if err := d.request(ctx, live, extra); err != nil {
			return err
		}
		s := stateOf(live)
		if s.isReady() {
			return nil
		} else if !s.isPassing() || attempt == attempts {
			return hint.With(fmt.Errorf("%s has failed: %s", live, s.message()), "Correct it, and apply again.")
		}
		if err := cluster.Pause(ctx, pause()); err != nil {
			return err
		}
		extra = map[string]bool{resetAt: s.isStalled() && live.GetKind() == spec.HelmRelease.Kind, forceAt: extra[forceAt]}
	}
}

// request sets requestedAt and the extra annotations to one token, and awaits its echo.
func (d delivery) request(ctx context.Context, live *control.Object, extra map[string]bool) error {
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
	err := d.await(ctx, live, func(s state) bool {
		// A later request, of someone else's, answers for ours too.
		// A new object has an echo before any work.
		return s.Status.LastHandledReconcileAt == live.GetAnnotations()[requestedAt] && s.isDecided()
	})
	return cmp.Or(err, d.Check(live.Unstructured))
}

func (d delivery) await(ctx context.Context, live *control.Object, answered func(state) bool) error {
	return d.programs[live.Resource.Group].Await(ctx, live, func() bool {
		s := stateOf(live)
		d.Await(live.String(), s.message())
		return answered(s) || s.Spec.Suspend
	}, func() bool { return stateOf(live).isReconciling() })
}
