package appset

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// pattern selects paths of a repository.
type pattern interface {
	matches(name string) bool
	// reaches reports whether anything inside a directory could match. Entering
	// a directory needlessly might fetch a submodule.
	reaches(directory string) bool
}

type selection struct{ includes, excludes []pattern }

func newSelection(field string, entries []spec.GitPattern, parse func(string) (pattern, error)) (selection, error) {
	var s selection
	for i, entry := range entries {
		parsed, err := parse(entry.Path)
		if err != nil {
			return selection{}, hint.With(fmt.Errorf("%s[%d].path %q: %w", field, i, entry.Path, err),
				"Write a path from the root of the repository, in which *, ? and [a-z] are wildcards.")
		}
		if entry.Exclude {
			s.excludes = append(s.excludes, parsed)
		} else {
			s.includes = append(s.includes, parsed)
		}
	}
	return s, nil
}

func (s selection) has(name string) bool {
	matches := func(p pattern) bool { return p.matches(name) }
	return slices.ContainsFunc(s.includes, matches) && !slices.ContainsFunc(s.excludes, matches)
}

func (s selection) reaches(directory string) bool {
	return slices.ContainsFunc(s.includes, func(p pattern) bool { return p.reaches(directory) })
}

// walk returns the selected paths among the entries that wanted accepts, sorted.
func (s selection) walk(files fs.FS, hidden func(name string) bool, wanted func(fs.DirEntry) bool) ([]string, error) {
	var found []string
	err := fs.WalkDir(new(limit.Reading).Listing(files), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		isHidden := hidden(entry.Name())
		if !isHidden && wanted(entry) && s.has(name) {
			found = append(found, name)
		}
		if entry.IsDir() && (isHidden || !s.reaches(name)) {
			return fs.SkipDir
		}
		return nil
	})
	slices.Sort(found)
	return found, err
}

func findDirectories(files fs.FS, entries []spec.GitPattern) ([]string, error) {
	selected, err := newSelection("directories", entries, parseGlob)
	if err != nil {
		return nil, err
	}
	return selected.walk(files, func(name string) bool { return strings.HasPrefix(name, ".") }, fs.DirEntry.IsDir)
}

func findFiles(files fs.FS, entries []spec.GitPattern) ([]string, error) {
	selected, err := newSelection("files", entries, parsePathspec)
	if err != nil {
		return nil, err
	}
	isHidden := func(name string) bool { return name == ".git" }
	isFile := func(entry fs.DirEntry) bool { return !entry.IsDir() }
	return selected.walk(files, isHidden, isFile)
}

// glob is a pattern of path.Match, whose wildcards stay within one segment.
type glob string

func parseGlob(text string) (pattern, error) {
	_, err := path.Match(text, "")
	return glob(text), err
}

func (g glob) matches(name string) bool {
	matched, _ := path.Match(string(g), name)
	return matched
}

func (g glob) reaches(directory string) bool {
	segments := strings.Split(string(g), "/")
	depth := strings.Count(directory, "/") + 1
	return depth < len(segments) && glob(strings.Join(segments[:depth], "/")).matches(directory)
}
