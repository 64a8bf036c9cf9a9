package kustomize

import (
	"bytes"
	"fmt"
	"path"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// prepareText checks a file that the library will parse, and gives it the file in
// the one form that it reads well.
func (b *builder) prepareText(
	k *kustomization, entry string, form func(name string, data []byte) ([]byte, error),
) error {
	file, err := k.locateFile(entry)
	if err != nil {
		return err
	}
	name := path.Join(k.mount.root, file)
	if _, done := b.workspace.texts[name]; done {
		return nil
	}
	if downloaded, isDownloaded := k.downloads[entry]; isDownloaded {
		b.workspace.overlay[name], err = form(downloaded.name, downloaded.data)
		return err
	}
	data, err := k.mount.files.Read(file)
	if err != nil {
		return err
	}
	b.workspace.texts[name], err = form(k.mount.files.Name(file), data)
	return err
}

// asYAML leaves faults of syntax to the library, which says what it was doing.
func asYAML(name string, data []byte) ([]byte, error) {
	text, err := object.ReadText(name, data)
	if err != nil {
		return nil, err
	}
	var stream []byte
	for _, document := range object.Split(name, text) {
		if err := limit.CheckYAML(document.Text); err != nil {
			return nil, fmt.Errorf("%s: %w", document.Start(), hint.With(err, "Remove the alias from within its own anchor."))
		}
		if document.IsEmpty() {
			continue
		}
		if len(stream) > 0 {
			stream = append(bytes.TrimSuffix(stream, []byte("\n")), "\n---\n"...)
		}
		stream = append(stream, bytes.ReplaceAll(document.Text, []byte("\r\n"), []byte("\n"))...)
	}
	if hasTextAfterSeparator(text) {
		return text, nil
	}
	return stream, nil
}

// hasTextAfterSeparator finds what Helm allows and Kustomize refuses.
func hasTextAfterSeparator(text []byte) bool {
	for line := range bytes.Lines(text) {
		rest, found := bytes.CutPrefix(line, []byte("---"))
		rest = bytes.TrimSpace(rest)
		if found && len(rest) > 0 && rest[0] != '#' {
			return true
		}
	}
	return false
}

// prepareFiles checks the entries of every field that takes only a file.
func (b *builder) prepareFiles(k *kustomization) error {
	for _, entry := range k.fileEntries() {
		if _, err := k.locateFile(entry); err != nil {
			return k.errorAt(entry, err)
		}
	}
	for _, entry := range k.yamlEntries() {
		if err := b.prepareText(k, entry, b.asManifests); err != nil {
			return err
		}
	}
	if err := b.prepareSecretInputs(k); err != nil {
		return err
	}
	for _, sources := range k.generatorSources() {
		for _, entry := range withoutEmpty(slices.Clone(sources.EnvSources)) {
			if err := b.prepareText(k, entry, object.ReadText); err != nil {
				return err
			}
		}
	}
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // repositories still use it
		if _, err := asYAML("an inline patch", []byte(patch.Patch)); err != nil {
			return fmt.Errorf("%s: %w", k.name(), err)
		}
	}
	return nil
}
