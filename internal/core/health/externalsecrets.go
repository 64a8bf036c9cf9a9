package health

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func externalSecret(live *unstructured.Unstructured, facts Facts) Result {
	if syncsOnce(specOf(live)) {
		return conditionsOf(live).require("Ready")
	}
	return syncedSecret(live, facts)
}

// syncsOnce reports whether the operator passes over later generations of an ExternalSecret.
func syncsOnce(spec map[string]any) bool {
	interval, err := time.ParseDuration(object.String(spec, "refreshInterval"))
	policy := object.String(spec, "refreshPolicy")
	isImmutable := object.Map(spec, "target")["immutable"] == true
	neverRefreshes := policy != "OnChange" && err == nil && interval == 0
	return policy == "CreatedOnce" || isImmutable || neverRefreshes
}

// The operator's conditions name no generation. syncedResourceVersion is "<generation>-<hash>".
func syncedSecret(live *unstructured.Unstructured, _ Facts) Result {
	result := conditionsOf(live).require("Ready")
	synced, _, _ := strings.Cut(object.String(statusOf(live), "syncedResourceVersion"), "-")
	if result.Status == Healthy && isBehind(live, synced) {
		return unobserved(live)
	}
	return result
}

func clusterExternalSecret(live *unstructured.Unstructured, _ Facts) Result {
	if failures := object.Maps(statusOf(live)["failedNamespaces"]); len(failures) > 0 {
		namespace, reason := object.String(failures[0], "namespace"), object.String(failures[0], "reason")
		return Result{Progressing, fmt.Sprintf("namespace %s: %s", namespace, reason)}
	}
	// Older operators keep a history, with the present last.
	all := conditionsOf(live)
	return all[max(0, len(all)-1):].require("Ready")
}
