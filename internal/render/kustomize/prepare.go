package kustomize

import (
	"context"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
)

// prepare puts k in the workspace, along with all that it includes, in a form
// that names nothing but local files.
func (b *builder) prepare(ctx context.Context, k *kustomization) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	b.usesOpenAPI = b.usesOpenAPI || len(k.OpenAPI) > 0
	for _, entry := range k.fileEntries() {
		if _, err := k.locateFile(entry); err != nil {
			return k.errorAt(entry, err)
		}
	}
	for _, entries := range [][]string{k.Resources, k.Components} {
		if err := rewriteEntries(ctx, k, entries, b.include); err != nil {
			return err
		}
	}
	for _, entries := range [][]string{k.Generators, k.Transformers, k.Validators} {
		if err := rewriteEntries(ctx, k, entries, b.includePlugins); err != nil {
			return err
		}
	}
	if err := b.inflateCharts(ctx, k); err != nil {
		return err
	}
	text, err := k.currentText()
	b.workspace.overlay[path.Join(k.mount.root, k.file)] = text
	b.prepared[k.workspaceDir()] = k
	return err
}

// currentText is the file as it was written, unless something has changed.
func (k *kustomization) currentText() ([]byte, error) {
	var written types.Kustomization
	if err := written.Unmarshal(k.text); err != nil {
		return nil, err
	}
	if written.FixKustomization(); reflect.DeepEqual(written, k.Kustomization) {
		return k.text, nil
	}
	return yaml.Marshal(k.Kustomization)
}

// nestedError is one that names its own place, in an included kustomization.
type nestedError struct{ error }

func (e nestedError) Unwrap() error { return e.error }

func rewriteEntries(ctx context.Context, k *kustomization, entries []string, rewrite func(context.Context, *kustomization, string) (string, error)) error {
	for i, entry := range entries {
		rewritten, err := rewrite(ctx, k, entry)
		if nested, ok := errors.AsType[nestedError](err); ok {
			return nested.error
		}
		if err != nil {
			return k.errorAt(entry, err)
		}
		entries[i] = rewritten
	}
	return nil
}

// include prepares a file, a directory or a remote base, and returns the entry
// by which the library is to find it.
func (b *builder) include(ctx context.Context, k *kustomization, entry string) (string, error) {
	if looksRemote(entry) {
		if _, err := k.locateFile(entry); err != nil && !k.isLocalOnly(entry) {
			return b.includeRemote(ctx, k, entry)
		}
		// The library would try to clone this name if it failed to read it.
		entry = "./" + entry
	}
	dir, isDir, err := k.locate(entry)
	if err != nil {
		return "", err
	}
	if !isDir {
		_, err := k.locateFile(entry)
		return entry, err
	}
	included, err := b.includeDirectory(ctx, k, k.mount, dir)
	if err != nil {
		return "", err
	}
	if included.mount != k.mount {
		return k.entryFor(included.workspaceDir()), nil
	}
	return entry, nil
}

func (b *builder) includeDirectory(ctx context.Context, parent *kustomization, m *mount, dir string) (*kustomization, error) {
	k, err := readKustomization(m, dir, parent)
	if err != nil {
		return nil, err
	}
	for above := parent; above != nil; above = above.parent {
		if above.name() == k.name() {
			return nil, hint.With(fmt.Errorf("%s includes itself", k.name()), "Remove one of the entries that form the cycle.")
		}
	}
	if earlier, found := b.prepared[k.workspaceDir()]; found {
		if !b.usesCharts || earlier.inheritedNamespace() == k.inheritedNamespace() {
			return earlier, nil
		}
		// A chart below may render differently for this namespace, so it needs
		// a copy of its own.
		k.mount = b.workspace.mount(m.files, m.remote)
	}
	if err := b.prepare(ctx, k); err != nil {
		return nil, nestedError{err}
	}
	return k, nil
}

// fileEntries are the entries of every field that takes only a file.
func (k *kustomization) fileEntries() []string {
	entries := slices.Concat(k.Crds, k.Configurations, patchFiles(k.PatchesStrategicMerge), replacementFiles(k.Replacements))
	if file, found := k.OpenAPI["path"]; found {
		entries = append(entries, file)
	}
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) {
		entries = append(entries, patch.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		entries = append(entries, generatorFiles(generator.KvPairSources)...)
	}
	for _, generator := range k.SecretGenerator {
		entries = append(entries, generatorFiles(generator.KvPairSources)...)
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
