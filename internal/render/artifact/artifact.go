// Package artifact makes the sets of files that Flux's sources hand to its other controllers: a repository less
// what is ignored, or what a generator copies together. A file is read only once a build asks for it.
package artifact

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// Set holds files by their path. Like an artifact, it has no symbolic links.
type Set map[string]File

// File is where the contents of a file are.
type File struct {
	fs   fs.FS
	name string
}

// NewFile returns a file with these contents.
func NewFile(data []byte) File {
	return File{fstest.MapFS{"file": {Data: data}}, "file"}
}

// Read returns the file's contents.
func (f File) Read() ([]byte, error) { return limit.ReadFile(f.fs, f.name) }

// Of lists the regular files below dir, by their path from there. It does not enter the skipped directories.
func Of(files fs.FS, dir string, skipped ...string) (Set, error) {
	set := Set{}
	listing := new(limit.Reading).Listing(files)
	err := fs.WalkDir(listing, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || slices.Contains(skipped, name)):
			return fs.SkipDir
		case entry.Type().IsRegular():
			set[strings.TrimPrefix(name, dir+"/")] = File{files, name}
		}
		return nil
	})
	return set, err
}

// Clean returns a path within an artifact as a Set has it. As in Flux, none leads out of the artifact.
func Clean(name string) string { return path.Join(".", path.Join("/", name)) }

// Below returns the files below dir, by their path from there.
func (s Set) Below(dir string) Set {
	if dir == "." {
		return maps.Clone(s)
	}
	below := Set{}
	for name, file := range s {
		if rest, isBelow := strings.CutPrefix(name, dir+"/"); isBelow {
			below[rest] = file
		}
	}
	return below
}

// Add puts other's files below dir.
func (s Set) Add(dir string, other Set) error {
	for name, file := range other {
		s[path.Join(dir, name)] = file
	}
	if len(s) > limit.SourceEntries {
		return limit.Exceeded("the artifact has more than %d files", limit.SourceEntries)
	}
	return nil
}

// Names returns the paths of the files, in order.
func (s Set) Names() []string { return slices.Sorted(maps.Keys(s)) }

// FS returns the set as a file system. The set must not change afterwards.
func (s Set) FS() fs.FS {
	f := setFS{files: s, dirs: map[string][]string{".": nil}}
	for name := range s {
		for isNew := true; isNew; name = path.Dir(name) {
			_, isKnown := f.dirs[path.Dir(name)]
			f.dirs[path.Dir(name)] = append(f.dirs[path.Dir(name)], path.Base(name))
			isNew = !isKnown
		}
	}
	for _, names := range f.dirs {
		slices.Sort(names)
	}
	return f
}

type setFS struct {
	files Set
	// dirs holds the names in each directory.
	dirs map[string][]string
}

func (f setFS) Open(name string) (fs.File, error) {
	if file, found := f.files[name]; found {
		return file.fs.Open(file.name)
	}
	if _, isDir := f.dirs[name]; isDir {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.New("is a directory")}
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

func (f setFS) Stat(name string) (fs.FileInfo, error) {
	if file, found := f.files[name]; found {
		return fs.Stat(file.fs, file.name)
	}
	if _, isDir := f.dirs[name]; isDir {
		return fstest.MapFS{}.Stat(".")
	}
	return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
}

func (f setFS) ReadDir(dir string) ([]fs.DirEntry, error) {
	names, isDir := f.dirs[dir]
	if !isDir {
		return nil, &fs.PathError{Op: "readdir", Path: dir, Err: fs.ErrNotExist}
	}
	entries := make([]fs.DirEntry, len(names))
	for i, name := range names {
		entries[i] = entry{f, path.Join(dir, name)}
	}
	return entries, nil
}

type entry struct {
	fs   setFS
	path string
}

func (e entry) Name() string               { return path.Base(e.path) }
func (e entry) Info() (fs.FileInfo, error) { return e.fs.Stat(e.path) }

func (e entry) IsDir() bool {
	_, isFile := e.fs.files[e.path]
	return !isFile
}

func (e entry) Type() fs.FileMode {
	if e.IsDir() {
		return fs.ModeDir
	}
	return 0
}
