package kustomize

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// mount is a repository at one top-level directory of the workspace.
type mount struct {
	files repository.Files
	root  string
	// remote tells that a kustomization named the repository, not the application.
	remote bool
	// loadsOutside lets its kustomizations read any of its files. As in Kustomize, a remote base never may.
	loadsOutside bool
}

// workspace is the read-only file system that the library sees.
type workspace struct {
	mounts []*mount
	// overlay holds generated files and checked ones, so that the library reads
	// what was checked even if a directory on disk has changed since.
	overlay map[string][]byte
	// texts holds the files that the library will parse, checked and as UTF-8.
	texts map[string][]byte
	// loadsOutside is for the application's own repository.
	loadsOutside bool
}

var mountPath = regexp.MustCompile(`/\.mount(\d+)/?`)

func (w *workspace) mount(files repository.Files, remote bool) *mount {
	m := &mount{files: files, root: "/.mount" + strconv.Itoa(len(w.mounts)), remote: remote}
	m.loadsOutside = w.loadsOutside && !remote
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

// answer serves a worker's file system.
func (w *workspace) answer(q question) (a answer, err error) {
	if q.IsRead {
		a.Data, err = w.ReadFile(q.Name)
	} else {
		a.Resolved, a.IsDir, err = w.resolve(path.Clean(filepath.ToSlash(q.Name)))
	}
	if err != nil && !errors.Is(err, limit.ErrExceeded) {
		return answer{Failure: err.Error()}, nil
	}
	return a, err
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
	if text, found := w.texts[name]; found {
		return text, nil
	}
	m, file, err := w.locate(name)
	if err != nil {
		return nil, err
	}
	return m.files.Read(file)
}
