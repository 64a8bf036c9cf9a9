package kustomize

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const pathHint = "Correct the path, which starts from the kustomization's directory."

// kustomization is one kustomization file, and its place in a build.
type kustomization struct {
	types.Kustomization

	mount *mount
	// dir has no links in it, and file is directly in dir.
	dir, file string
	// document is text without the empty documents around it.
	text, document []byte
	// downloads are by the entry that has replaced their URL.
	downloads map[string]download
	// included counts the kustomizations below this one, each time that one is included.
	included int
	// parent is the kustomization that includes this one, or nil for the top.
	parent *kustomization
}

// FilesIn returns the kustomization files of dir.
func FilesIn(files repository.Files, dir string) ([]string, error) {
	var found []string
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		file := path.Join(dir, name)
		exists, err := files.Exists(file)
		if err != nil {
			return nil, err
		}
		if exists {
			found = append(found, file)
		}
	}
	return found, nil
}

func readKustomization(m *mount, dir string, parent *kustomization) (*kustomization, error) {
	found, err := FilesIn(m.files, dir)
	switch {
	case err != nil:
		return nil, err
	case len(found) == 0:
		contents, _ := m.files.Contents(dir)
		return nil, hint.With(fmt.Errorf("%s has no kustomization.yaml; %s", m.files.Name(dir), contents),
			"Add one, or name a directory that has one.")
	case len(found) > 1:
		return nil, hint.With(fmt.Errorf("%s has more than one kustomization: %s", m.files.Name(dir),
			strings.Join(found, ", ")),
			"Keep one of them.")
	}
	k := &kustomization{mount: m, dir: dir, file: found[0], parent: parent}
	if k.text, err = k.read(path.Base(k.file)); err != nil {
		return nil, err
	}
	if k.text, err = object.ReadText(k.name(), k.text); err != nil {
		return nil, err
	}
	only, err := object.Single(k.name(), k.text)
	if err != nil {
		return nil, err
	}
	if _, err := only.Value(); err != nil {
		return nil, err
	}
	k.document = only.Text
	if err := k.Unmarshal(k.document); err != nil {
		return nil, k.decodingError(err)
	}
	k.FixKustomization()
	return k, nil
}

func (k *kustomization) decodingError(err error) error {
	_, cause, isJSON := strings.Cut(err.Error(), "json: ")
	if !isJSON {
		cause = withoutContents(err.Error())
	}
	field, _ := strings.CutPrefix(cause, "unknown field ")
	return hint.With(k.errorAt(strings.Trim(field, `"`)+":", errors.New("invalid kustomization: "+cause)),
		"Check the field's name and type against Kustomize's reference.")
}

func (k *kustomization) name() string         { return k.mount.files.Name(k.file) }
func (k *kustomization) workspaceDir() string { return path.Join(k.mount.root, k.dir) }

// errorAt places err at the first line where entry stands as a whole word.
func (k *kustomization) errorAt(entry string, err error) error {
	number := 0
	for line := range strings.Lines(string(k.text)) {
		number++
		code, _, _ := strings.Cut(line, "#")
		for word := range strings.FieldsSeq(code) {
			word = strings.Trim(word, `"'[]{},`)
			if word == entry || strings.HasSuffix(word, "="+entry) {
				return fmt.Errorf("%s: %w", object.Origin{File: k.name(), Line: number}, err)
			}
		}
	}
	return fmt.Errorf("%s: %w", k.name(), err)
}

// locate returns the path in the repository, without links, of a local entry.
func (k *kustomization) locate(entry string) (file string, isDir bool, err error) {
	if path.IsAbs(entry) {
		return "", false, hint.With(fmt.Errorf("%s is an absolute path", entry), pathHint)
	}
	if file, err = repository.Join(k.dir, entry); err != nil {
		return "", false, err
	}
	if file, err = k.mount.files.Resolve(file); err != nil {
		return "", false, hint.With(err, pathHint)
	}
	info, err := k.mount.files.Stat(file)
	if err != nil {
		return "", false, err
	}
	return file, info.IsDir(), nil
}

// locateFile is locate for a field that takes a file, under the load restrictions.
func (k *kustomization) locateFile(entry string) (string, error) {
	if isDownload(entry) {
		return "", downloadError(entry)
	}
	if _, isDownloaded := k.downloads[entry]; isDownloaded {
		return path.Join(k.dir, entry), nil
	}
	file, isDir, err := k.locate(entry)
	switch {
	case err != nil:
		return "", err
	case isDir:
		return "", hint.With(fmt.Errorf("%s is a directory, not a file", k.mount.files.Name(file)), pathHint)
	case !repository.Within(k.dir, file) && !k.mount.loadsOutside:
		return "", hint.With(fmt.Errorf("the file %s is outside the kustomization's directory", k.mount.files.Name(file)),
			"Move the file into that directory, or give its own directory a kustomization and name that. "+
				"If Argo CD has --load-restrictor LoadRestrictionsNone, give its settings in argocd_settings or --argocd-settings.")
	}
	return file, nil
}

func (k *kustomization) read(entry string) ([]byte, error) {
	if file, isDownloaded := k.downloads[entry]; isDownloaded {
		return file.data, nil
	}
	file, err := k.locateFile(entry)
	if err != nil {
		return nil, err
	}
	return k.mount.files.Read(file)
}

// entryFor returns an entry that leads from k to a directory of the workspace.
func (k *kustomization) entryFor(workspaceDir string) string {
	return strings.Repeat("../", strings.Count(k.workspaceDir(), "/")) + strings.TrimPrefix(workspaceDir, "/")
}

// inheritedNamespace is the nearest namespace that a kustomization above k sets.
func (k *kustomization) inheritedNamespace() string {
	for above := k.parent; above != nil; above = above.parent {
		if above.Namespace != "" {
			return above.Namespace
		}
	}
	return ""
}
