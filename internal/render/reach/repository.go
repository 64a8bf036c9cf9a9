package reach

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/symlink"
)

// Repository is the files of one revision. What cannot be read counts as absent. It is safe for concurrent use.
type Repository struct {
	files fs.FS
	// listings and contents hold what has been read, by name.
	listings, contents sync.Map
	// parsed holds a parsedText for each text, since many kustomizations share a base.
	parsed sync.Map
}

// NewRepository returns a Repository that has read nothing yet.
func NewRepository(files fs.FS) *Repository { return &Repository{files: files} }

// IsChart reports whether a directory is a Helm chart.
func (r *Repository) IsChart(dir string) bool { return r.entry(dir, "Chart.yaml") != nil }

// IsKustomization reports whether a directory has a kustomization.
func (r *Repository) IsKustomization(dir string) bool {
	return slices.ContainsFunc(kustomizationFiles, func(name string) bool { return r.entry(dir, name) != nil })
}

// Content returns a file as text, or nil if there is no such text. The caller must not change it.
func (r *Repository) Content(name string) []byte {
	if text, isKnown := r.contents.Load(name); isKnown {
		return text.([]byte)
	}
	text := r.read(name)
	r.contents.Store(name, text)
	return text
}

func (r *Repository) read(name string) []byte {
	if !r.isFile(name) {
		return nil
	}
	data, err := limit.ReadFile(r.files, name)
	if err == nil {
		data, err = object.ReadText(name, data)
	}
	if err != nil {
		return nil
	}
	return append([]byte{}, data...)
}

func (r *Repository) isFile(name string) bool {
	entry := r.entry(path.Dir(name), path.Base(name))
	if entry != nil && entry.Type() == fs.ModeSymlink {
		return !r.isDirectory(name)
	}
	return entry != nil && entry.Type().IsRegular()
}

func (r *Repository) list(dir string) []fs.DirEntry {
	if listed, isKnown := r.listings.Load(dir); isKnown {
		return listed.([]fs.DirEntry)
	}
	entries, _ := fs.ReadDir(r.files, dir)
	r.listings.Store(dir, entries)
	return entries
}

func (r *Repository) entry(dir, name string) fs.DirEntry {
	entries := r.list(dir)
	i, found := slices.BinarySearchFunc(entries, name, func(entry fs.DirEntry, name string) int {
		return strings.Compare(entry.Name(), name)
	})
	if !found {
		return nil
	}
	return entries[i]
}

func (r *Repository) isDirectory(name string) bool { return len(r.list(name)) > 0 }

// resolve returns where a path leads, and the links on its way. A path that leads nowhere is returned as it is.
func (r *Repository) resolve(name string) (target string, links []string) {
	target, err := symlink.Tree[string]{
		Root: ".",
		Child: func(dir, name string) (string, fs.FileMode, error) {
			if entry := r.entry(dir, name); entry != nil && entry.Type() == fs.ModeSymlink {
				return path.Join(dir, name), fs.ModeSymlink, nil
			}
			return path.Join(dir, name), fs.ModeDir, nil
		},
		Target: func(link string) (string, error) {
			links = append(links, link)
			return fs.ReadLink(r.files, link)
		},
	}.Walk(name, true)
	if err != nil {
		return path.Clean(name), links
	}
	return target, links
}

// wildcard is a template's placeholder, a variable or a part of a glob.
var wildcard = regexp.MustCompile(`\{\{.*?\}\}|\$?\{[^}]*\}|\$\w+|\[[^\]]*\]|\*+/?|\?`)

// match returns the paths that a pattern may stand for. Each wildcard stands for any text.
func (r *Repository) match(pattern string) []string {
	pattern = path.Join(".", pattern)
	fixed := wildcard.Split(pattern, -1)
	if len(fixed) == 1 {
		return []string{pattern}
	}
	prefix := fixed[0]
	top := path.Dir(prefix + "name")
	for i := range fixed {
		fixed[i] = regexp.QuoteMeta(fixed[i])
	}
	matcher, err := regexp.Compile("^" + strings.Join(fixed, ".*") + "$")
	if err != nil {
		return []string{top}
	}
	names := r.below(top)
	for _, name := range names[1:] {
		if r.isLinkToDirectory(name) {
			names = append(names, r.below(name)[1:]...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		// Links are followed one deep, since they may form cycles. Anything may be behind a second one.
		mayLeadToMatch := strings.HasPrefix(name, prefix) && r.isSecondLink(top, name)
		return !matcher.MatchString(name) && !mayLeadToMatch
	})
}

func (r *Repository) isLinkToDirectory(name string) bool {
	entry := r.entry(path.Dir(name), path.Base(name))
	return entry != nil && entry.Type() == fs.ModeSymlink && r.isDirectory(name)
}

// isSecondLink reports whether name is a link to a directory, and lies behind another such link below top.
func (r *Repository) isSecondLink(top, name string) bool {
	if name == top || !r.isLinkToDirectory(name) {
		return false
	}
	for dir := path.Dir(name); dir != top; dir = path.Dir(dir) {
		if r.isLinkToDirectory(dir) {
			return true
		}
	}
	return false
}

// below returns a directory and all that it holds.
func (r *Repository) below(dir string) []string {
	names := []string{dir}
	for _, entry := range r.list(dir) {
		name := path.Join(dir, entry.Name())
		if entry.IsDir() {
			names = append(names, r.below(name)...)
		} else {
			names = append(names, name)
		}
	}
	return names
}

// parsedText is the documents of a file. Its values are shared, and must not be changed.
type parsedText struct {
	values   []any
	hasFault bool
}

func (r *Repository) parse(text []byte) parsedText {
	if known, isKnown := r.parsed.Load(string(text)); isKnown {
		return known.(parsedText)
	}
	var parsed parsedText
	for _, document := range object.Split("", text) {
		value, err := document.Value()
		parsed.values = append(parsed.values, value)
		parsed.hasFault = parsed.hasFault || err != nil
	}
	r.parsed.Store(string(text), parsed)
	return parsed
}
