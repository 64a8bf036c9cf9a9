package health

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Rollout is the kind of Argo Rollouts' workload.
var Rollout = schema.GroupKind{Group: argoGroup, Kind: "Rollout"}

const argoGroup = "argoproj.io"

// kstatus cannot read a Rollout, whose observedGeneration is a string.
func rollout(live *unstructured.Unstructured, _ Facts) Result {
	status := statusOf(live)
	workload := live.GetAnnotations()["rollout.argoproj.io/workload-generation"]
	usesWorkload := specOf(live)["workloadRef"] != nil && workload != ""
	workloadIsBehind := usesWorkload && workload != object.String(status, "workloadObservedGeneration")
	if status["observedGeneration"] == nil || isBehind(live, status["observedGeneration"]) || workloadIsBehind {
		return unobserved(live)
	}
	phase, message := object.String(status, "phase"), object.String(status, "message")
	switch {
	case status["abort"] == true:
		return Result{Degraded, cmp.Or(message, "the Rollout was aborted")}
	case phase == "Degraded" && strings.HasPrefix(message, "InvalidSpec") && strings.Contains(message, "not found"):
		// The Service or the template that it names may be on its way.
		return Result{Progressing, message}
	case phase == "Degraded":
		return Result{Degraded, cmp.Or(message, "the Rollout is degraded")}
	case phase == "Paused" && awaitsPromotion(live):
		return Result{Suspended, "the Rollout is paused until it is promoted"}
	case phase == "Healthy":
		return Result{Healthy, "the Rollout is complete"}
	case phase == "" && hasOnlyNewPods(live) && conditionsOf(live).trouble() == "":
		// Before version 1.0 a Rollout has no phase.
		return Result{Healthy, "the Rollout is complete"}
	}
	return Result{Progressing, cmp.Or(message, "the Rollout is not complete")}
}

// hasOnlyNewPods reports whether a Rollout has as many pods as it should, all of them updated and available.
func hasOnlyNewPods(live *unstructured.Unstructured) bool {
	wanted, isSet := specOf(live)["replicas"].(int64)
	if !isSet {
		wanted = 1
	}
	return !slices.ContainsFunc([]string{"replicas", "updatedReplicas", "availableReplicas"}, func(field string) bool {
		count, _ := statusOf(live)[field].(int64)
		return count != wanted
	})
}

// awaitsPromotion tells a pause that someone has to end from one that ends by itself.
func awaitsPromotion(live *unstructured.Unstructured) bool {
	strategy := object.Map(specOf(live), "strategy")
	pauses := object.Maps(statusOf(live)["pauseConditions"])
	if specOf(live)["paused"] == true {
		return true
	}
	if len(pauses) == 0 {
		return false
	}
	switch object.String(pauses[0], "reason") {
	case "CanaryPauseStep":
		steps := object.Maps(object.Map(strategy, "canary")["steps"])
		at, _ := statusOf(live)["currentStepIndex"].(int64)
		return at < 0 || at >= int64(len(steps)) || object.Map(steps[at], "pause")["duration"] == nil
	case "BlueGreenPause":
		return object.Map(strategy, "blueGreen")["autoPromotionEnabled"] == false
	}
	return true
}

// runsToAnEnd reports whether live is one of Argo's kinds that run once and report a phase.
func runsToAnEnd(live *unstructured.Unstructured) bool {
	kind := object.KindOf(live)
	return kind.Group == argoGroup && slices.Contains([]string{"AnalysisRun", "Experiment", "Workflow"}, kind.Kind)
}

func argoRun(live *unstructured.Unstructured, _ Facts) Result {
	phase := cmp.Or(object.String(statusOf(live), "phase"), "Pending")
	reason := strings.TrimSuffix("its phase is "+phase+": "+object.String(statusOf(live), "message"), ": ")
	switch phase {
	case "Successful", "Succeeded":
		return Result{Healthy, reason}
	case "Failed", "Error", "Inconclusive":
		return Result{Degraded, reason}
	}
	if specOf(live)["suspend"] == true {
		return Result{Suspended, "it is suspended"}
	}
	return Result{Progressing, reason}
}
