package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// handOverReplicas comes before the write of a task. If the task's manifest leaves the replicas to an autoscaler, it
// has them outlast that write. The server would reset them to one until the autoscaler has acted.
func (d *Driver) handOverReplicas(ctx context.Context, task *write.Task) error {
	s := d.Session
	obj := s.Live.Get(task.ID)
	if obj == nil || task.Manifest == nil || !drift.LosesReplicas(task.Manifest, obj) {
		return nil
	}
	if isCurrent, err := d.Batch.Writer.KeepIfCurrent(task); isCurrent || err != nil {
		return err
	}
	at := s.Live.EndpointOf(task.ID)
	err := cluster.Retry(ctx, write.RetryWindow, func(bool) error {
		isScaled, err := d.hasAutoscaler(ctx, at.Client, task)
		if !isScaled {
			return err
		}
		return s.Owners.UnlessTaken(ctx, at, obj, func(latest *unstructured.Unstructured, version string) error {
			patch := cluster.MetadataPatch{ResourceVersion: version, ManagedFields: drift.HoldReplicas(latest)}
			patched, err := at.Client.PatchMetadata(ctx, at.Resource, latest, patch)
			if err == nil {
				s.Live.Set(task.ID, patched)
			}
			return err
		})
	})
	// The write itself refuses an object that has been taken.
	if err == nil || errors.Is(err, session.ErrTaken) {
		return nil
	}
	err = fmt.Errorf("%s: handing the replicas of %s to an autoscaler: %w", task.Origin, task.ID, task.Redact(err, obj))
	return hint.With(err, "Clear the cause, and apply again.")
}

// hasAutoscaler looks in the whole tree, and then in the cluster. Without the right to look there it answers yes,
// since spare pods do less harm than missing ones.
func (d *Driver) hasAutoscaler(ctx context.Context, client *cluster.Client, workload *write.Task) (bool, error) {
	isRendered := slices.ContainsFunc(d.Batch.Tasks(), func(task *write.Task) bool {
		isBeside := task.Cluster == workload.Cluster && task.Namespace == workload.Namespace
		return isBeside && drift.Scales(task.Manifest, workload.ID)
	})
	if isRendered {
		return true, nil
	}
	resource, err := client.Resource(ctx, autoscalingv1.SchemeGroupVersion.WithKind("HorizontalPodAutoscaler"))
	if err != nil {
		return false, err
	}
	autoscalers, _, err := client.List(ctx, cluster.Query{Resource: resource, Namespace: workload.Namespace})
	if apierrors.IsForbidden(err) {
		return true, nil
	}
	return slices.ContainsFunc(autoscalers, func(autoscaler unstructured.Unstructured) bool {
		return drift.Scales(autoscaler.Object, workload.ID)
	}), err
}
