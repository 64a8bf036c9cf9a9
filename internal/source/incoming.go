package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxPacks is the number of packs at which git's own gc would join them.
const maxPacks = 50

// receive has download fill an empty directory with a repository, and takes its objects.
// A download never writes to the cache itself, so it does no harm if it is killed or
// outlives its run. The caller holds the lock.
func (c *cache) receive(ctx context.Context, download func(incoming string) error) error {
	incoming, err := os.MkdirTemp(c.dir, "incoming-")
	if err != nil {
		return CacheError(err)
	}
	defer func() { _ = os.RemoveAll(incoming) }()

	if err := download(incoming); err != nil {
		return err
	}
	if err := c.takeObjects(incoming); err != nil {
		return CacheError(err)
	}
	if err := c.takeRefs(incoming); err != nil {
		return CacheError(err)
	}
	if packs, _ := fs.Glob(os.DirFS(packDir(c.dir)), "*.pack"); len(packs) > maxPacks {
		// Many packs are only slow, so a failure is no reason to stop. Unreachable
		// commits stay, as a saved plan may name one.
		_, _ = c.git(ctx, "repack", "-a", "-d", "-n", "-q", "--keep-unreachable", "--no-write-bitmap-index")
	}
	TrimCache(c.root)
	return nil
}

// lendObjects makes incoming a repository that need not download what the cache has.
func (c *cache) lendObjects(incoming string) error {
	info := filepath.Join(incoming, "objects", "info")
	err := errors.Join(
		initBare(incoming),
		os.MkdirAll(info, 0o700),
		ensureFile(filepath.Join(info, "alternates"), "../../objects\n"),
	)
	if err != nil {
		return CacheError(err)
	}
	return nil
}

func (c *cache) takeObjects(incoming string) error {
	from, to := filepath.Join(incoming, "objects"), filepath.Join(c.dir, "objects")
	// Git sees a pack once it has an index, so indexes go last. Loose objects come
	// from servers that speak only the dumb HTTP protocol.
	for _, pattern := range []string{"[0-9a-f][0-9a-f]/*", "pack/pack-*.pack", "pack/pack-*.idx"} {
		names, err := fs.Glob(os.DirFS(from), pattern)
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := moveObjectFile(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

func moveObjectFile(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	err := os.Rename(from, to)
	if _, statErr := os.Stat(to); statErr == nil {
		return nil // Windows will not replace a file in use, but the same name means the same content
	}
	return err
}

// takeRefs keeps the refs so that the next download can say what the cache has. A ref
// promises that the cache has its whole history, so the refs of a shallow remote are not kept.
func (c *cache) takeRefs(incoming string) error {
	if shallow, _ := os.ReadFile(filepath.Join(incoming, "shallow")); strings.TrimSpace(string(shallow)) != "" {
		return nil
	}
	err := os.Rename(filepath.Join(incoming, "packed-refs"), filepath.Join(c.dir, "packed-refs"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
