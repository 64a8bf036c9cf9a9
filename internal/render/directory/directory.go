// Package directory reads the YAML, JSON and Jsonnet files of a plain directory.
package directory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/sops"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

const skipMarker = "+argocd:skip-file-rendering"

// Output is what a directory holds.
type Output struct {
	Manifests []object.Manifest
	Warnings  []string
	Skipped   []Skipped
}

// Skipped is a YAML file that does not look like a manifest.
type Skipped struct {
	File string
	// Cause is object.ErrNoKind, wrapped, unless the file is invalid YAML or no text.
	Cause error
}

type reader struct {
	files    repository.Files
	root     string
	options  spec.Directory
	selector selector
	opener   *sops.Opener
	output   Output
	size     int64
}

// Read returns the objects of the files in dir that options select, by file name.
func Read(
	ctx context.Context, files repository.Files, dir string, options spec.Directory, opener *sops.Opener,
) (Output, error) {
	r := reader{files: files, root: dir, options: options, opener: opener}
	r.selector, r.output.Warnings = newSelector(options)
	if err := r.readDirectory(ctx, "."); err != nil {
		return Output{}, err
	}
	return r.output, nil
}

func (r *reader) readDirectory(ctx context.Context, relativeDir string) error {
	entries, err := r.files.List(path.Join(r.root, relativeDir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return err
		}
		// A link to a directory is not IsDir, and so is never entered.
		switch relative := path.Join(relativeDir, entry.Name()); {
		case entry.IsDir() && r.options.Recurse:
			err = r.readDirectory(ctx, relative)
		case !entry.IsDir() && r.selector.selects(relative):
			err = r.readFile(ctx, path.Join(r.root, relative), entry)
		case !entry.IsDir() && r.selector.missesByCase(relative):
			r.output.Warnings = append(r.output.Warnings, fmt.Sprintf(
				"The file %s is left out, as in Argo CD, since its extension is not in lower case. Rename it.",
				path.Join(r.root, relative)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readFile(ctx context.Context, file string, entry fs.DirEntry) error {
	info, err := r.files.Stat(file)
	if errors.Is(err, fs.ErrNotExist) && entry.Type()&fs.ModeSymlink != 0 {
		r.output.Warnings = append(r.output.Warnings, fmt.Sprintf("The link %s leads to no file, and is left out.", file))
		return nil
	}
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	data, err := r.files.Read(file)
	if err != nil {
		return err
	}

	manifests, err := r.decode(ctx, file, data)
	r.output.Manifests = append(r.output.Manifests, manifests...)
	for _, manifest := range manifests {
		size, _ := limit.Size(manifest.Object, limit.SourceBytes) // its nesting was checked when it was parsed
		r.size += size
		if r.size > limit.SourceBytes {
			refusal := limit.Exceeded("the directory's objects have more than %s", limit.MiB(limit.SourceBytes))
			return fmt.Errorf("%s: %w", file, refusal)
		}
	}
	return err
}

func (r *reader) decode(ctx context.Context, file string, data []byte) ([]object.Manifest, error) {
	text, err := object.ReadText(file, data)
	if err != nil {
		return nil, r.skipIfNoManifest(file, data, err)
	}
	if bytes.Contains(text, []byte(skipMarker)) {
		return nil, nil
	}
	if path.Ext(file) == ".jsonnet" {
		return evaluateJsonnet(ctx, r.files, r.root, file, r.options.Jsonnet)
	}
	if text, err = r.opener.Open(sops.Manifests, file, text); err != nil {
		return nil, err
	}
	if path.Ext(file) == ".json" {
		return decodeJSON(file, text)
	}
	manifests, skippable, err := decodeYAML(file, text)
	if skippable {
		r.skip(file, err)
		return nil, nil
	}
	return manifests, err
}

// skipIfNoManifest passes over a file that is not text, such as the ._a.yaml that macOS leaves.
// If the file may hold an object, it returns the refusal instead.
func (r *reader) skipIfNoManifest(file string, data []byte, refusal error) error {
	if object.Mentions(data, skipMarker) {
		return nil
	}
	isNeverSkipped := path.Ext(file) == ".json" || path.Ext(file) == ".jsonnet"
	if isNeverSkipped || object.Mentions(data, "kind") {
		return refusal
	}
	r.skip(file, refusal)
	return nil
}

func (r *reader) skip(file string, cause error) {
	// Argo CD's own settings are known to be no manifest, so nobody need be told.
	if !strings.HasPrefix(path.Base(file), ".argocd-source") {
		r.output.Skipped = append(r.output.Skipped, Skipped{File: file, Cause: cause})
	}
}
