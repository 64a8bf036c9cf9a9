package kustomize

import (
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// fileEntries are the entries of every field that takes only a file.
func (k *kustomization) fileEntries() []string {
	entries := k.yamlEntries()
	for _, sources := range k.generatorSources() {
		entries = append(entries, generatorFiles(sources)...)
	}
	return withoutEmpty(entries)
}

func (k *kustomization) generatorSources() (sources []types.KvPairSources) {
	for _, generator := range k.ConfigMapGenerator {
		sources = append(sources, generator.KvPairSources)
	}
	for _, generator := range k.SecretGenerator {
		sources = append(sources, generator.KvPairSources)
	}
	return sources
}

// yamlEntries are the entries that name files that the library parses as YAML.
func (k *kustomization) yamlEntries() []string {
	mergePatches := patchFiles(k.PatchesStrategicMerge) //nolint:staticcheck // repositories still use it
	entries := slices.Concat(k.Crds, k.Configurations, mergePatches, replacementFiles(k.Replacements))
	if file, found := k.OpenAPI["path"]; found {
		entries = append(entries, file)
	}
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // repositories still use it
		entries = append(entries, patch.Path)
	}
	return withoutEmpty(entries)
}

func withoutEmpty(entries []string) []string {
	return slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
}

// patchFiles leaves out the patches that are written inline.
func patchFiles(patches []types.PatchStrategicMerge) []string {
	var files []string
	for _, patch := range patches {
		if entry := string(patch); isDownload(entry) || !isInline(entry) {
			files = append(files, entry)
		}
	}
	return files
}

// isInline tells YAML from a path, in the fields that take either.
func isInline(entry string) bool {
	return strings.ContainsAny(entry, "\n{") || strings.Contains(entry, ": ")
}

func replacementFiles(replacements []types.ReplacementField) []string {
	var files []string
	for _, replacement := range replacements {
		files = append(files, replacement.Path)
	}
	return files
}

func generatorFiles(sources types.KvPairSources) []string {
	files := append([]string{sources.EnvSource}, sources.EnvSources...)
	for _, source := range sources.FileSources {
		if _, file, hasKey := strings.Cut(source, "="); hasKey && !isDownload(source) {
			source = file
		}
		files = append(files, source)
	}
	return files
}

// checkInlinePatches comes before the library, which would take a broken patch
// for the name of a file, and print it.
func checkInlinePatches(patches []types.PatchStrategicMerge) error {
	for _, patch := range patches {
		if entry := string(patch); isInline(entry) {
			if _, err := parseResources([]byte(entry)); err != nil {
				return hint.With(errors.New("an inline patch is invalid: "+withoutContents(err.Error())),
					"A strategic merge patch is YAML with the apiVersion, kind and metadata.name of its object.")
			}
		}
	}
	return nil
}

// parseResources is the library's own parser. It does not use the global schema.
func parseResources(text []byte) ([]*resource.Resource, error) {
	if err := limit.CheckYAML(text); err != nil {
		return nil, err
	}
	return provider.NewDefaultDepProvider().GetResourceFactory().SliceFromBytes(text)
}
