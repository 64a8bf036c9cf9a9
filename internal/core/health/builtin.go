package health

import (
	"encoding/json"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func deployment(live *unstructured.Unstructured, _ Facts) Result {
	if specOf(live)["paused"] == true {
		return Result{Suspended, "the Deployment is paused"}
	}
	return Result{}
}

// kstatus would wait for the pods of an OnDelete DaemonSet to be replaced, which nothing does.
func daemonSet(live *unstructured.Unstructured, _ Facts) Result {
	observed := statusOf(live)["observedGeneration"] == live.GetGeneration()
	if observed && object.Map(live.Object, "spec", "updateStrategy")["type"] == "OnDelete" {
		return Result{Healthy, "its pods are updated when they are deleted"}
	}
	return Result{}
}

// IsOldFailure reports whether live only repeats the missed deadline that it had before
// a write. A Deployment keeps that condition for a moment after it has seen its new generation.
func IsOldFailure(before, live *unstructured.Unstructured) bool {
	progress := func(obj *unstructured.Unstructured) map[string]any {
		for _, condition := range object.Maps(statusOf(obj)["conditions"]) {
			if condition["reason"] == "ProgressDeadlineExceeded" {
				return condition
			}
		}
		return nil
	}
	if before == nil || before.GetGeneration() == live.GetGeneration() {
		return false
	}
	return progress(before) != nil && reflect.DeepEqual(progress(before), progress(live))
}

// kstatus is content once a Job has started. An apply wants its outcome.
func job(live *unstructured.Unstructured, _ Facts) Result {
	for _, condition := range object.Maps(statusOf(live)["conditions"]) {
		switch {
		case condition["status"] != "True":
		case condition["type"] == "Complete":
			return Result{Healthy, "the Job is complete"}
		case condition["type"] == "Failed":
			return Result{Degraded, fmt.Sprintf("the Job failed: %v", condition["message"])}
		}
	}
	if specOf(live)["suspend"] == true {
		return Result{Suspended, "the Job is suspended"}
	}
	return Result{Progressing, "the Job has not finished"}
}

// kstatus calls a pod current that has ended in failure, and gives up on one that
// only waits for a node or restarts until its database is there.
func pod(live *unstructured.Unstructured, _ Facts) Result {
	switch phase := statusOf(live)["phase"]; {
	case phase == "Failed":
		return Result{Degraded, "the pod failed"}
	case phase == "Succeeded":
		return Result{Healthy, "the pod has finished"}
	case phase == "Running" && live.GetDeletionTimestamp() == nil && conditionsOf(live).require("Ready").Status == Healthy:
		return Result{Healthy, "the pod is ready"}
	}
	return Result{Progressing, "the pod is not ready"}
}

// kstatus does not wait for a load balancer.
func service(live *unstructured.Unstructured, _ Facts) Result {
	addresses := object.Maps(object.Map(statusOf(live), "loadBalancer")["ingress"])
	if specOf(live)["type"] == "LoadBalancer" && len(addresses) == 0 {
		return Result{Progressing, "the load balancer has no address"}
	}
	return Result{}
}

// An autoscaler has to find its target. Metrics come only once the target has run for a while.
func autoscaler(live *unstructured.Unstructured, _ Facts) Result {
	if isBehind(live, statusOf(live)["observedGeneration"]) {
		return unobserved(live)
	}
	holder := statusOf(live)
	// autoscaling/v1 has no field for conditions, and keeps them in an annotation.
	var annotated []any
	if json.Unmarshal([]byte(live.GetAnnotations()["autoscaling.alpha.kubernetes.io/conditions"]), &annotated) == nil {
		holder = map[string]any{"conditions": annotated}
	}
	return conditionsIn(live, holder).require("AbleToScale")
}

// A claim that waits for its first consumer is as ready as it can be: the consumer
// may be a CronJob, and a consumer that runs now is awaited itself.
func claim(live *unstructured.Unstructured, facts Facts) Result {
	if statusOf(live)["phase"] == "Lost" {
		return Result{Degraded, "the claim has lost its volume"}
	}
	class, _ := specOf(live)["storageClassName"].(string)
	hasConsumer := live.GetAnnotations()["volume.kubernetes.io/selected-node"] != ""
	isUnused := statusOf(live)["phase"] == "Pending" && !hasConsumer
	if isUnused && class != "" && facts.BindsOnFirstUse(class) {
		return Result{Healthy, "the claim waits for its first consumer"}
	}
	return Result{}
}

// RemovesItself reports whether obj is a Job that its own TTL deletes once it has ended.
func RemovesItself(obj *unstructured.Unstructured) bool {
	return object.KindOf(obj) == object.Job && specOf(obj)["ttlSecondsAfterFinished"] != nil
}

// RunsOnce reports whether obj does its work when it is made, and never again.
func RunsOnce(obj *unstructured.Unstructured) bool {
	return object.KindOf(obj) == object.Job || object.KindOf(obj) == object.Pod
}

// OfHook returns how far a hook is. Only a Job, a Pod or one of Argo's runs has anything to finish.
func OfHook(live *unstructured.Unstructured) Result {
	switch phase := statusOf(live)["phase"]; {
	case object.KindOf(live) == object.Job:
		return job(live, Facts{})
	case runsToAnEnd(live):
		return argoRun(live, Facts{})
	case !RunsOnce(live) || phase == "Succeeded":
		return Result{Status: Healthy}
	case phase == "Failed":
		return pod(live, Facts{})
	}
	return Result{Progressing, "the pod has not finished"}
}
