package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// root is an Application or a set in a file. It stays a root unless another's tree has it.
type root struct {
	tree.Root
	manifest object.Manifest
	// isKustomized reports that it was found beside a kustomization, which may rename and patch it.
	isKustomized bool
	// peers are all the candidates, of which this is one.
	peers []*root

	rendering *plan.Rendering
	err       error
	// broken are the applications that had to be left out of the rendering.
	broken []error
}

func (r *root) file() string { return r.manifest.Origin.File }

// rootsIn returns the Applications and sets among manifests, and an error for each that is not valid.
func rootsIn(manifests []object.Manifest) (roots []*root, err error) {
	for _, manifest := range manifests {
		r := &root{Root: tree.Root{}.ForEngine(), manifest: manifest}
		var invalid error
		switch object.KindOf(manifest.Unstructured) {
		case spec.SetKind:
			r.Set = new(spec.Set)
			*r.Set, invalid = spec.SetFromManifest(manifest.Object)
		case spec.ApplicationKind:
			r.Application = new(spec.Application)
			*r.Application, invalid = spec.FromManifest(manifest.Object)
			if invalid == nil {
				invalid = r.Application.Validate()
			}
		default:
			continue
		}
		if invalid != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", manifest.Origin, invalid))
		} else {
			roots = append(roots, r)
		}
	}
	return roots, err
}

// rootsOfFile reads a file that the user has named.
func rootsOfFile(name string, data []byte) ([]*root, error) {
	manifests, err := object.Decode(name, data)
	if err != nil {
		return nil, err
	}
	roots, err := rootsIn(manifests)
	if err == nil && len(roots) == 0 {
		err = hint.With(fmt.Errorf("%s holds no Application and no ApplicationSet", name),
			"A root is a manifest of one of these kinds, of the group argoproj.io.")
	}
	return roots, err
}

// search is what a look through a directory has found.
type search struct {
	roots []*root
	// unreadable holds, by file, why something that looks like an Application cannot be read as one.
	unreadable map[string]error
}

// searchRoots looks through dir. It passes over charts, whose templates are no manifests, and what skip says.
func searchRoots(files fs.FS, dir string, skip func(name string) bool) (search, error) {
	found := search{unreadable: map[string]error{}}
	err := fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name != dir:
			found.unreadable[name] = err
			return nil
		case err != nil:
			return err
		case entry.IsDir():
			if name != dir && (skip(name) || holdsNoManifests(files, name)) {
				return fs.SkipDir
			}
		case entry.Type().IsRegular() && !skip(name) && isManifestFile(name):
			found.addFile(files, name)
		}
		return nil
	})
	return found, err
}

func holdsNoManifests(files fs.FS, dir string) bool {
	switch path.Base(dir) {
	case ".git", ".terraform", "node_modules":
		return true
	case "templates":
		return hasAny(files, path.Dir(dir), "Chart.yaml")
	}
	return false
}

func isManifestFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

func hasAny(files fs.FS, dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := fs.Stat(files, path.Join(dir, name))
		return err == nil
	})
}

// addFile adds the roots of one file, and why some cannot be read.
func (s *search) addFile(files fs.FS, name string) {
	data, err := fs.ReadFile(files, name)
	var roots []*root
	if err == nil {
		roots, err = rootsAmong(name, data)
	}
	if len(roots) == 0 && err == nil {
		return
	}
	isKustomized := slices.ContainsFunc([]string{path.Dir(name), path.Dir(path.Dir(name))}, func(dir string) bool {
		return hasAny(files, dir, "kustomization.yaml", "kustomization.yml", "Kustomization")
	})
	for _, r := range roots {
		r.isKustomized = isKustomized
	}
	s.roots = append(s.roots, roots...)
	if err == nil {
		return
	}
	// Beside a kustomization, half an Application is a patch. Only a file that is no YAML is at fault there.
	isNoYAML := errors.Is(err, object.ErrNotText) || strings.Contains(err.Error(), "invalid YAML")
	if !isKustomized || isNoYAML {
		s.unreadable[name] = err
	}
}

// rootsAmong reads only the documents that look like a root, since a repository holds all sorts of YAML.
func rootsAmong(name string, data []byte) (roots []*root, err error) {
	text, notText := object.ReadText(name, data)
	if notText != nil && object.Mentions(data, "argoproj.io/v1alpha1") {
		return nil, notText
	}
	for _, document := range object.Split(name, text) {
		mentions := func(text string) bool { return bytes.Contains(document.Text, []byte(text)) }
		if !mentions("argoproj.io/v1alpha1") || !mentions("Application") {
			continue
		}
		manifests, unreadable := document.Manifests()
		if errors.Is(unreadable, object.ErrNoKind) {
			continue
		}
		found, invalid := rootsIn(manifests)
		roots = append(roots, found...)
		err = errors.Join(err, unreadable, invalid)
	}
	return roots, err
}

// rootsAt reads a file, or searches a directory, on disk.
func (p Process) rootsAt(name string) ([]*root, error) {
	if name == "-" || !isDirectory(p.path(name)) {
		data, err := p.read(name)
		if err != nil {
			return nil, err
		}
		return rootsOfFile(filepath.ToSlash(filepath.Clean(name)), data)
	}
	files, err := source.OpenDirectory(p.path(name))
	if err != nil {
		return nil, err
	}
	found, err := searchRoots(files, ".", func(string) bool { return false })
	for _, file := range slices.Sorted(maps.Keys(found.unreadable)) {
		p.say("Warning: not taken for a root: " + found.unreadable[file].Error())
	}
	if err == nil && len(found.roots) == 0 {
		err = fmt.Errorf("%s holds no Application and no ApplicationSet", name)
	}
	return found.roots, err
}

// withoutRepeats drops a root that two arguments have named.
func withoutRepeats(roots []*root) []*root {
	seen := map[string]bool{}
	return slices.DeleteFunc(roots, func(r *root) bool {
		key := r.manifest.Origin.String() + " " + r.Name()
		isRepeat := seen[key]
		seen[key] = true
		return isRepeat
	})
}
