package object

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Event is a moment at which Helm runs hooks.
type Event string

// The events whose hooks are run.
const (
	PreInstall  Event = "pre-install"
	PostInstall Event = "post-install"
	PreUpgrade  Event = "pre-upgrade"
	PostUpgrade Event = "post-upgrade"
	PreDelete   Event = "pre-delete"
	PostDelete  Event = "post-delete"
)

// DeletePolicy says when a hook's object is deleted.
type DeletePolicy string

// Helm's delete policies.
const (
	BeforeCreation DeletePolicy = "before-hook-creation"
	OnSuccess      DeletePolicy = "hook-succeeded"
	OnFailure      DeletePolicy = "hook-failed"
)

const (
	helmHook = "helm.sh/hook"
	argoHook = "argocd.argoproj.io/hook"
)

// IsHook reports whether obj is a hook of Argo CD or Helm, and so no ordinary object.
func IsHook(obj *unstructured.Unstructured) bool {
	return HasArgoHook(obj) || slices.ContainsFunc(annotationList(obj, helmHook), func(event string) bool { return event != "crd-install" })
}

// HasArgoHook reports whether obj has Argo CD's hook annotation.
func HasArgoHook(obj *unstructured.Unstructured) bool {
	_, found := Map(obj.Object, "metadata", "annotations")[argoHook]
	return found
}

// IsSkipped reports whether obj asks never to be applied.
func IsSkipped(obj *unstructured.Unstructured) bool {
	return slices.Equal(annotationList(obj, argoHook), []string{"Skip"})
}

// RunsAt reports whether obj is a Helm hook of one of the events.
func RunsAt(obj *unstructured.Unstructured, events ...Event) bool {
	return slices.ContainsFunc(annotationList(obj, helmHook), func(event string) bool { return slices.Contains(events, Event(event)) })
}

// EverRuns reports whether obj is a hook that is run. Those for tests and rollbacks are not.
func EverRuns(obj *unstructured.Unstructured) bool {
	return RunsAt(obj, PreInstall, PostInstall, PreUpgrade, PostUpgrade, PreDelete, PostDelete)
}

// IsDeleted reports whether a hook has a delete policy. Without any, it is deleted before it is made again.
func IsDeleted(hook *unstructured.Unstructured, when DeletePolicy) bool {
	policies := annotationList(hook, "helm.sh/hook-delete-policy")
	return slices.Contains(policies, string(when)) || len(policies) == 0 && when == BeforeCreation
}

// WeightOf returns the weight of a hook. Like Helm, it takes one that is not a number for 0.
func WeightOf(hook *unstructured.Unstructured) int {
	weight, _ := annotationNumber(hook, hookWeight)
	return weight
}
