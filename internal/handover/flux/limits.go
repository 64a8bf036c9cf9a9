package flux

import (
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// unsupported is the error for what Argo CD's model has and Flux's does not.
func unsupported(what, instead string) error {
	return hint.With(fmt.Errorf("%s cannot be handed to Flux", what), "%s Or use another engine.", instead)
}

// Flux puts an object's name into a label, and a second source adds to it.
const longestName = 60

func checkApplication(node *tree.Node) error {
	if node.Cluster != "" {
		return unsupported("the destination "+node.Cluster, "Give that cluster a provider of its own, and a Flux.")
	}
	if len(node.Spec.Name) > longestName {
		return unsupported(fmt.Sprintf("a name of more than %d characters", longestName), "Shorten it.")
	}
	releases := map[string]bool{}
	for _, resolved := range node.Sources {
		if resolved.Tool == "" {
			return unsupported("a source that only lends its files, as for $ref,", "Give the values in helm.values.")
		}
		isChart := resolved.Tool == render.Helm
		if isChart {
			name := releaseName(node, resolved)
			if releases[name] {
				return unsupported("a second chart with the release name "+name, "Give it its own helm.release_name.")
			}
			releases[name] = true
		}
		for _, manifest := range resolved.Manifests {
			if object.HasArgoHook(manifest.Unstructured) || object.IsHook(manifest.Unstructured) && !isChart {
				return unsupported(fmt.Sprintf("%s: a sync hook", manifest.Origin),
					"Flux runs only the Helm hooks of a chart: move it there, or remove it.")
			}
		}
	}
	return nil
}

func warningsOf(root tree.Root, node *tree.Node, objects []*tree.Object) (warnings []tree.Warning) {
	for _, obj := range objects {
		isUnshown := spec.IsFluxConsumer(obj.ID.GroupKind()) && !root.ShowsNested
		if isUnshown || spec.IsNodeKind(obj.ID.GroupKind()) {
			warnings = append(warnings, tree.Warning{
				Path:   node.Path,
				Code:   warncode.NestedNotExpanded,
				Detail: "The plan does not show what " + obj.ID.String() + " will apply.",
			})
		}
	}
	if len(node.Spec.IgnoreDifferences) > 0 {
		warnings = append(warnings, tree.Warning{
			Path: node.Path,
			Code: warncode.FluxIgnoresRules,
			Detail: "The plan passes over those fields, and Flux sets them whenever it applies. " +
				"Leave them out of the source to keep the cluster's values.",
		})
	}
	return warnings
}
