package flux

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover/translation"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Content is empty if Flux follows the sources by itself. Otherwise its objects name the reviewed
// revisions, which may stay for as long as the application, its objects and its layout do.
func (Translator) Content(
	root tree.Root, node *tree.Node, objects []map[string]any, mask object.Mask, env translation.Environment,
) string {
	if root.Policy.Automates() {
		return ""
	}
	return object.Digest([]any{node.Spec.Digest(), objects, layout(root, node, mask, env)})
}

// layout is what Flux's objects repeat of an application's sources. A new layout would not fit an earlier
// commit: told to read only a file that the commit has under another name, Flux prunes the file's objects.
func layout(root tree.Root, node *tree.Node, mask object.Mask, env translation.Environment) []any {
	var parts []any
	for i, resolved := range node.Sources {
		sourceDigest := spec.Application{Sources: []spec.Source{resolved.Source}}.Digest()
		parts = append(parts, resolved.Tool, resolved.ChartName, sourceDigest)
		if resolved.Tool != render.Helm {
			for _, manifest := range resolved.Manifests {
				parts = append(parts, manifest.Origin.File, manifest.GetNamespace())
			}
			continue
		}
		// Translate reports the error, if there is one.
		secret, _ := valuesSecret(objectName(node, i), resolved, env)
		if secret != nil {
			// The mask knows the Secret by the identity under which it is handed over.
			masked := translation.NewObject(root, node, secret)
			mask.Apply(masked.ID.Cluster, masked.Unstructured)
			parts = append(parts, masked.Object)
		}
	}
	return parts
}
