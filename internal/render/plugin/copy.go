package plugin

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/repository"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// entry is a file, a directory or a link of a repository.
type entry struct {
	name  string
	isDir bool
	data  []byte
	// target is where a link ends, from the repository's root.
	target string
}

// snapshot reads all that is below dir, each directory before its entries.
// It leaves out the links that end nowhere, or outside the repository.
func snapshot(files repository.Files, dir string) ([]entry, error) {
	listed, err := files.List(dir)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, item := range listed {
		next := entry{name: path.Join(dir, item.Name()), isDir: item.IsDir()}
		var below []entry
		switch {
		case item.IsDir():
			below, err = snapshot(files, next.name)
		case item.Type().IsRegular():
			next.data, err = files.Read(next.name)
		case item.Type() == fs.ModeSymlink:
			next.target, err = files.Resolve(next.name)
			if err != nil && !errors.Is(err, limit.ErrExceeded) {
				continue
			}
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		entries = append(append(entries, next), below...)
	}
	return entries, nil
}

// write makes the entries in an empty directory. As by default in Argo CD, no file is executable.
func write(dir string, entries []entry) error {
	// The root confines names that a hostile commit has made up, such as "..".
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, e := range entries {
		name := filepath.FromSlash(e.name)
		switch {
		case e.isDir:
			err = root.MkdirAll(name, 0o755)
		case e.target != "":
			// Both paths start from the root, so Rel cannot fail.
			target, _ := filepath.Rel(filepath.Dir(name), filepath.FromSlash(e.target))
			err = root.Symlink(target, name)
		default:
			err = root.WriteFile(name, e.data, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// removeTree does what it can, also with the read-only directories that some tools leave in HOME.
func removeTree(top string) {
	if os.RemoveAll(top) == nil {
		return
	}
	_ = filepath.WalkDir(top, func(name string, item fs.DirEntry, err error) error {
		if err == nil && item.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(top)
}
