package flux

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

var _ delegate.Nester = Controller{}

// nestedDelivery takes the changed nodes of a nested tree into the cluster.
type nestedDelivery struct {
	delegate.NestedDelivery
	reconciler reconciler
	// fetched holds one fetch for each generation of a source, since many nodes share one.
	fetched sync.Map
}

// FetchNested asks only the sources that are ready. One that is not may be about to be mended, or has no controller.
func (c Controller) FetchNested(ctx context.Context, request delegate.NestedDelivery) {
	d := &nestedDelivery{NestedDelivery: request, reconciler: reconciler{c, request.Reporter}}
	// DeliverNested reports what fails.
	_ = parallel.Each(slices.Concat(request.Steps...), func(node *tree.Node) error {
		for _, id := range slices.Backward(node.Flux.Sources) {
			if source, _ := d.getSource(ctx, id); source != nil && stateOf(source).isReady() {
				_ = d.fetch(ctx, source)
			}
		}
		return nil
	})
}

// DeliverNested asks each node's sources and then the node itself to reconcile, step by step.
func (c Controller) DeliverNested(ctx context.Context, request delegate.NestedDelivery) error {
	d := &nestedDelivery{NestedDelivery: request, reconciler: reconciler{c, request.Reporter}}
	for _, step := range request.Steps {
		err := parallel.All(step, func(node *tree.Node) error {
			if err := d.deliver(ctx, node); err != nil {
				return hint.With(&tree.Error{Path: node.Path, Err: err}, "Apply again. Raise timeouts if it only needs longer.")
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// get returns nil also for an object in a cluster that only Flux reaches.
func (d *nestedDelivery) get(ctx context.Context, id object.ID, apiVersion string) (*control.Object, error) {
	if !d.Clusters.Fleet.Reaches(ctx, id.Cluster) {
		return nil, nil
	}
	client, err := d.Clusters.Client(ctx, id.Cluster)
	if err != nil {
		return nil, err
	}
	return control.Get(ctx, client, schema.FromAPIVersionAndKind(apiVersion, id.Kind), id.Namespace, id.Name)
}

func (d *nestedDelivery) getSource(ctx context.Context, id object.ID) (*control.Object, error) {
	return d.get(ctx, id, spec.GitRepository.GroupVersion().String())
}

// fetch has a source fetch, if it is of a kind that does and is not suspended. It leaves source current.
func (d *nestedDelivery) fetch(ctx context.Context, source *control.Object) error {
	s := stateOf(source)
	if s.Spec.Suspend || s.isRegistry() || source.GetKind() == "ExternalArtifact" {
		return nil
	}
	once := sync.OnceValue(func() error { return d.ask(ctx, source) })
	first, _ := d.fetched.LoadOrStore(fmt.Sprint(source.GetUID(), source.GetGeneration()), once)
	fetchErr := first.(func() error)()
	// Another node may have made the fetch, with its own copy of the source.
	reloadErr := source.Reload(ctx)
	return cmp.Or(fetchErr, reloadErr)
}

func (d *nestedDelivery) ask(ctx context.Context, live *control.Object) error {
	if !d.Wait {
		return live.Annotate(ctx, map[string]string{requestedAt: control.Token()})
	}
	return d.reconciler.reconcile(ctx, live, nil)
}

func (d *nestedDelivery) deliver(ctx context.Context, node *tree.Node) error {
	consumer, err := d.get(ctx, node.Identity, node.Flux.APIVersion)
	switch {
	case err != nil:
		return err
	case consumer == nil:
		if d.Wait {
			d.Warn(fmt.Sprintf("%s was not awaited: the provider does not find it.", node.Identity))
		}
		return nil
	case isSuspended(consumer.Unstructured, stateOf(consumer)):
		d.Warn(fmt.Sprintf("%s is suspended, so Flux applies its changes only once it is resumed.", node.Identity))
		return nil
	}

	// The sources come nearest first, and each is made from those after it.
	var nearest *control.Object
	for _, id := range slices.Backward(node.Flux.Sources) {
		if nearest, err = d.getSource(ctx, id); nearest != nil {
			err = d.fetch(ctx, nearest)
		}
		if err != nil {
			return err
		}
	}
	if nearest == nil || !d.Wait {
		return d.ask(ctx, consumer)
	}
	if err := d.apply(ctx, node, consumer, nearest); err != nil {
		if ctx.Err() != nil {
			return fmt.Errorf("%s is not ready: %s: %w", consumer, stateOf(consumer).message(), err)
		}
		return err
	}
	if s := stateOf(consumer); !hasArrived(node, s) {
		d.Warn(fmt.Sprintf("%s follows its source by itself, and is at %s. The plan showed %s.", node.Identity, s.deployed(),
			cmp.Or(node.Sources[0].ChartVersion, node.Sources[0].Revision, "files whose revision only Flux knows")))
	}
	return nil
}

// apply asks a HelmRelease or a Kustomization until it has applied what its source has.
func (d *nestedDelivery) apply(ctx context.Context, node *tree.Node, consumer, source *control.Object) (err error) {
	one := delivery{
		request:    delegate.Delivery{Subject: delegate.Subject{Client: consumer.Client}, Reporter: d.Reporter},
		reconciler: d.reconciler, consumer: consumer, revision: node.Sources[0].ChartVersion,
	}
	artifact := stateOf(source).Status.Artifact.Revision
	if template := object.Map(consumer.Object, "spec", "chart", "spec"); template != nil {
		if artifact, err = one.buildChart(ctx, source, template); err != nil {
			return err
		}
	}
	extra := map[string]bool{resetAt: stateOf(consumer).isStalled()}
	for {
		// A dependency that the plan does not change may still be at work on the new revision.
		err := one.apply(ctx, artifact, extra)
		if err == nil || ctx.Err() != nil || !stateOf(consumer).awaitsDependency() {
			return err
		}
	}
}
