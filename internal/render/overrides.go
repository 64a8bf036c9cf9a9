package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// withOverrideFiles lays the directory's .argocd-source files over the source:
// first the file for every application, then the file for the application named instance.
func withOverrideFiles(source spec.Source, files repository.Files, dir, instance string) (spec.Source, error) {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + instance + ".yaml"} {
		file := path.Join(dir, name)
		data, err := files.Read(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return spec.Source{}, err
		}
		document, err := object.Single(file, data)
		if err != nil {
			return spec.Source{}, err
		}
		patch, err := document.Value()
		if err != nil {
			return spec.Source{}, err
		}
		if patch == nil {
			continue
		}
		if source, err = patched(source, patch); err != nil {
			return spec.Source{}, hint.With(fmt.Errorf("%s: %w", file, err),
				"The file takes the helm, kustomize or directory settings of an Application's source.")
		}
	}
	return source, nil
}

// patched takes only the tools' blocks from the patch, so that a file cannot
// send its source to another place.
func patched(source spec.Source, patch any) (spec.Source, error) {
	if _, isMapping := patch.(map[string]any); !isMapping {
		return spec.Source{}, errors.New("the file is not a mapping")
	}
	text, err := json.Marshal(source)
	if err != nil {
		return spec.Source{}, err
	}
	if text, err = jsonpatch.MergePatch(text, []byte(object.Canonical(patch))); err != nil {
		return spec.Source{}, err
	}
	var merged spec.Source
	if err := json.Unmarshal(text, &merged); err != nil {
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s has the wrong type: it takes %s", mismatch.Field, mismatch.Type)
		}
		return spec.Source{}, err
	}
	if hasProviderSettings(source.Helm) {
		// No file may change these, not even by removing the whole block.
		merged.Helm = cmp.Or(merged.Helm, &spec.Helm{})
		merged.Helm.ValueLayers = source.Helm.ValueLayers
		merged.Helm.Patches = source.Helm.Patches
	}
	source.Helm = merged.Helm
	source.Kustomize = merged.Kustomize
	source.Directory = merged.Directory
	source.Plugin = merged.Plugin
	return source, nil
}

// hasProviderSettings reports whether a Helm block has settings that Argo CD lacks, and that have no JSON form.
func hasProviderSettings(block *spec.Helm) bool {
	return block != nil && len(block.ValueLayers)+len(block.Patches) > 0
}
