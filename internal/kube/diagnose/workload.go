package diagnose

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

var (
	deploymentKind = schema.GroupKind{Group: "apps", Kind: "Deployment"}
	daemonSetKind  = schema.GroupKind{Group: "apps", Kind: "DaemonSet"}
	replicaSetKind = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}

	podResource        = namespaced(corev1.SchemeGroupVersion.WithResource("pods"))
	replicaSetResource = namespaced(appsv1.SchemeGroupVersion.WithResource("replicasets"))
)

func namespaced(resource schema.GroupVersionResource) cluster.Resource {
	return cluster.Resource{GroupVersionResource: resource, Namespaced: true}
}

// workload is what runs the current revision of an object. The pods of an older revision
// are left out, or they would fail the apply that mends them.
type workload struct {
	replicaSet *unstructured.Unstructured
	// pods has the newest first.
	pods  []*corev1.Pod
	notes []string
}

func (i inquiry) workload(ctx context.Context) workload {
	status := object.Map(i.live.Object, "status")
	observed := fmt.Sprint(status["observedGeneration"]) == fmt.Sprint(i.live.GetGeneration())
	switch kind := object.KindOf(i.live); {
	case kind == object.Pod:
		return workload{pods: typed[corev1.Pod](*i.live)}
	case kind == object.Job:
		return workload{pods: i.podsOf(ctx, i.live)}
	case kind == replicaSetKind:
		return workload{replicaSet: i.live, pods: i.podsOf(ctx, i.live)}
	case kind == deploymentKind:
		// Its revision annotation lags, under Recreate for as long as old pods are there.
		return i.throughReplicaSet(ctx, selectorOf(i.live), func(set *unstructured.Unstructured) bool {
			return reflect.DeepEqual(templateOf(set), templateOf(i.live))
		})
	case kind == health.Rollout && observed && object.String(status, "currentPodHash") != "":
		selector := "rollouts-pod-template-hash=" + object.String(status, "currentPodHash")
		return i.throughReplicaSet(ctx, selector, func(*unstructured.Unstructured) bool { return true })
	case kind == daemonSetKind:
		generation := i.live.GetAnnotations()[appsv1.DeprecatedTemplateGeneration]
		isOlder := func(pod *corev1.Pod) bool { return pod.Labels["pod-template-generation"] != generation }
		return workload{pods: slices.DeleteFunc(i.podsOf(ctx, i.live), isOlder)}
	case kind == object.StatefulSet && observed:
		return i.statefulSet(ctx, object.String(status, "updateRevision"))
	}
	return workload{}
}

func (i inquiry) throughReplicaSet(
	ctx context.Context, selector string, isCurrent func(*unstructured.Unstructured) bool,
) workload {
	query := cluster.Query{Resource: replicaSetResource, Namespace: i.live.GetNamespace(), Labels: selector}
	for _, set := range i.list(ctx, query) {
		if metav1.IsControlledBy(&set, i.live) && isCurrent(&set) {
			return workload{replicaSet: &set, pods: i.podsOf(ctx, &set)}
		}
	}
	return workload{}
}

func (i inquiry) statefulSet(ctx context.Context, revision string) workload {
	var found workload
	ordered := object.Map(i.live.Object, "spec")["podManagementPolicy"] != string(appsv1.ParallelPodManagement)
	for _, pod := range i.podsOf(ctx, i.live) {
		if pod.Labels[appsv1.StatefulSetRevisionLabel] == revision {
			found.pods = append(found.pods, pod)
		} else if ordered && found.notes == nil && faultOf(pod).rank > starting {
			const note = "pod %s of an older revision is not ready, and the StatefulSet waits for it: delete that pod"
			found.notes = []string{fmt.Sprintf(note, pod.Name)}
		}
	}
	return found
}

func (i inquiry) podsOf(ctx context.Context, controller *unstructured.Unstructured) []*corev1.Pod {
	query := cluster.Query{Resource: podResource, Namespace: controller.GetNamespace(), Labels: selectorOf(controller)}
	pods := typed[corev1.Pod](i.list(ctx, query)...)
	pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
		// The pod of a failed Job may be on its way out, and still has its log.
		isLeaving := pod.DeletionTimestamp != nil && object.KindOf(controller) != object.Job
		return isLeaving || !metav1.IsControlledBy(pod, controller)
	})
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int {
		return b.CreationTimestamp.Compare(a.CreationTimestamp.Time)
	})
	return pods
}

// selectorOf only narrows a request. Ownership decides what counts.
func selectorOf(controller *unstructured.Unstructured) string {
	var fields metav1.LabelSelector
	stated := object.Map(controller.Object, "spec", "selector")
	if runtime.DefaultUnstructuredConverter.FromUnstructured(stated, &fields) != nil {
		return ""
	}
	selector, err := metav1.LabelSelectorAsSelector(&fields)
	if err != nil {
		return ""
	}
	return selector.String()
}

func templateOf(controller *unstructured.Unstructured) map[string]any {
	template := runtime.DeepCopyJSON(object.Map(controller.Object, "spec", "template"))
	delete(object.Map(template, "metadata", "labels"), appsv1.DefaultDeploymentUniqueLabelKey)
	return template
}
