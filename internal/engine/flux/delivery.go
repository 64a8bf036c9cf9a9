package flux

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// delivery takes one source of an application from its repository into the cluster. Each
// of Flux's objects on that way acts by its own interval, so each is asked in turn.
type delivery struct {
	request    delegate.Delivery
	reconciler reconciler
	// consumer is the HelmRelease or the Kustomization, and revision the reviewed one.
	consumer *control.Object
	revision string
}

func (d delivery) run(ctx context.Context) error {
	defer d.request.Await(d.consumer.String(), "")
	s := stateOf(d.consumer)
	template := object.Map(d.consumer.Object, "spec", "chart", "spec")
	from := s.source()
	kind := spec.GitRepository.GroupVersion().WithKind(from.Kind)
	source, err := control.Get(ctx, d.request.Client, kind, d.consumer.GetNamespace(), from.Name)
	if source == nil {
		missing := fmt.Errorf("the %s %s is gone", from.Kind, from.Name)
		return cmp.Or(err, hint.With(missing, "Apply the gitops_helm_source that has it, or plan again."))
	}
	if err := d.reconciler.flux.Check(source.Unstructured); err != nil {
		return err
	}
	// A release that has run out of retries stays so until its spec changes, or it is reset.
	extra := map[string]bool{resetAt: s.isStalled(), forceAt: d.request.Work == delegate.Repeat}
	// Flux may act as soon as it has been written to.
	d.request.Starting()
	var artifact string
	if from.Kind != spec.HelmRepository.Kind {
		err = d.reconciler.reconcile(ctx, source, nil)
		artifact = stateOf(source).Status.Artifact.Revision
	}
	if err == nil && template != nil {
		artifact, err = d.buildChart(ctx, source, template)
	}
	if err != nil {
		return err
	}
	// This run, or an earlier one, may have frozen the consumer.
	if err := setFrozen(ctx, d.consumer, false); err != nil {
		return err
	}
	if !isRevision(artifact, d.revision) {
		if d.request.Work == delegate.Restore {
			return hint.With(fmt.Errorf("%s follows its source by itself, and so stays at %s", d.consumer, artifact),
				"Revert the commit, or set target_revision.")
		}
		d.request.Warn(fmt.Sprintf("%s follows its source by itself, and is at %s. The plan showed %s.",
			d.consumer, artifact, d.revision))
	}
	if d.consumer.GetKind() != spec.HelmRelease.Kind {
		return d.apply(ctx, artifact, nil)
	}
	if err := d.apply(ctx, artifact, extra); err != nil {
		return err
	}
	// Any upgrade heals drift. Forcing one beside that of a change would run the hooks twice.
	if len(d.request.Drifted) == 0 || d.hasReleased() {
		return nil
	}
	return d.apply(ctx, artifact, map[string]bool{forceAt: true})
}

// hasReleased reports whether Flux has made a release since the HelmRelease was written.
func (d delivery) hasReleased() bool {
	return !slices.ContainsFunc(d.request.Before, func(before *unstructured.Unstructured) bool {
		return before.GetUID() == d.consumer.GetUID() &&
			control.Decode[state](before).release() == stateOf(d.consumer).release()
	})
}

// apply asks the consumer until it has applied an artifact. Its controller's cache of the source may lag.
func (d delivery) apply(ctx context.Context, artifact string, extra map[string]bool) error {
	for attempt, pause := 1, cluster.Backoff(); ; attempt++ {
		if err := d.reconciler.reconcile(ctx, d.consumer, extra); err != nil {
			return err
		}
		deployed := stateOf(d.consumer).deployed()
		if deployed == artifact || isRevision(deployed, artifact) {
			return nil
		}
		if attempt == attempts {
			return hint.With(fmt.Errorf("%s has applied %s, and its source has %s", d.consumer, deployed, artifact),
				"Apply again.")
		}
		if err := cluster.Pause(ctx, pause()); err != nil {
			return err
		}
		extra = nil
	}
}
