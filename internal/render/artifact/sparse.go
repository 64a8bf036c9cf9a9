package artifact

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Sparse is a GitRepository's sparseCheckout. An empty one checks everything out.
type Sparse []string

// has compares text and not directories, as Flux's git library does: the entry app also checks out apps/a.yaml.
// Unlike git, that library leaves out the files at the top.
func (s Sparse) has(name string) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(entry string) bool {
		return strings.HasPrefix(name, strings.TrimPrefix(entry, "./"))
	})
}

// Check returns an error, as Flux does, for an entry that a checkout of the directory root would lack.
func (s Sparse) Check(files fs.FS, root string) error {
	for _, entry := range s {
		dir := Clean(entry)
		if dir == "." {
			continue
		}
		_, err := fs.Lstat(files, path.Join(root, dir))
		if errors.Is(err, fs.ErrNotExist) || !s.has(dir+"/") {
			return hint.With(fmt.Errorf("sparseCheckout: the repository has no directory %s", entry),
				"Give its path from the root of the repository, without a leading slash, or remove the entry.")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Remove takes the files that are not checked out from a set, and returns their paths.
func (s Sparse) Remove(set Set) (removed []string) {
	for name := range set {
		if !s.has(name) {
			removed = append(removed, name)
			delete(set, name)
		}
	}
	return removed
}
