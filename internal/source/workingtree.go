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
)

// isToolState reports whether a name is that of what git or Terraform keeps in a working
// directory. A runner's checkout has its token in the one, and secrets in the other.
func isToolState(name string) bool {
	// File systems may ignore case, and Windows a last dot and all but a short name.
	name = strings.TrimRight(strings.ToLower(name), ". ")
	return name == ".git" || name == "git~1" || name == ".terraform" || name == "terraform.tfstate.d" ||
		strings.HasSuffix(name, ".tfstate") || strings.Contains(name, ".tfstate.") && strings.HasSuffix(name, ".backup")
}

// workingTree is a confined directory, less what a commit of it would not have.
type workingTree struct{ confined fs.FS }

// check follows a path as the kernel will, since a link may lead to what is private.
// Any other fault is left for the operation itself to find.
func (w workingTree) check(op, name string, followLast bool) error {
	here, ahead := ".", strings.Split(name, "/")
	for links := 0; len(ahead) > 0 && links <= maxLinks; {
		element := ahead[0]
		if ahead = ahead[1:]; isToolState(element) {
			return pathError(op, name, hint.With(fmt.Errorf("%s belongs to git or Terraform, and is not read", element),
				"A source reads only what could be committed. Put the content in a file of its own."))
		}
		next := path.Join(here, element)
		target, err := fs.ReadLink(w.confined, next)
		if err != nil || len(ahead) == 0 && !followLast {
			here = next
			continue
		}
		links++
		ahead = append(strings.Split(filepath.ToSlash(target), "/"), ahead...)
	}
	return nil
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
