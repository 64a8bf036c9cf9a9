package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/reach"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

// thisSide is the repoURL by which the directory roots of a diff read their side.
const thisSide = "(this side)"

// place is a repository, or a directory, that is searched for roots.
type place struct {
	files      fs.FS
	repository *reach.Repository
	// url is the repoURL by which a directory root reads the place.
	url string
	// fluxURL is the URL by which a Flux root does. Such a root may name a revision.
	fluxURL string
	// mayBeMeantBy reports whether a source may mean the place.
	mayBeMeantBy func(spec.Source) bool
	// skips reports whether a search passes over a path.
	skips func(name string) bool
}

func newPlace(files fs.FS, url string) *place {
	return &place{
		files: files, repository: reach.NewRepository(files), url: url, fluxURL: url,
		mayBeMeantBy: func(spec.Source) bool { return true },
		skips:        func(string) bool { return false },
	}
}

// search is what a look through a directory has found.
type search struct {
	roots []*root
	// clusters are those of the cluster Secrets in plain files.
	clusters []spec.Cluster
	// unreadable holds, by file, why something that looks like a root cannot be read as one.
	unreadable map[string]error
}

// search looks through dir for roots in files, and for directories that may render some.
func (p *place) search(ctx context.Context, dir string) (search, error) {
	found := search{unreadable: map[string]error{}}
	var directories []string
	err := fs.WalkDir(p.files, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name != dir:
			found.unreadable[name] = err
		case err != nil:
			return err
		case entry.IsDir() && name != dir && p.holdsNoManifests(name):
			return fs.SkipDir
		case entry.IsDir():
			directories = append(directories, name)
		case entry.Type().IsRegular() && !p.skips(name) && isManifestFile(name):
			found.addFile(p.files, name)
		}
		return nil
	})
	built, kustomized := p.directoryRoots(dir, directories)
	for _, r := range found.roots {
		r.isKustomized = kustomized[r.file()]
	}
	found.dropPatches(kustomized)
	found.roots = append(found.roots, built...)
	for _, r := range found.roots {
		r.foundIn = p
	}
	ofFlux, fluxErr := p.fluxRoots(ctx, dir, found.roots)
	found.roots = append(found.roots, ofFlux...)
	return found, cmp.Or(err, fluxErr)
}

// searchFile reads a file that the user has named.
func (p *place) searchFile(ctx context.Context, name string) (search, error) {
	data, err := fs.ReadFile(p.files, name)
	if err != nil {
		return search{}, err
	}
	roots, err := rootsOfFile(name, data)
	if ofFlux, _ := p.fluxRoots(ctx, name, roots); len(ofFlux) > 0 {
		return search{roots: append(roots, ofFlux...)}, nil
	}
	return search{roots: roots}, err
}

func (p *place) holdsNoManifests(dir string) bool {
	switch path.Base(dir) {
	case ".git", ".terraform", "node_modules":
		return true
	case "templates":
		return p.repository.IsChart(path.Dir(dir)) || p.skips(dir)
	}
	return p.skips(dir)
}

func isManifestFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// addFile reads only the documents that look like a root or a cluster, since a repository holds all sorts of YAML.
func (s *search) addFile(files fs.FS, name string) {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		s.unreadable[name] = err
		return
	}
	text, err := object.ReadText(name, data)
	if err != nil && mentionsRoot(bytes.ReplaceAll(data, []byte{0}, nil)) {
		s.unreadable[name] = err
	}
	for _, document := range object.Split(name, text) {
		isRoot := mentionsRoot(document.Text)
		if !isRoot && !mentionsCluster(document.Text) {
			continue
		}
		manifests, err := document.Manifests()
		s.roots = append(s.roots, rootsIn(manifests)...)
		if mentionsCluster(document.Text) {
			s.clusters = append(s.clusters, clustersOfSecrets(manifests)...)
		}
		if isRoot && err != nil && !errors.Is(err, object.ErrNoKind) {
			s.unreadable[name] = errors.Join(s.unreadable[name], err)
		}
	}
}

// dropPatches leaves to a kustomization the files that it lists and that are no whole roots.
func (s *search) dropPatches(kustomized map[string]bool) {
	s.roots = slices.DeleteFunc(s.roots, func(r *root) bool { return r.isKustomized && r.invalid != nil })
	maps.DeleteFunc(s.unreadable, func(file string, err error) bool {
		isNoYAML := errors.Is(err, object.ErrNotText) || strings.Contains(err.Error(), "invalid YAML")
		return kustomized[file] && !isNoYAML
	})
}

func (s *search) add(other search) {
	s.roots = withoutRepeats(append(s.roots, other.roots...))
	s.clusters = append(s.clusters, other.clusters...)
	if s.unreadable == nil {
		s.unreadable = map[string]error{}
	}
	maps.Copy(s.unreadable, other.unreadable)
}

// searchDisk reads a file, or searches a directory, on disk.
func (p Process) searchDisk(ctx context.Context, name string) (search, error) {
	dir := resolved(p.path(name))
	if name == "-" || !isDirectory(dir) {
		data, err := p.read(name)
		if err != nil {
			return search{}, err
		}
		roots, err := rootsOfFile(filepath.ToSlash(filepath.Clean(name)), data)
		if err != nil && name != "-" {
			// Flux's objects are read with the repository around them.
			if found, _ := searchBelow(ctx, topOf(ctx, filepath.Dir(dir)), dir); len(found.roots) > 0 {
				return found, nil
			}
		}
		for _, r := range roots {
			r.isUsersOwn = p.isUsersOwn(name)
		}
		return search{roots: roots}, err
	}
	// A kustomization's bases and a chart's dependencies may be anywhere in the repository.
	found, err := searchBelow(ctx, topOf(ctx, dir), dir)
	for _, file := range slices.Sorted(maps.Keys(found.unreadable)) {
		p.say("Warning: not taken for a root: " + found.unreadable[file].Error())
	}
	if err == nil && len(found.roots) == 0 {
		err = holdsNoRoot(name)
	}
	return found, err
}

func searchBelow(ctx context.Context, top, name string) (search, error) {
	files, err := source.OpenDirectory(top)
	if err != nil {
		return search{}, err
	}
	relative, err := filepath.Rel(top, name)
	if err != nil {
		return search{}, err
	}
	if !isDirectory(name) {
		return newPlace(files, top).searchFile(ctx, filepath.ToSlash(relative))
	}
	return newPlace(files, top).search(ctx, filepath.ToSlash(relative))
}
