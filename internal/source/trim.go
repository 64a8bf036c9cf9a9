package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	// cacheBound is the size past which the entries that were used least recently are removed.
	cacheBound = 2 << 30
	// inUseFor is how long after its last use an entry counts as a running plan's or apply's, and stays.
	inUseFor = time.Hour
	// ChartsDir is where, under CacheRoot, archives and manifests are kept by their digests.
	ChartsDir       = "charts/sha256"
	repositoriesDir = "git"
)

var (
	// entryName keeps the trimming off whatever else a user has in cache_dir.
	entryName = regexp.MustCompile(`^([0-9a-f]{24}|[0-9a-f]{64})$`)
	// trimmed is the set of roots that this process has trimmed.
	trimmed sync.Map
)

// MarkUsed notes that a repository or a file of the cache is in use. A cache that is read-only is not trimmed either.
func MarkUsed(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) }

// TrimCache brings the cache under its bound, once in a process. Call it after adding to the cache.
func TrimCache(root string) {
	if _, isDone := trimmed.LoadOrStore(root, true); !isDone {
		trim(root, cacheBound)
	}
}

// cacheEntry is a repository, or a file of ChartsDir.
type cacheEntry struct {
	path string
	size int64
	used time.Time
}

// trim does what it can, since a cache that is too large still works. A run that loses an entry all the same
// fetches it again, as it does a damaged one.
func trim(root string, bound int64) {
	repositories := cacheEntries(filepath.Join(root, repositoriesDir))
	entries := slices.Concat(repositories, cacheEntries(filepath.Join(root, ChartsDir)))
	var total int64
	for _, e := range entries {
		total += e.size
	}
	slices.SortFunc(entries, func(a, b cacheEntry) int { return a.used.Compare(b.used) })
	for _, e := range entries {
		if total <= bound {
			return
		}
		isRemoved := e.removeUnlessInUse()
		if isRemoved {
			total -= e.size
		}
	}
}

func cacheEntries(dir string) (entries []cacheEntry) {
	listed, _ := os.ReadDir(dir)
	for _, one := range listed {
		info, err := one.Info()
		if err != nil || !entryName.MatchString(one.Name()) {
			continue
		}
		path := filepath.Join(dir, one.Name())
		entries = append(entries, cacheEntry{path: path, size: sizeOnDisk(path), used: info.ModTime()})
	}
	return entries
}

func sizeOnDisk(path string) (size int64) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	return size
}

func (e cacheEntry) removeUnlessInUse() bool {
	info, err := os.Lstat(e.path)
	if err != nil {
		return true // another run has removed it
	}
	if time.Since(info.ModTime()) < inUseFor {
		return false
	}
	if info.IsDir() {
		// The lock's file stays: a run that waits on a removed one would not exclude the next.
		lock := flock.New(e.path + ".lock")
		defer func() { _ = lock.Close() }()
		if isLocked, _ := lock.TryLock(); !isLocked {
			return false
		}
		// The refs go first, since they promise objects.
		_ = os.Remove(filepath.Join(e.path, "packed-refs"))
	}
	return os.RemoveAll(e.path) == nil
}
