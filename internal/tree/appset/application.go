package appset

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

func (g *generation) application(
	template spec.SetTemplate, given parameters,
) (_ *unstructured.Unstructured, err error) {
	fields := applicationFields(template)
	// Argo CD passes the template through for an empty row, without the finalizer too.
	if len(given) > 0 {
		if fields, err = g.renderer.fields("template", fields, given); err != nil {
			return nil, err
		}
		metadata := object.Map(fields, "metadata")
		if isEmpty(metadata["finalizers"]) && !g.set.PreserveResources {
			metadata["finalizers"] = []any{resourcesFinalizer}
		}
	}
	if g.set.TemplatePatch != "" {
		patch, err := g.renderer.text("templatePatch", g.set.TemplatePatch, given)
		if err != nil {
			return nil, err
		}
		if fields, err = applyPatch(fields, patch); err != nil {
			return nil, err
		}
	}
	if err := checkMetadata(object.Map(fields, "metadata")); err != nil {
		return nil, err
	}
	application := &unstructured.Unstructured{Object: fields}
	application.SetGroupVersionKind(spec.ApplicationKind.WithVersion("v1alpha1"))
	application.SetNamespace(g.set.Namespace)
	return application, nil
}

// applicationFields copies the parts of a template that reach an Application.
func applicationFields(template spec.SetTemplate) map[string]any {
	metadata := map[string]any{}
	for _, name := range []string{"name", "labels", "annotations", "finalizers"} {
		if value := object.Map(template, "metadata")[name]; value != nil {
			metadata[name] = clone(value)
		}
	}
	return map[string]any{"metadata": metadata, "spec": clone(object.Map(template, "spec"))}
}

// checkMetadata matters because Kubernetes reads labels with one number among them as no labels at all.
func checkMetadata(metadata map[string]any) error {
	if name, _ := metadata["name"].(string); name == "" {
		return hint.With(errors.New("template.metadata.name is empty or not a string"),
			"Give the template a name that differs for each row.")
	}
	for _, field := range []string{"labels", "annotations"} {
		entries, isMap := metadata[field].(map[string]any)
		if !isMap && metadata[field] != nil {
			return hint.With(fmt.Errorf("template.metadata.%s is not a map", field), "Write it as a map of strings.")
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if _, isString := entries[key].(string); !isString {
				return hint.With(fmt.Errorf("template.metadata.%s.%s is not a string", field, key),
					"Put the value in quotes, in templatePatch too.")
			}
		}
	}
	return nil
}

// overlayTemplate returns base with the fields that over does not leave empty.
// Maps merge, but Helm's valuesObject counts as one value. The result shares maps with both.
func overlayTemplate(base, over map[string]any) map[string]any {
	merged := make(map[string]any, len(base))
	maps.Copy(merged, base)
	for key, value := range over {
		baseFields, baseIsMap := base[key].(map[string]any)
		overFields, overIsMap := value.(map[string]any)
		if baseIsMap && overIsMap && key != "valuesObject" {
			merged[key] = overlayTemplate(baseFields, overFields)
		} else if base[key] == nil || !isEmpty(value) {
			merged[key] = value
		}
	}
	return merged
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return false
	default:
		return slices.Contains([]any{nil, "", false, int64(0), 0.0}, value)
	}
}
