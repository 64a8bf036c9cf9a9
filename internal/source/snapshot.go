package source

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A snapshot is a commit without its history and, where the server allows, without its files' contents.

// snapshotFile names, in the cache, the commit that was last fetched as a snapshot.
const snapshotFile = "snapshot"

var errUnreadable = errors.New("the cache has the file, and cannot read it")

// wantedCommits are those that callers are waiting for. One download serves them all.
type wantedCommits struct {
	mu      sync.Mutex
	commits map[string]bool
}

func (w *wantedCommits) add(commit string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.commits == nil {
		w.commits = map[string]bool{}
	}
	w.commits[commit] = true
}

// takeWith returns commit and all that are waited for, and forgets them.
func (w *wantedCommits) takeWith(commit string) []string {
	w.add(commit)
	w.mu.Lock()
	defer w.mu.Unlock()
	commits := slices.Sorted(maps.Keys(w.commits))
	clear(w.commits)
	return commits
}

// fetchSnapshot fetches a commit, along with those that other callers wait for. The caller holds the lock.
func (r *repository) fetchSnapshot(ctx context.Context, remote address, commit string) error {
	commits := r.wanted.takeWith(commit)
	err := r.fetchSnapshots(ctx, remote, commits)
	if len(commits) > 1 && causeOf(err) == causeNoSuchCommit {
		err = r.fetchSnapshots(ctx, remote, []string{commit})
	}
	if err == nil {
		// Without the file, the next download is only larger.
		_ = os.WriteFile(filepath.Join(r.cache.dir, snapshotFile), []byte(commit), 0o600)
	}
	return err
}

func (r *repository) fetchSnapshots(ctx context.Context, remote address, commits []string) error {
	options := []string{"--depth=1"}
	if remote.scheme != schemeFile {
		// A server that has no filters sends the contents all the same.
		options = append(options, "--filter=blob:none")
	}
	return r.download(ctx, remote, func(s session, incoming string) ([]byte, error) {
		if err := r.cache.lendSnapshot(ctx, incoming); err != nil {
			return nil, err
		}
		return s.fetchObjects(ctx, incoming, commits, options...)
	})
}

// fetchObjects fetches commits or blobs by their names.
func (s *session) fetchObjects(ctx context.Context, into string, ids []string, options ...string) ([]byte, error) {
	s.base.input = strings.Join(ids, "\n") + "\n"
	fetch := []string{
		"--git-dir=" + into, "fetch", "--progress", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head",
	}
	return s.run(ctx, slices.Concat(fetch, options, []string{"--stdin", "--", s.url})...)
}

// lendSnapshot is lendObjects, and has the server leave out what the last snapshot has brought.
func (c *cache) lendSnapshot(ctx context.Context, incoming string) error {
	if err := c.lendObjects(incoming); err != nil {
		return err
	}
	content, _ := os.ReadFile(filepath.Join(c.dir, snapshotFile))
	last := string(content)
	if !isFullCommit(last) {
		return nil
	}
	if _, err := c.git(ctx, "cat-file", "-e", last+"^{tree}"); err != nil {
		return ctx.Err()
	}
	err := errors.Join(
		ensureFile(filepath.Join(incoming, "shallow"), last+"\n"),
		ensureFile(filepath.Join(incoming, "refs", "last"), last+"\n"),
	)
	if err != nil {
		return CacheError(err)
	}
	return nil
}

// fetchContents fetches a file's content, and what is likely to be read next. The caller holds the lock.
func (r *repository) fetchContents(ctx context.Context, remote address, t *tree, file *entry) error {
	ids, err := r.cache.lacking(ctx, append(t.prefetch(file, r.contentFetches), file.id))
	if err != nil {
		return err
	}
	if !slices.Contains(ids, file.id) {
		return errUnreadable
	}
	r.contentFetches++
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	return r.download(ctx, remote, func(s session, incoming string) ([]byte, error) {
		if err := initBare(incoming); err != nil {
			return nil, CacheError(err)
		}
		return s.fetchObjects(ctx, incoming, ids)
	})
}

// lacking returns those of the objects that the cache does not have.
func (c *cache) lacking(ctx context.Context, ids []string) (missing []string, err error) {
	check := command{args: []string{"--git-dir=" + c.dir, "cat-file", "--batch-check"}, input: strings.Join(ids, "\n")}
	listing, err := check.run(ctx)
	for line := range strings.Lines(string(listing)) {
		if id, isMissing := strings.CutSuffix(line, " missing\n"); isMissing {
			missing = append(missing, id)
		}
	}
	return missing, err
}
