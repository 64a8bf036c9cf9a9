package flux

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// CheckAdoption refuses an object of Flux's that is for another cluster, and a HelmRelease
// whose release Flux would uninstall once it has the manifest.
func (Translator) CheckAdoption(t *tree.Tree, manifest map[string]any, live *unstructured.Unstructured) error {
	id := object.IDOf("", live)
	if spec.IsFluxConsumer(id.GroupKind()) && object.Map(live.Object, "spec", "kubeConfig") != nil {
		return hint.With(fmt.Errorf("%s has a kubeConfig, and the plan is for the home cluster", id),
			"Give the application another name, or leave that object to Flux.")
	}
	status := object.Map(live.Object, "status")
	history := object.Maps(status["history"])
	if id.GroupKind() != spec.HelmRelease.GroupKind() || len(history) == 0 {
		return nil
	}
	wanted := object.Map(manifest, "spec")
	parts := []struct{ what, was, now string }{
		{"name", object.String(history[0], "name"), object.String(wanted, "releaseName")},
		{"namespace", object.String(history[0], "namespace"), object.String(wanted, "targetNamespace")},
		{"storage namespace", object.String(status, "storageNamespace"), object.String(wanted, "storageNamespace")},
		{"chart", object.String(history[0], "chartName"), chartOf(t, id.Name)},
	}
	for _, part := range parts {
		if part.was != part.now {
			err := fmt.Errorf("the %s of the release of %s would change from %s to %s, and Flux would uninstall it",
				part.what, id, part.was, part.now)
			return hint.With(err,
				"Keep the release's name in helm.release_name, and its namespace as the destination, "+
					"which is also where it is stored. "+
					"Otherwise suspend the HelmRelease and delete it, which leaves its objects, and adopt those.")
		}
	}
	return nil
}

// chartOf returns the name that the chart of a HelmRelease gives itself. The spec may have only its path.
func chartOf(t *tree.Tree, helmRelease string) string {
	for _, node := range t.Nodes {
		for i, resolved := range node.Sources {
			if objectName(node, i) == helmRelease {
				return resolved.ChartName
			}
		}
	}
	return ""
}
