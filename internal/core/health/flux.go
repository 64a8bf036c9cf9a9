package health

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Flux follows kstatus, but nothing reports on what is suspended or static, and its
// observedGeneration stays behind while it fails, which would hide the reason.
func fluxObject(live *unstructured.Unstructured, _ Facts) Result {
	switch kind := live.GetKind(); {
	case specOf(live)["suspend"] == true:
		return Result{Suspended, "it is suspended"}
	case kind == "Alert", kind == "Provider", kind == "HelmRepository" && specOf(live)["type"] == "oci":
		return Result{Healthy, "it has no status"}
	}
	all := conditionsOf(live)
	if stalled, found := all.find("True", "Stalled"); found {
		return Result{Degraded, stalled.String()}
	}
	if result := all.require("Ready"); result.Status != Healthy {
		return result
	}
	return Result{}
}
