package handover

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// steering has, by kind, the fields below spec that decide what a controller applies.
// The others, such as a HelmRelease's serviceAccountName, are anyone's to add.
var steering = map[string]string{
	spec.ApplicationKind.Kind: "source sources sourceHydrator destination syncPolicy.automated",
	spec.SetKind.Kind: "goTemplate goTemplateOptions templatePatch syncPolicy.applicationsSync syncPolicy.preserveResourcesOnDeletion " +
		"template.spec.source template.spec.sources template.spec.sourceHydrator template.spec.destination template.spec.syncPolicy.automated",
	spec.GitRepository.Kind: "ref include ignore sparseCheckout",
	spec.OCIRepository.Kind: "ref layerSelector ignore",
	spec.HelmRelease.Kind:   "chartRef chart.spec.version chart.spec.valuesFiles values valuesFrom postRenderers commonMetadata",
	spec.Kustomization.Kind: "targetNamespace namePrefix nameSuffix images components patches postBuild commonMetadata",
}

// Steering returns the fields of a handed object in which anything beyond its manifest would make the plan untrue.
func Steering(kind string) (paths []field.Path) {
	for name := range strings.FieldsSeq(steering[kind]) {
		paths = append(paths, field.Names(strings.Split("spec."+name, ".")...))
	}
	return paths
}

// CheckAdoption refuses an object of Flux's that is for another cluster, or whose release would be uninstalled once it has the manifest.
func CheckAdoption(t *tree.Tree, manifest map[string]any, live *unstructured.Unstructured) error {
	id := object.IDOf("", live)
	if spec.IsFluxConsumer(id.GroupKind()) && object.Map(live.Object, "spec", "kubeConfig") != nil {
		return hint.With(fmt.Errorf("%s has a kubeConfig, and the plan is for the home cluster", id), "Give the application another name, or leave that object to Flux.")
	}
	history := object.Maps(object.Map(live.Object, "status")["history"])
	if id.GroupKind() != spec.HelmRelease.GroupKind() || len(history) == 0 {
		return nil
	}
	wanted := object.Map(manifest, "spec")
	parts := []struct{ what, was, now string }{
		{"name", object.String(history[0], "name"), object.String(wanted, "releaseName")},
		{"namespace", object.String(history[0], "namespace"), object.String(wanted, "targetNamespace")},
		{"storage namespace", object.String(live.Object, "status", "storageNamespace"), object.String(wanted, "storageNamespace")},
		{"chart", object.String(history[0], "chartName"), chartOf(t, id.Name)},
	}
	for _, part := range parts {
		if part.was != part.now {
			return hint.With(fmt.Errorf("the %s of the release of %s would change from %s to %s, and Flux would uninstall it", part.what, id, part.was, part.now),
				"Keep the release's name in helm.release_name, and its namespace as the destination, which is also where it is stored. "+
					"Otherwise suspend the HelmRelease and delete it, which leaves its objects, and adopt those.")
		}
	}
	return nil
}

// chartOf returns the name that the chart of a HelmRelease gives itself. The spec may have only its path.
func chartOf(t *tree.Tree, helmRelease string) string {
	for _, node := range t.Nodes {
		for i, resolved := range node.Sources {
			if fluxName(node, i) == helmRelease {
				return resolved.ChartName
			}
		}
	}
	return ""
}
