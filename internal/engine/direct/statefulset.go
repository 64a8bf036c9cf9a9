package direct

import (
	"context"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// deleteStuckPods deletes the pods of a restored StatefulSet that are of the failed revision and not ready.
// Its controller would wait for them for ever, and never get to the restored revision.
func deleteStuckPods(ctx context.Context, s *session.Session, waiter *wait.Waiter, id object.ID) error {
	set, err := awaitObserved(ctx, s, waiter, id)
	if err != nil || set.Spec.UpdateStrategy.Type != appsv1.RollingUpdateStatefulSetStrategyType {
		return err
	}
	client := s.Live.EndpointOf(id).Client
	resource, err := client.Resource(ctx, corev1.SchemeGroupVersion.WithKind(object.Pod.Kind))
	if err != nil {
		return err
	}
	ofFailedRevision := fmt.Sprintf("%s,%s notin (%s,%s)", metav1.FormatLabelSelector(set.Spec.Selector),
		appsv1.StatefulSetRevisionLabel, set.Status.UpdateRevision, set.Status.CurrentRevision)
	pods, _, err := client.List(ctx, cluster.Query{Resource: resource, Namespace: id.Namespace, Labels: ofFailedRevision})
	for i := range pods {
		pod := &pods[i]
		if metav1.IsControlledBy(pod, set) && health.Of(pod, health.Facts{}).Status != health.Healthy {
			err = errors.Join(err, client.Delete(ctx, resource, pod, metav1.DeletePropagationBackground))
		}
	}
	return err
}

// awaitObserved returns a StatefulSet once its status names the revisions of its present spec.
func awaitObserved(
	ctx context.Context, s *session.Session, waiter *wait.Waiter, id object.ID,
) (*appsv1.StatefulSet, error) {
	var set appsv1.StatefulSet
	judge := func(obj *unstructured.Unstructured) health.Result {
		isRead := obj != nil && runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &set) == nil
		if isRead && set.Status.ObservedGeneration < set.Generation {
			return health.Result{Status: health.Progressing, Reason: "its controller has not seen the rollback"}
		}
		return health.Result{Status: health.Healthy}
	}
	listing, _ := s.Live.ListingOf(id)
	err := waiter.Await(ctx, &wait.Target{
		Name: id.String(), Failed: id.String() + " has failed", Listing: listing, Object: s.Live.Get(id), Judge: judge,
	})
	return &set, err
}
