package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/internal/memo"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const cacheName = "terraform-provider-gitops"

// cache is the bare repository that holds one remote's objects. Reading needs no lock,
// since objects arrive in whole packs, by rename.
type cache struct {
	// root is the whole cache's directory, and dir the repository's.
	root, dir string
	gate      memo.Gate
	blobs     blobReader
}

func newCache(cacheDir, key string) (*cache, error) {
	cacheDir, err := CacheRoot(cacheDir)
	if err != nil {
		return nil, CacheError(err)
	}
	sum := sha256.Sum256([]byte(key))
	dir := filepath.Join(cacheDir, repositoriesDir, fmt.Sprintf("%x", sum[:12]))
	return &cache{root: cacheDir, dir: dir, blobs: blobReader{gitDir: dir}}, nil
}

// CacheRoot returns the absolute directory that Options.CacheDir stands for.
func CacheRoot(configured string) (string, error) {
	if configured != "" {
		return filepath.Abs(configured)
	}
	if dir, err := os.UserCacheDir(); err == nil {
		dir = filepath.Join(dir, cacheName)
		if err := os.MkdirAll(dir, 0o700); err == nil {
			return dir, nil
		}
	}
	// Containers often have no home, or a read-only one. The temporary directory is
	// shared, so another user may have taken the name first.
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("%s-%d", cacheName, os.Getuid()))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err == nil && (!info.IsDir() || !isPrivate(info)) {
		err = fmt.Errorf("%s is not private to this user", dir)
	}
	return dir, err
}

// CacheError words a failure to write under CacheRoot.
func CacheError(err error) error {
	return hint.With(fmt.Errorf("cannot write to the cache: %w", asFailure(err)),
		"Set the provider's `cache_dir` to a writable directory with free space.")
}

// lock excludes other writers and puts the repository in order. The system drops the
// lock when its holder dies, and git does not inherit it, so it cannot go stale.
func (c *cache) lock(ctx context.Context) (unlock func(), err error) {
	if err := c.gate.Enter(ctx); err != nil {
		return nil, err
	}
	file := flock.New(c.dir + ".lock")
	unlock = func() {
		_ = file.Close()
		c.gate.Leave()
	}
	err = os.MkdirAll(filepath.Dir(c.dir), 0o700)
	if err == nil {
		_, err = file.TryLockContext(ctx, 25*time.Millisecond)
	}
	if err == nil {
		err = c.tidyOrDiscard()
	}
	if err != nil {
		unlock()
		return nil, CacheError(err)
	}
	return unlock, nil
}

func (c *cache) tidyOrDiscard() error {
	if err := c.tidy(); err != nil {
		return c.discard()
	}
	return nil
}

// tidy removes what a killed run left behind, and restores the fixed files.
func (c *cache) tidy() error {
	removeEntries(c.dir, func(name string) bool {
		return !slices.Contains([]string{"HEAD", "config", "objects", "packed-refs", "refs", snapshotFile}, name)
	})
	removeEntries(packDir(c.dir), func(name string) bool { return !strings.HasPrefix(name, "pack-") })
	return initBare(c.dir)
}

// removeEntries does what it can: a git that outlived its run may still hold some files.
func removeEntries(dir string, unwanted func(name string) bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if unwanted(entry.Name()) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// initBare stands in for git init, whose result depends on the user's configuration.
func initBare(dir string) error {
	return errors.Join(
		os.MkdirAll(packDir(dir), 0o700),
		os.MkdirAll(filepath.Join(dir, "refs"), 0o700),
		ensureFile(filepath.Join(dir, "config"), "[core]\n\trepositoryformatversion = 0\n\tbare = true\n"),
		ensureFile(filepath.Join(dir, "HEAD"), "ref: refs/heads/main\n"),
	)
}

// ensureFile leaves a file that is right alone, as another process may be reading it.
func ensureFile(path, content string) error {
	if present, err := os.ReadFile(path); err == nil && string(present) == content {
		return nil
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

func packDir(gitDir string) string { return filepath.Join(gitDir, "objects", "pack") }

func (c *cache) git(ctx context.Context, args ...string) ([]byte, error) {
	return command{args: append([]string{"--git-dir=" + c.dir}, args...)}.run(ctx)
}

func (c *cache) isDamaged(ctx context.Context) bool {
	_, err := c.git(ctx, "fsck", "--no-dangling", "--no-progress")
	var exit *exec.ExitError
	return ctx.Err() == nil && errors.As(err, &exit)
}

// discard empties the repository. The caller holds the lock.
func (c *cache) discard() error {
	c.blobs.stop()
	if err := errors.Join(os.RemoveAll(c.dir), initBare(c.dir)); err != nil {
		return CacheError(err)
	}
	return nil
}

func (c *cache) commitsStartingWith(ctx context.Context, digits string) ([]string, error) {
	objects, err := c.git(ctx, "rev-parse", "--disambiguate="+digits)
	if err != nil {
		return nil, err
	}
	var commits []string
	for _, id := range strings.Fields(string(objects)) {
		kind, err := c.git(ctx, "cat-file", "-t", id)
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(string(kind)) == "commit" {
			commits = append(commits, id)
		}
	}
	return commits, nil
}
