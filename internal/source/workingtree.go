package source

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/symlink"
)

// isToolState reports whether git or Terraform keeps its state under this name in a working directory.
// A runner's checkout has its token in git's files, and secrets in Terraform's.
func isToolState(name string) bool {
	// A file system may ignore case. Windows also ignores a last dot or space, and knows .git as git~1.
	name = strings.TrimRight(strings.ToLower(name), ". ")
	switch name {
	case ".git", "git~1", ".terraform", "terraform.tfstate.d":
		return true
	}
	isBackup := strings.Contains(name, ".tfstate.") && strings.HasSuffix(name, ".backup")
	return isBackup || strings.HasSuffix(name, ".tfstate")
}

var errToolState = errors.New("belongs to git or Terraform, and is not read")

// workingTree is a confined directory, without the state that git and Terraform keep in it.
type workingTree struct{ confined fs.FS }

// check refuses a path that passes through a tool's state, also by way of a link.
// Any other fault is left for the operation itself to find.
func (w workingTree) check(op, name string, followLast bool) error {
	_, err := symlink.Tree[string]{Root: ".", Child: w.child, Target: w.linkTarget}.Walk(name, followLast)
	if errors.Is(err, errToolState) {
		return pathError(op, name, hint.With(err,
			"A source reads only what could be committed. Put the content in a file of its own."))
	}
	return nil
}

// child takes whatever is no link for a directory, even if it is missing. The check must go on
// past such an element, since Windows resolves "missing/../.git" without looking at it.
func (w workingTree) child(directory, name string) (string, fs.FileMode, error) {
	if isToolState(name) {
		return "", 0, fmt.Errorf("%s %w", name, errToolState)
	}
	child := path.Join(directory, name)
	if _, err := fs.ReadLink(w.confined, child); err != nil {
		return child, fs.ModeDir, nil
	}
	return child, fs.ModeSymlink, nil
}

func (w workingTree) linkTarget(link string) (string, error) {
	target, err := fs.ReadLink(w.confined, link)
	return filepath.ToSlash(target), err
}

func (w workingTree) Open(name string) (fs.File, error) {
	info, err := w.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return &directory{info: info, path: name, list: func() ([]fs.DirEntry, error) { return w.ReadDir(name) }}, nil
	case !info.Mode().IsRegular():
		// Opening a pipe would wait for ever.
		return nil, pathError("open", name, errors.New("it is not a regular file"))
	}
	return w.confined.Open(name)
}

func (w workingTree) ReadDir(name string) ([]fs.DirEntry, error) {
	info, err := w.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, pathError("readdir", name, syscall.ENOTDIR)
	}
	entries, err := fs.ReadDir(w.confined, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return isToolState(entry.Name()) }), err
}

func (w workingTree) Stat(name string) (fs.FileInfo, error) {
	if err := w.check("stat", name, true); err != nil {
		return nil, err
	}
	return fs.Stat(w.confined, name)
}

func (w workingTree) Lstat(name string) (fs.FileInfo, error) {
	if err := w.check("lstat", name, false); err != nil {
		return nil, err
	}
	return fs.Lstat(w.confined, name)
}

func (w workingTree) ReadLink(name string) (string, error) {
	if err := w.check("readlink", name, false); err != nil {
		return "", err
	}
	return fs.ReadLink(w.confined, name)
}
