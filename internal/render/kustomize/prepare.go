package kustomize

import (
	"context"
	"errors"
	"fmt"
	"path"
	"reflect"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// prepare puts k in the workspace, along with all that it includes, in a form
// that names nothing but local files.
func (b *builder) prepare(ctx context.Context, k *kustomization) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if b.options.IsForFlux && len(k.HelmCharts) > 0 {
		return k.errorAt("helmCharts:", errChartsUnderFlux)
	}
	b.usesOpenAPI = b.usesOpenAPI || len(k.OpenAPI) > 0
	mergePatches := k.PatchesStrategicMerge //nolint:staticcheck // repositories still use it
	if err := checkInlinePatches(mergePatches); err != nil {
		return fmt.Errorf("%s: %w", k.name(), err)
	}
	if err := b.downloadFiles(ctx, k); err != nil {
		return err
	}
	if err := b.prepareFiles(k); err != nil {
		return err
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
	if err := written.Unmarshal(k.document); err != nil {
		return nil, err
	}
	written.FixKustomization()
	if reflect.DeepEqual(written, k.Kustomization) {
		return k.document, nil
	}
	return yaml.Marshal(k.Kustomization)
}

// nestedError is an error that already names its own place, in an included kustomization.
type nestedError struct{ error }

func (e nestedError) Unwrap() error { return e.error }

// rewriter prepares what an entry of k names, and returns the entry by which the library is to find it.
type rewriter func(ctx context.Context, k *kustomization, entry string) (string, error)

func rewriteEntries(ctx context.Context, k *kustomization, entries []string, rewrite rewriter) error {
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
		return entry, b.prepareText(k, entry, b.asManifests)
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

func (b *builder) includeDirectory(
	ctx context.Context, parent *kustomization, m *mount, dir string,
) (*kustomization, error) {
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
			return earlier, parent.count(earlier)
		}
		// A chart below may render differently for this namespace, so it needs
		// a copy of its own.
		k.mount = b.workspace.mount(m.files, m.remote)
	}
	if err := b.prepare(ctx, k); err != nil {
		return nil, nestedError{err}
	}
	return k, parent.count(k)
}

// count adds what the library will build for an included kustomization. The library builds it
// again for each inclusion, so the work doubles with each level that includes the next twice.
func (k *kustomization) count(included *kustomization) error {
	k.included += 1 + included.included
	if k.included > limit.Kustomizations {
		return limit.Exceeded("the build includes more than %d kustomizations", limit.Kustomizations)
	}
	return nil
}
