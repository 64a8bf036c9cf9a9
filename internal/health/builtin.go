package health

import (
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
)

func deployment(live *unstructured.Unstructured, _ Facts) Result {
	if object.Map(live.Object, "spec")["paused"] == true {
		return Result{Suspended, "the Deployment is paused"}
	}
	return Result{}
}

// Nothing replaces the pods of such a DaemonSet, and kstatus would wait for that.
func daemonSet(live *unstructured.Unstructured, _ Facts) Result {
	observed := object.Map(live.Object, "status")["observedGeneration"] == live.GetGeneration()
	if observed && object.Map(live.Object, "spec", "updateStrategy")["type"] == "OnDelete" {
		return Result{Healthy, "its pods are updated when they are deleted"}
	}
	return Result{}
}

// IsOldFailure reports whether live only repeats the missed deadline that it had before
// a write. A Deployment keeps that for a moment after it has seen its new generation.
func IsOldFailure(before, live *unstructured.Unstructured) bool {
	progress := func(obj *unstructured.Unstructured) map[string]any {
		for _, condition := range object.Maps(object.Map(obj.Object, "status")["conditions"]) {
			if condition["reason"] == "ProgressDeadlineExceeded" {
				return condition
			}
		}
		return nil
	}
	return before != nil && before.GetGeneration() != live.GetGeneration() && progress(before) != nil && reflect.DeepEqual(progress(before), progress(live))
}

// kstatus is content once a Job has started. An apply wants its outcome.
func job(live *unstructured.Unstructured, _ Facts) Result {
	for _, condition := range object.Maps(object.Map(live.Object, "status")["conditions"]) {
		switch {
		case condition["status"] != "True":
		case condition["type"] == "Complete":
			return Result{Healthy, "the Job is complete"}
		case condition["type"] == "Failed":
			return Result{Degraded, fmt.Sprintf("the Job failed: %v", condition["message"])}
		}
	}
	if object.Map(live.Object, "spec")["suspend"] == true {
		return Result{Suspended, "the Job is suspended"}
	}
	return Result{Progressing, "the Job has not finished"}
}

// kstatus calls a pod current that has ended in failure.
func pod(live *unstructured.Unstructured, _ Facts) Result {
	if object.Map(live.Object, "status")["phase"] == "Failed" {
		return Result{Degraded, "the pod failed"}
	}
	return Result{}
}

// A claim that waits for its first consumer is as ready as it can be: the consumer
// may be a CronJob, and one that runs now is awaited itself.
func claim(live *unstructured.Unstructured, facts Facts) Result {
	class, _ := object.Map(live.Object, "spec")["storageClassName"].(string)
	hasConsumer := live.GetAnnotations()["volume.kubernetes.io/selected-node"] != ""
	if object.Map(live.Object, "status")["phase"] == "Pending" && !hasConsumer && class != "" && facts.BindsOnFirstUse(class) {
		return Result{Healthy, "the claim waits for its first consumer"}
	}
	return Result{}
}

// RemovesItself reports whether obj is a Job that its own TTL deletes once it has ended.
func RemovesItself(obj *unstructured.Unstructured) bool {
	return object.KindOf(obj) == object.Job && object.Map(obj.Object, "spec")["ttlSecondsAfterFinished"] != nil
}

// RunsOnce reports whether obj does its work when it is made, and never again.
func RunsOnce(obj *unstructured.Unstructured) bool {
	return object.KindOf(obj) == object.Job || object.KindOf(obj) == object.Pod
}

// OfHook returns how far a hook is. As in Helm, only a Job or a Pod has anything to finish.
func OfHook(live *unstructured.Unstructured) Result {
	switch phase := object.Map(live.Object, "status")["phase"]; {
	case object.KindOf(live) == object.Job:
		return job(live, Facts{})
	case !RunsOnce(live) || phase == "Succeeded":
		return Result{Status: Healthy}
	case phase == "Failed":
		return pod(live, Facts{})
	}
	return Result{Progressing, "the pod has not finished"}
}
