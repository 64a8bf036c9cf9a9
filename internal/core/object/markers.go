package object

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Markers are what an object says about its own deletion.
type Markers struct {
	// Keep is Helm's resource policy.
	Keep bool `json:"keep,omitempty"`
	// SyncOptions are Argo CD's, such as "Prune=false".
	SyncOptions []string `json:"syncOptions,omitempty"`
	// FluxKeep is Flux's prune: disabled, which only Flux honours.
	FluxKeep bool `json:"fluxKeep,omitempty"`
	// TakesClaims reports a StatefulSet that has Kubernetes delete its claims with it.
	TakesClaims bool `json:"takesClaims,omitempty"`
}

// MarkersOf returns the markers of obj.
func MarkersOf(obj *unstructured.Unstructured) Markers {
	const fluxPrune = "kustomize.toolkit.fluxcd.io/prune"
	hasFluxLabel := Map(obj.Object, "metadata", "labels")[fluxPrune] == "disabled"
	whenDeleted := String(obj.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
	return Markers{
		TakesClaims: KindOf(obj) == StatefulSet && whenDeleted == "Delete",
		FluxKeep:    hasFluxLabel || slices.Contains(annotationList(obj, fluxPrune), "disabled"),
		Keep:        slices.Contains(annotationList(obj, "helm.sh/resource-policy"), "keep"),
		SyncOptions: annotationList(obj, "argocd.argoproj.io/sync-options"),
	}
}

// WaveOf returns the sync wave of obj, which is always decimal. If it is no number, the result is 0 and an error.
func WaveOf(obj *unstructured.Unstructured) (int, error) {
	const syncWave = "argocd.argoproj.io/sync-wave"
	if Map(obj.Object, "metadata", "annotations")[syncWave] != nil {
		return annotationNumber(obj, syncWave)
	}
	return annotationNumber(obj, hookWeight)
}

const hookWeight = "helm.sh/hook-weight"

func annotationNumber(obj *unstructured.Unstructured, key string) (int, error) {
	text, found := Map(obj.Object, "metadata", "annotations")[key].(string)
	number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if found && err != nil {
		return 0, fmt.Errorf("%s is %q, which is not a whole number", key, text)
	}
	return int(number), nil
}

func annotationList(obj *unstructured.Unstructured, key string) []string {
	text, _ := Map(obj.Object, "metadata", "annotations")[key].(string)
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}
