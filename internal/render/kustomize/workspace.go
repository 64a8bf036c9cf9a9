package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
)

// mount is a repository at one top-level directory of the workspace.
type mount struct {
	files repository.Files
	root  string
	// remote tells that a kustomization named the repository, not the application.
	remote bool
}

// workspace is the read-only file system that the library sees.
type workspace struct {
	mounts []*mount
	// overlay holds generated files and checked ones, so that the library reads
	// what was checked even if a directory on disk has changed since.
	overlay map[string][]byte
}

var (
	_ filesys.FileSystem = (*workspace)(nil)

	mountPath      = regexp.MustCompile(`/\.mount(\d+)/?`)
	errUnsupported = fmt.Errorf("a build only reads single files: %w", errors.ErrUnsupported)
)

func (w *workspace) mount(files repository.Files, remote bool) *mount {
	m := &mount{files: files, root: "/.mount" + strconv.Itoa(len(w.mounts)), remote: remote}
	w.mounts = append(w.mounts, m)
	return m
}

// locate returns the mount of a workspace path, and the path within it.
func (w *workspace) locate(name string) (*mount, string, error) {
	for _, m := range w.mounts {
		if repository.Within(m.root, name) {
			return m, path.Join(".", strings.TrimPrefix(name, m.root)), nil
		}
	}
	return nil, "", fs.ErrNotExist
}

// withRepositoryPaths rewrites the workspace paths in a message.
func (w *workspace) withRepositoryPaths(message string) string {
	return mountPath.ReplaceAllStringFunc(message, func(root string) string {
		m, _, err := w.locate(path.Clean(root))
		switch {
		case err != nil:
			return root
		case strings.HasSuffix(root, "/"):
			return m.files.Prefix
		}
		return m.files.Name(".")
	})
}

func (w *workspace) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	resolved, isDir, err := w.resolve(path.Clean(filepath.ToSlash(name)))
	if err != nil {
		return "", "", err
	}
	if isDir {
		return filesys.ConfirmedDir(filepath.FromSlash(resolved)), "", nil
	}
	return filesys.ConfirmedDir(filepath.FromSlash(path.Dir(resolved))), path.Base(resolved), nil
}

func (w *workspace) resolve(name string) (resolved string, isDir bool, err error) {
	if _, found := w.overlay[name]; found {
		return name, false, nil
	}
	if _, found := w.overlay[path.Join(name, generatedKustomization)]; found {
		return name, true, nil
	}
	m, file, err := w.locate(name)
	if err != nil {
		return "", false, err
	}
	if file, err = m.files.Resolve(file); err != nil {
		return "", false, err
	}
	info, err := m.files.Stat(file)
	if err != nil {
		return "", false, err
	}
	return path.Join(m.root, file), info.IsDir(), nil
}

func (w *workspace) ReadFile(name string) ([]byte, error) {
	name = path.Clean(filepath.ToSlash(name))
	if data, found := w.overlay[name]; found {
		return data, nil
	}
	m, file, err := w.locate(name)
	if err != nil {
		return nil, err
	}
	return m.files.Read(file)
}

func (w *workspace) Exists(name string) bool {
	_, _, err := w.CleanedAbs(name)
	return err == nil
}

func (w *workspace) IsDir(name string) bool {
	_, file, err := w.CleanedAbs(name)
	return err == nil && file == ""
}

func (*workspace) Create(string) (filesys.File, error)  { return nil, errUnsupported }
func (*workspace) Open(string) (filesys.File, error)    { return nil, errUnsupported }
func (*workspace) ReadDir(string) ([]string, error)     { return nil, errUnsupported }
func (*workspace) Glob(string) ([]string, error)        { return nil, errUnsupported }
func (*workspace) Walk(string, filepath.WalkFunc) error { return errUnsupported }
func (*workspace) Mkdir(string) error                   { return errUnsupported }
func (*workspace) MkdirAll(string) error                { return errUnsupported }
func (*workspace) RemoveAll(string) error               { return errUnsupported }
func (*workspace) WriteFile(string, []byte) error       { return errUnsupported }
