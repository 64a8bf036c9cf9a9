package health

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Crossplane's own groups hold no managed resources. Their kinds are ready at once, unless they have a rule.
var crossplaneGroups = []string{
	"apiextensions.crossplane.io", "ops.crossplane.io",
	"pkg.crossplane.io", "protection.crossplane.io", "secrets.crossplane.io", "stacks.crossplane.io",
}

// Each provider has these kinds beside its managed resources. They get no conditions.
var providerSettings = []string{
	"ProviderConfig", "ClusterProviderConfig", "ProviderConfigUsage", "ClusterProviderConfigUsage", "StoreConfig",
}

func isManagedResource(live *unstructured.Unstructured) bool {
	kind := object.KindOf(live)
	if strings.HasSuffix(kind.Group, ".upbound.io") && slices.Contains(strings.Split(kind.Group, "."), "spaces") {
		return false
	}
	isOfProvider := strings.HasSuffix(kind.Group, ".crossplane.io") || strings.HasSuffix(kind.Group, ".upbound.io")
	return isOfProvider && !slices.Contains(crossplaneGroups, kind.Group) && !slices.Contains(providerSettings, kind.Kind)
}

// isComposite knows a composite or a claim, whose group is its author's, by the fields that Crossplane adds.
func isComposite(live *unstructured.Unstructured) bool {
	added := []string{"compositionRef", "compositionSelector", "compositionUpdatePolicy", "compositeDeletePolicy"}
	return slices.ContainsFunc(added, func(field string) bool {
		return specOf(live)[field] != nil || object.Map(specOf(live), "crossplane")[field] != nil
	})
}

// Crossplane retries whatever fails. Ready stays true while a change is refused, so Synced counts too.
func crossplaneResource(live *unstructured.Unstructured, _ Facts) Result {
	if live.GetAnnotations()["crossplane.io/paused"] == "true" {
		return Result{Suspended, "it is paused"}
	}
	all := conditionsOf(live)
	if fault, found := all.find("False", "LastAsyncOperation"); found {
		return Result{Progressing, fault.String()}
	}
	return all.require("Synced", "Ready")
}

func compositeDefinition(live *unstructured.Unstructured, _ Facts) Result {
	if specOf(live)["claimNames"] != nil {
		return conditionsOf(live).require("Established", "Offered")
	}
	return conditionsOf(live).require("Established")
}
