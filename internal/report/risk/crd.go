package risk

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// droppedVersions finds the versions that a CRD no longer serves. Whatever still uses one stops working.
func droppedVersions(o Object) []string {
	before, wasCRD := object.DefinitionOf(&unstructured.Unstructured{Object: o.Before})
	after, isCRD := object.DefinitionOf(&unstructured.Unstructured{Object: o.After})
	dropped := without(before.Versions, after.Versions)
	if !wasCRD || !isCRD || len(dropped) == 0 {
		return nil
	}
	return []string{"no longer serves " + strings.Join(dropped, ", ")}
}
