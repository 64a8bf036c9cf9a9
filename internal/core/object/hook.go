package object

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Event is a moment at which hooks run.
type Event string

// Helm's events. PreDelete and PostDelete also stand for Argo CD's hooks of those names.
const (
	PreInstall  Event = "pre-install"
	PostInstall Event = "post-install"
	PreUpgrade  Event = "pre-upgrade"
	PostUpgrade Event = "post-upgrade"
	PreDelete   Event = "pre-delete"
	PostDelete  Event = "post-delete"
)

// The phases of a sync in Argo CD.
const (
	PreSync  Event = "PreSync"
	Sync     Event = "Sync"
	PostSync Event = "PostSync"
	SyncFail Event = "SyncFail"
)

var (
	helmSyncEvents = []Event{PreInstall, PostInstall, PreUpgrade, PostUpgrade}
	argoSyncEvents = []Event{PreSync, Sync, PostSync, SyncFail}
	argoDeletions  = map[Event]string{PreDelete: "PreDelete", PostDelete: "PostDelete"}
)

// DeletePolicy says when a hook's object is deleted.
type DeletePolicy struct{ helm, argo string }

// The delete policies.
var (
	BeforeCreation = DeletePolicy{"before-hook-creation", "BeforeHookCreation"}
	OnSuccess      = DeletePolicy{"hook-succeeded", "HookSucceeded"}
	OnFailure      = DeletePolicy{"hook-failed", "HookFailed"}
)

const (
	helmHook = "helm.sh/hook"
	argoHook = "argocd.argoproj.io/hook"
)

// IsHook reports whether obj is a hook of Argo CD or Helm, and so no ordinary object.
func IsHook(obj *unstructured.Unstructured) bool {
	// Helm 2's crd-install marks an ordinary object.
	isHookEvent := func(event string) bool { return event != "crd-install" }
	return HasArgoHook(obj) || slices.ContainsFunc(annotationList(obj, helmHook), isHookEvent)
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

// EventsOf returns the events at which obj runs. Argo CD's phases take the place of
// Helm's install and upgrade events. Tests and rollbacks are no events here.
func EventsOf(obj *unstructured.Unstructured) []Event {
	argo, helm := annotationList(obj, argoHook), annotationList(obj, helmHook)
	among := func(events []Event, named []string) []Event {
		isUnnamed := func(event Event) bool { return !slices.Contains(named, string(event)) }
		return slices.DeleteFunc(slices.Clone(events), isUnnamed)
	}
	events := among(argoSyncEvents, argo)
	if len(events) == 0 {
		events = among(helmSyncEvents, helm)
	}
	for _, event := range []Event{PreDelete, PostDelete} {
		if slices.Contains(helm, string(event)) || slices.Contains(argo, argoDeletions[event]) {
			events = append(events, event)
		}
	}
	return events
}

// RunsAt reports whether obj is a hook of one of the events.
func RunsAt(obj *unstructured.Unstructured, events ...Event) bool {
	return slices.ContainsFunc(EventsOf(obj), func(event Event) bool { return slices.Contains(events, event) })
}

// IsDeleted reports whether a hook has a delete policy. A hook that states none has BeforeCreation.
func IsDeleted(hook *unstructured.Unstructured, when DeletePolicy) bool {
	helm := annotationList(hook, "helm.sh/hook-delete-policy")
	argo := annotationList(hook, "argocd.argoproj.io/hook-delete-policy")
	if len(helm)+len(argo) == 0 {
		return when == BeforeCreation
	}
	return slices.Contains(helm, when.helm) || slices.Contains(argo, when.argo)
}
