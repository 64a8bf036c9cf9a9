package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"syscall"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/symlink"
)

const (
	maxLinkSize = 4096
	linkHint    = "Make the link relative, and point it at a file in the same repository."
)

// commitFS is a commit, or an archive, as a file system. It has no context: what it has to
// fetch while reading is bounded by the connect and stall limits alone.
type commitFS struct {
	store *Store
	root  node
	// allowsLocal says which repositories on this machine a submodule may name. Nil allows none.
	allowsLocal func(repoURL string) bool
}

var _ interface {
	fs.ReadDirFS
	fs.ReadFileFS
	fs.StatFS
	fs.ReadLinkFS
} = (*commitFS)(nil)

// origin is the commit that an entry belongs to: the one that was opened, or a submodule's.
type origin struct {
	repo   *repository
	remote address
	tree   *tree
}

type node struct {
	*entry
	origin *origin // nil in an archive
}

func (n node) content() ([]byte, error) {
	if err := limit.CheckFile(n.size.Load()); err != nil {
		return nil, err
	}
	if n.origin == nil {
		return bytes.Clone(n.unpacked), nil
	}
	content, err := n.origin.repo.content(context.Background(), n.origin.remote, n.origin.tree, n.entry)
	return content, asFailure(err)
}

// knownSize reads the file if that is what it takes. It returns 0 for one that cannot be read, as reading it will tell.
func (n node) knownSize() int64 {
	if n.size.Load() == unknownSize {
		_, _ = n.content()
	}
	return max(n.size.Load(), 0)
}

func (c *commitFS) Open(name string) (fs.File, error) {
	n, err := c.walk(name, true)
	if err != nil {
		return nil, pathError("open", name, err)
	}
	info := fileInfo{path.Base(name), n}
	if info.IsDir() {
		return &directory{info: info, path: name, list: func() ([]fs.DirEntry, error) { return c.ReadDir(name) }}, nil
	}
	content, err := n.content()
	if err != nil {
		return nil, pathError("open", name, err)
	}
	return &file{Reader: bytes.NewReader(content), info: info}, nil
}

func (c *commitFS) ReadFile(name string) ([]byte, error) {
	n, err := c.walk(name, true)
	if err != nil {
		return nil, pathError("open", name, err)
	}
	if n.mode.IsDir() {
		return nil, pathError("read", name, syscall.EISDIR)
	}
	content, err := n.content()
	return content, pathError("read", name, err)
}

func (c *commitFS) ReadDir(name string) ([]fs.DirEntry, error) {
	n, err := c.walk(name, true)
	if err == nil {
		n, err = c.enter(n)
	}
	if err != nil {
		return nil, pathError("readdir", name, err)
	}
	entries := make([]fs.DirEntry, 0, len(n.children))
	for _, child := range slices.Sorted(maps.Keys(n.children)) {
		entries = append(entries, fs.FileInfoToDirEntry(fileInfo{child, node{n.children[child], n.origin}}))
	}
	return entries, nil
}

func (c *commitFS) Stat(name string) (fs.FileInfo, error) { return c.stat("stat", name, true) }

func (c *commitFS) Lstat(name string) (fs.FileInfo, error) { return c.stat("lstat", name, false) }

func (c *commitFS) stat(op, name string, followLast bool) (fs.FileInfo, error) {
	n, err := c.walk(name, followLast)
	if err != nil {
		return nil, pathError(op, name, err)
	}
	return fileInfo{path.Base(name), n}, nil
}

func (c *commitFS) ReadLink(name string) (string, error) {
	n, err := c.walk(name, false)
	if err != nil {
		return "", pathError("readlink", name, err)
	}
	if n.mode.Type() != fs.ModeSymlink {
		return "", pathError("readlink", name, fs.ErrInvalid)
	}
	target, err := n.content()
	return string(target), pathError("readlink", name, err)
}

// walk returns the node at a path. Without followLast, a path that names a link gives the link itself.
func (c *commitFS) walk(name string, followLast bool) (node, error) {
	if !fs.ValidPath(name) {
		return node{}, fs.ErrInvalid
	}
	found, err := symlink.Tree[node]{Root: c.root, Child: c.child, Target: node.linkTarget}.Walk(name, followLast)
	if errors.Is(err, symlink.ErrEscapes) || errors.Is(err, symlink.ErrLoop) {
		return node{}, hint.With(err, linkHint)
	}
	return found, err
}

// linkTarget also refuses a target that would be absolute on Windows, so that a commit reads alike everywhere.
func (n node) linkTarget() (string, error) {
	content, err := n.content()
	if n.size.Load() > maxLinkSize {
		return "", hint.With(fmt.Errorf("symbolic link %s has a target that is no path", n.path), linkHint)
	}
	if err != nil {
		return "", err
	}
	target := string(content)
	if path.IsAbs(target) || drivePrefix.MatchString(target) {
		return "", hint.With(fmt.Errorf("symbolic link %s has the absolute target %s", n.path, target), linkHint)
	}
	return target, nil
}

func (c *commitFS) child(parent node, name string) (node, fs.FileMode, error) {
	parent, err := c.enter(parent)
	if err != nil {
		return node{}, 0, err
	}
	child, ok := parent.children[name]
	if !ok {
		return node{}, 0, fs.ErrNotExist
	}
	return node{child, parent.origin}, child.mode, nil
}

// enter returns the node that holds a directory's children, which for a submodule has to be fetched.
func (c *commitFS) enter(n node) (node, error) {
	switch {
	case !n.mode.IsDir():
		return node{}, syscall.ENOTDIR
	case n.isSubmodule:
		root, err := c.store.submoduleRoot(context.Background(), n, c.allowsLocal)
		return root, asFailure(err)
	default:
		return n, nil
	}
}

func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}
