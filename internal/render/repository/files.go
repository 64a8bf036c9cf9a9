// Package repository reads a repository's files, with errors fit for users.
// Every path is clean and starts from the repository's root.
package repository

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// Files is one repository at one revision.
type Files struct {
	FS fs.FS
	// Prefix tells, in messages, another repository's files from the source's own.
	Prefix string
	// Reading may be nil, for files that are limited as a whole.
	Reading *limit.Reading
}

// Name returns file as messages and origins show it.
func (f Files) Name(file string) string { return f.Prefix + file }

// Read returns a file's contents. Only a file that is surely absent gives
// fs.ErrNotExist, which comes without a next step.
func (f Files) Read(file string) ([]byte, error) {
	data, err := f.Reading.ReadFile(f.FS, file)
	return data, f.explain(file, err)
}

// Stat describes a file, following links. Its errors are those of Read.
func (f Files) Stat(file string) (fs.FileInfo, error) {
	info, err := fs.Stat(f.FS, file)
	return info, f.explain(file, err)
}

// List returns a directory's entries by name, less git's own directory, which a
// working copy has and a commit has not.
func (f Files) List(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.Reading.Listing(f.FS), dir)
	if err != nil {
		return nil, f.explain(dir, err)
	}
	var listed []fs.DirEntry
	for _, entry := range entries {
		if entry.Name() != ".git" {
			listed = append(listed, entry)
		}
	}
	return listed, nil
}

// Exists reports whether there is a file or a directory at the path.
func (f Files) Exists(file string) (bool, error) {
	_, err := fs.Stat(f.FS, file)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, f.explain(file, err)
}

// RequireDirectory fails unless dir is a directory.
func (f Files) RequireDirectory(dir string) error {
	info, err := f.Stat(dir)
	if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file, not a directory", f.Name(dir))
	}
	return err
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// Glob returns the files that match a pattern which starts from dir. With **,
// a directory's own files come before those of its subdirectories.
func (f Files) Glob(dir, pattern string) ([]string, error) {
	whole, err := Join(globEscaper.Replace(dir), pattern)
	if err != nil {
		return nil, err
	}
	listing := f.Reading.Listing(f.FS)
	matches, err := doublestar.Glob(listing, whole, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if errors.Is(err, doublestar.ErrBadPattern) {
		return nil, hint.With(fmt.Errorf("%s is not a valid glob", pattern),
			"Close every [ and {, or escape it with a backslash.")
	}
	return matches, f.explain(whole, err)
}

func (f Files) explain(file string, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return f.missing(file)
	}
	// The wrapper's path may be that of the cache.
	if wrapper, ok := errors.AsType[*fs.PathError](err); ok {
		err = wrapper.Err
	}
	return hint.With(fmt.Errorf("cannot read %s: %w", f.Name(file), err),
		"Check that it is readable, and that no symbolic link on the way is absolute or leads out of the repository.")
}

type missingError string

func (e missingError) Error() string { return string(e) }
func (missingError) Unwrap() error   { return fs.ErrNotExist }

// missing names what the nearest directory holds instead of file.
func (f Files) missing(file string) error {
	message := f.Name(file) + " does not exist"
	if f.hasOtherForm(file) {
		message += " (but one whose accents are encoded in Unicode's other form does)"
	}
	for dir := file; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		if contents, ok := f.Contents(dir); ok {
			return missingError(message + "; " + contents)
		}
	}
	return missingError(message)
}

// hasOtherForm finds a name that looks the same, as macOS may have written it.
func (f Files) hasOtherForm(file string) bool {
	return slices.ContainsFunc([]string{norm.NFC.String(file), norm.NFD.String(file)}, func(other string) bool {
		if other == file {
			return false
		}
		_, err := fs.Stat(f.FS, other)
		return err == nil
	})
}

// Contents says in a clause what dir holds, if it can be read.
func (f Files) Contents(dir string) (string, bool) {
	const shown = 20
	entries, err := fs.ReadDir(f.FS, dir)
	if err != nil {
		return "", false
	}
	var names []string
	for _, entry := range entries {
		switch {
		case entry.Name() == ".git":
		case entry.IsDir():
			names = append(names, entry.Name()+"/")
		default:
			names = append(names, entry.Name())
		}
	}
	place := f.Name(dir)
	if dir == "." {
		place = "the repository's root"
	}
	switch {
	case len(names) == 0:
		return place + " is empty", true
	case len(names) > shown:
		return fmt.Sprintf("%s holds %s and %d more", place, strings.Join(names[:shown], ", "), len(names)-shown), true
	}
	return place + " holds " + strings.Join(names, ", "), true
}
