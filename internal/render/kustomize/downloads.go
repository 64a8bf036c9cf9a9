package kustomize

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// download is a file from the web, which the library finds in the directory of the kustomization that names it.
type download struct {
	// name is its URL, as messages show it.
	name string
	data []byte
}

var unsafeInEntry = regexp.MustCompile(`[^\w.-]`)

// addDownload returns the entry by which the library is to find a downloaded file.
func (b *builder) addDownload(k *kustomization, url string, data []byte) string {
	name := repository.DisplayURL(url)
	// The library's messages have the entry, so it ends in the name of the file.
	entry := fmt.Sprintf(".url-%d-%s", len(b.workspace.overlay), unsafeInEntry.ReplaceAllString(path.Base(name), "-"))
	b.workspace.overlay[path.Join(k.workspaceDir(), entry)] = data
	if k.downloads == nil {
		k.downloads = map[string]download{}
	}
	k.downloads[entry] = download{name: name, data: data}
	return entry
}

// includeDownload is include for the URL of a file.
func (b *builder) includeDownload(ctx context.Context, k *kustomization, url string) (string, error) {
	data, err := b.options.Remotes.Download(ctx, url)
	if err != nil {
		return "", err
	}
	entry := b.addDownload(k, url, data)
	return entry, b.prepareText(k, entry, b.asManifests)
}

// includeIfManifests tries as a file a URL that has failed as a repository. A forge answers with a web page there.
func (b *builder) includeIfManifests(ctx context.Context, k *kustomization, url string) (entry string, isFile bool) {
	_, address, _ := strings.Cut(url, "://")
	namesRepository := func(sign string) bool { return strings.Contains(address+"/", sign) }
	if !isDownload(url) || slices.ContainsFunc([]string{"//", ".git/", "_git/", "ref="}, namesRepository) {
		return "", false
	}
	data, err := b.options.Remotes.Download(ctx, url)
	if err != nil {
		return "", false
	}
	if manifests, err := object.Decode(url, data); err != nil || len(manifests) == 0 {
		return "", false
	}
	entry = b.addDownload(k, url, data)
	return entry, b.prepareText(k, entry, b.asManifests) == nil
}

// downloadFiles replaces the URLs in the fields that take only a file. The library never sees a URL: locateFile
// refuses any that is left.
func (b *builder) downloadFiles(ctx context.Context, k *kustomization) error {
	var failure error
	k.rewriteFiles(func(entry string) string {
		if failure != nil || !isDownload(entry) {
			return entry
		}
		data, err := b.options.Remotes.Download(ctx, entry)
		if err != nil {
			failure = k.errorAt(entry, err)
			return entry
		}
		return b.addDownload(k, entry, data)
	})
	return failure
}

// rewriteFiles replaces each entry of the fields that take only a file.
func (k *kustomization) rewriteFiles(rewrite func(entry string) string) {
	each := func(entries []string) {
		for i, entry := range entries {
			entries[i] = rewrite(entry)
		}
	}
	each(k.Crds)
	each(k.Configurations)
	if file, found := k.OpenAPI["path"]; found {
		k.OpenAPI["path"] = rewrite(file)
	}
	mergePatches := k.PatchesStrategicMerge //nolint:staticcheck // repositories still use it
	for i, patch := range mergePatches {
		mergePatches[i] = types.PatchStrategicMerge(rewrite(string(patch)))
	}
	for _, patches := range [][]types.Patch{k.Patches, k.PatchesJson6902} { //nolint:staticcheck // the same
		for i := range patches {
			patches[i].Path = rewrite(patches[i].Path)
		}
	}
	for i := range k.Replacements {
		k.Replacements[i].Path = rewrite(k.Replacements[i].Path)
	}
	for _, sources := range k.generatorSources() {
		each(sources.EnvSources)
		for i, source := range sources.FileSources {
			key, file, hasKey := strings.Cut(source, "=")
			if !hasKey || isDownload(source) {
				key, file = path.Base(repository.DisplayURL(source)), source
			}
			if isDownload(file) {
				sources.FileSources[i] = key + "=" + rewrite(file)
			}
		}
	}
	for i, chart := range k.HelmCharts {
		k.HelmCharts[i].ValuesFile = rewrite(chart.ValuesFile)
		each(chart.AdditionalValuesFiles)
	}
}

// nameOf returns the file of an entry as messages show it.
func (k *kustomization) nameOf(entry string) string {
	if file, isDownloaded := k.downloads[entry]; isDownloaded {
		return file.name
	}
	return k.mount.files.Name(path.Join(k.dir, entry))
}

func downloadError(entry string) error {
	return hint.With(fmt.Errorf("%s: a file by URL is not supported here", repository.DisplayURL(entry)),
		"Name it in a field of the kustomization itself, such as patches, or commit a copy of the file.")
}
