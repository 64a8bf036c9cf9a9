package health

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Nothing in the Gateway API fails for good: a class, a parent, a backend or a grant may yet come.
const gatewayGroup = "gateway.networking.k8s.io"

func gateway(live *unstructured.Unstructured, _ Facts) Result {
	result := conditionsOf(live).require("Accepted", "Programmed")
	if result.Status != Healthy {
		return result
	}
	if fault, found := conditionsOf(live).find("False", "ResolvedRefs"); found {
		return Result{Progressing, fault.String()}
	}
	for _, listener := range object.Maps(statusOf(live)["listeners"]) {
		if fault, found := conditionsIn(live, listener).find("False", "Accepted", "ResolvedRefs", "Programmed"); found {
			return Result{Progressing, fmt.Sprintf("listener %s: %s", object.String(listener, "name"), fault)}
		}
	}
	return result
}

// A route has conditions for each parent. Those of a parent that it no longer names may linger.
func route(live *unstructured.Unstructured, _ Facts) Result {
	for _, parent := range object.Maps(specOf(live)["parentRefs"]) {
		if result := attachment(live, parent); result.Status != Healthy {
			return Result{Progressing, fmt.Sprintf("parent %s: %s", object.String(parent, "name"), result.Reason)}
		}
	}
	return Result{Healthy, "each of its parents has accepted it"}
}

func attachment(live *unstructured.Unstructured, parent map[string]any) Result {
	for _, report := range object.Maps(statusOf(live)["parents"]) {
		all := conditionsIn(live, report)
		if len(all) == 0 || !isAbout(object.Map(report, "parentRef"), parent, live.GetNamespace()) {
			continue
		}
		if fault, found := all.find("False", "Accepted", "ResolvedRefs", "Programmed"); found {
			return Result{Progressing, fault.String()}
		}
		if fault, found := all.find("True", "PartiallyInvalid"); found {
			return Result{Progressing, fault.String()}
		}
		return all.require("Accepted")
	}
	return unobserved(live)
}

// isAbout compares two references. Controllers differ in which defaults and details they repeat.
func isAbout(reported, parent map[string]any, namespace string) bool {
	for field, fallback := range map[string]string{"kind": "Gateway", "namespace": namespace, "name": ""} {
		if cmp.Or(object.String(reported, field), fallback) != cmp.Or(object.String(parent, field), fallback) {
			return false
		}
	}
	for _, field := range []string{"sectionName", "port"} {
		if reported[field] != nil && parent[field] != nil && fmt.Sprint(reported[field]) != fmt.Sprint(parent[field]) {
			return false
		}
	}
	return true
}
