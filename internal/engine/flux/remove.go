package flux

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/control"
)

// Remove deletes an object. Flux's finalizer then uninstalls or prunes what it has applied.
func (c Controller) Remove(
	ctx context.Context, client *cluster.Client, handed *unstructured.Unstructured, report delegate.Reporter,
) error {
	live, err := control.Find(ctx, client, handed)
	if live == nil || live.GetUID() != handed.GetUID() {
		return err
	}
	// Flux would delete a suspended consumer without its workloads.
	if err := c.Check(live.Unstructured); err != nil && spec.IsFluxConsumer(object.KindOf(handed)) {
		return err
	}
	if err := client.Delete(ctx, live.Resource, live.Unstructured, metav1.DeletePropagationBackground); err != nil {
		return err
	}
	program := c.programs[live.Resource.Group]
	if program == nil {
		// A Secret with values or a login has no finalizer to wait for.
		return nil
	}
	defer report.Await(live.String(), "")
	report.Await(live.String(), "Flux is removing it")
	untilDeleted := func() bool { return false }
	err = program.Await(ctx, live, untilDeleted, func() bool { return stateOf(live).isReconciling() })
	if errors.Is(err, control.ErrDeleted) {
		return nil
	}
	return fmt.Errorf("%w; Flux says: %s", err, stateOf(live).message())
}

// Halt does nothing: Flux cannot be interrupted, and takes a new spec once it is done.
func (Controller) Halt(context.Context, *cluster.Client, *unstructured.Unstructured, delegate.Reporter) error {
	return nil
}

// Abandon suspends a HelmRelease or a Kustomization, which Flux then deletes without its workloads.
func (Controller) Abandon(ctx context.Context, client *cluster.Client, manifest *unstructured.Unstructured) error {
	live, err := control.Find(ctx, client, manifest)
	if live == nil {
		return err
	}
	if err := live.Patch(ctx, map[string]any{"spec": map[string]any{"suspend": true}}); err != nil {
		return err
	}
	if err := deleteAndAwait(ctx, live); err != nil {
		return err
	}
	if object.Map(live.Object, "spec", "chart") == nil {
		return nil
	}
	// Flux leaves the HelmChart of a suspended release too.
	chart, err := control.Get(ctx, client, spec.HelmChart, live.GetNamespace(), helmChartName(live))
	if chart == nil {
		return err
	}
	return deleteAndAwait(ctx, chart)
}

func deleteAndAwait(ctx context.Context, live *control.Object) error {
	if err := live.Client.Delete(ctx, live.Resource, live.Unstructured, metav1.DeletePropagationBackground); err != nil {
		return err
	}
	return live.Client.AwaitGone(ctx, live.Resource, live.Unstructured)
}
