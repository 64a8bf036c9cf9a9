package object

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Markers are the annotations by which an object asks not to be deleted.
type Markers struct {
	// Keep is Helm's resource policy.
	Keep bool `json:"keep,omitempty"`
	// SyncOptions are Argo CD's, such as "Prune=false".
	SyncOptions []string `json:"syncOptions,omitempty"`
}

// MarkersOf returns the markers of obj.
func MarkersOf(obj *unstructured.Unstructured) Markers {
	return Markers{
		Keep:        slices.Contains(annotationList(obj, "helm.sh/resource-policy"), "keep"),
		SyncOptions: annotationList(obj, "argocd.argoproj.io/sync-options"),
	}
}

// IsHook reports whether obj is a hook of Argo CD or Helm, and so no ordinary object.
func IsHook(obj *unstructured.Unstructured) bool {
	if _, found := Map(obj.Object, "metadata", "annotations")[argoHook]; found {
		return true
	}
	return slices.ContainsFunc(annotationList(obj, "helm.sh/hook"), func(event string) bool { return event != "crd-install" })
}

// IsSkipped reports whether obj asks never to be applied.
func IsSkipped(obj *unstructured.Unstructured) bool {
	return slices.Equal(annotationList(obj, argoHook), []string{"Skip"})
}

// WaveOf returns the sync wave of obj, which is always decimal. One that is not a number is 0, and an error.
func WaveOf(obj *unstructured.Unstructured) (int, error) {
	for _, key := range []string{"argocd.argoproj.io/sync-wave", "helm.sh/hook-weight"} {
		if text, found := Map(obj.Object, "metadata", "annotations")[key].(string); found {
			wave, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
			if err != nil {
				return 0, fmt.Errorf("%s is %q, which is not a whole number", key, text)
			}
			return int(wave), nil
		}
	}
	return 0, nil
}

const argoHook = "argocd.argoproj.io/hook"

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
