package appset

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const patchAdvice = "Make it render to part of an Application, with metadata or spec at the top."

// applyPatch lays a rendered templatePatch over an application, as a strategic merge patch.
func applyPatch(application map[string]any, text string) (map[string]any, error) {
	value, err := parseYAML("rendered templatePatch", []byte(text))
	if err != nil || value == nil {
		return application, err
	}
	patch, isMap := value.(map[string]any)
	if !isMap {
		return nil, hint.With(errors.New("templatePatch is not a map"), patchAdvice)
	}
	project := object.Map(application, "spec")["project"]
	patched, err := strategicMerge(application, patch)
	if err != nil {
		return nil, hint.With(fmt.Errorf("templatePatch: %w", err), patchAdvice)
	}
	metadata, applicationSpec := object.Map(patched, "metadata"), object.Map(patched, "spec")
	if metadata == nil || applicationSpec == nil {
		return nil, hint.With(errors.New("templatePatch leaves no metadata or no spec"),
			"An empty key removes all that is under it. Move the key inside the condition that leaves it empty.")
	}
	// The project limits what an application may do, so a row's data must not change it.
	delete(applicationSpec, "project")
	if project != nil {
		applicationSpec["project"] = project
	}
	return map[string]any{"metadata": metadata, "spec": applicationSpec}, nil
}

func strategicMerge(original, patch map[string]any) (patched map[string]any, err error) {
	// The library compares and casts list items without checking their types.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it does not fit the template: %v", cause)
		}
	}()
	return strategicpatch.StrategicMergeMapPatchUsingLookupPatchMeta(original, patch, patchRules{})
}

// patchRules are an Application's, at a path in it. Unlike rules read from a Go type, they allow unknown fields.
type patchRules struct{ path string }

func (p patchRules) Name() string { return p.path }

func (p patchRules) LookupPatchMetadataForStruct(
	key string,
) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	field := patchRules{p.path + "." + key}
	var meta strategicpatch.PatchMeta
	if field.path == ".metadata.finalizers" {
		meta.SetPatchStrategies([]string{"merge"})
	}
	return field, meta, nil
}

func (p patchRules) LookupPatchMetadataForSlice(
	key string,
) (strategicpatch.LookupPatchMeta, strategicpatch.PatchMeta, error) {
	return p.LookupPatchMetadataForStruct(key)
}
