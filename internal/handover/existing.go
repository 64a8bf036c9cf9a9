package handover

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

// steering has, by kind, the fields below spec that decide what a controller applies.
// The others, such as a HelmRelease's serviceAccountName, are anyone's to add.
var steering = map[string]string{
	spec.ApplicationKind.Kind: "source sources sourceHydrator destination syncPolicy.automated",
	spec.SetKind.Kind: "goTemplate goTemplateOptions templatePatch " +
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

// CheckAdoption refuses a HelmRelease whose release Flux would uninstall once it has the manifest.
func CheckAdoption(manifest map[string]any, live *unstructured.Unstructured) error {
	history := object.Maps(object.Map(live.Object, "status")["history"])
	if object.KindOf(live) != spec.HelmRelease.GroupKind() || len(history) == 0 {
		return nil
	}
	wanted := object.Map(manifest, "spec")
	parts := [][3]string{
		{"name", object.String(history[0], "name"), object.String(wanted, "releaseName")},
		{"namespace", object.String(history[0], "namespace"), object.String(wanted, "targetNamespace")},
		{"storage namespace", object.String(live.Object, "status", "storageNamespace"), object.String(wanted, "storageNamespace")},
	}
	// From any other source, the spec has the chart's path and not its name.
	if chart := object.Map(wanted, "chart", "spec"); object.String(chart, "sourceRef", "kind") == spec.HelmRepository.Kind {
		parts = append(parts, [3]string{"chart", object.String(history[0], "chartName"), object.String(chart, "chart")})
	}
	for _, part := range parts {
		if what, was, now := part[0], part[1], part[2]; was != now {
			return hint.With(fmt.Errorf("the %s of the release of %s would change from %s to %s, and Flux would uninstall it", what, object.IDOf("", live), was, now),
				"Keep the release's name in helm.release_name, and its namespace as the destination, which is also where it is stored. "+
					"Otherwise suspend the HelmRelease and delete it, which leaves its objects, and adopt those.")
		}
	}
	return nil
}
