package source

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

func TestColdFetchTakesNoHistory(t *testing.T) {
	t.Parallel()
	const size = 100_000
	repo, _ := newRepo(files{"old": incompressible(10 * size)})
	first := must(repo.Commit(files{"app/a.yaml": "1", "large": incompressible(size)}, "old"))
	second := must(repo.Commit(files{"app/a.yaml": "2"}))
	withoutFilters := newFront(t, repo, func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		answer := httptest.NewRecorder()
		git.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		_, _ = w.Write(bytes.Replace(answer.Body.Bytes(), []byte(" filter"), []byte(" absent"), 1))
	})
	for _, url := range []string{repo.HTTPSURL(), withoutFilters.repoURL, repo.FileURL()} {
		store := newStore(t, trustOnly(repo), withoutFilters.credential("", ""))
		wantFile(t, open(t, store, url, first), "app/a.yaml", "1")
		wantFile(t, open(t, nextRun(store), url, second), "app/a.yaml", "2")
		if got := sizeOnDisk(store.cacheDir); got > size*3/2 {
			t.Errorf("%s: the cache holds %d bytes for two commits that share %d", url, got, size)
		}
	}
}

func TestColdFetchTakesOnlyWhatIsRead(t *testing.T) {
	t.Parallel()
	const size = 100_000
	picture := incompressible(size)
	repo, first := newRepo(files{"app/a.yaml": "1", "app/b/c.yaml": "c", "app/picture.png": picture, "other/a.yaml": incompressible(size)})
	store := newStore(t, trustOnly(repo))
	fsys := open(t, store, repo.HTTPSURL(), first)
	wantFile(t, fsys, "app/a.yaml", "1")
	wantFile(t, fsys, "app/b/c.yaml", "c")
	second := must(repo.Commit(files{"app/a.yaml": "2"}))
	fsys = open(t, nextRun(store), repo.HTTPSURL(), second)
	wantFile(t, fsys, "app/a.yaml", "2")
	if got := sizeOnDisk(store.cacheDir); got > size/4 || repo.Fetches() > 5 {
		t.Errorf("the cache holds %d bytes after %d requests", got, repo.Fetches())
	}
	wantFile(t, fsys, "app/picture.png", picture)
	wantSound(t, cacheOf(store, repo.HTTPSURL()))

	check(repo.Remove())
	fsys = open(t, nextRun(store), repo.HTTPSURL(), first)
	wantFile(t, fsys, "app/a.yaml", "1")
}

func TestManyApplicationsNeedFewFetches(t *testing.T) {
	t.Parallel()
	content := files{}
	for i := range 300 {
		content[fmt.Sprintf("apps/%d/a.yaml", i)] = fmt.Sprint(i)
	}
	repo, commit := newRepo(content)
	fsys := open(t, newStore(t, trustOnly(repo)), repo.HTTPSURL(), commit)
	for name, want := range content {
		wantFile(t, fsys, name, want)
	}
	if repo.Fetches() > 6 {
		t.Errorf("%d fetches", repo.Fetches())
	}
}

func TestAnotherUsersCheckout(t *testing.T) {
	repo, commit := newRepo(files{"a": "1"})
	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	setUserConfig(t, "[safe]\ndirectory = %s\n", must(filepath.EvalSymlinks(repo.Dir())))
	store := newStore(t)
	wantCommit(t, store, repo.FileURL(), "main", commit)
	wantFile(t, open(t, store, repo.FileURL(), commit), "a", "1")

	// Only some versions of git check the owner of a file:// URL, and none of those may be overruled.
	setUserConfig(t, "")
	_, byGit := command{args: []string{"ls-remote", repo.FileURL()}}.run(t.Context())
	if byGit != nil {
		wantError(t, errorOf(newStore(t).Resolve(t.Context(), repo.FileURL(), "main")), "another user", "safe.directory")
	}
}

func TestTrimRemovesTheLeastRecentlyUsed(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	add := func(dir, name, file string, age time.Duration) string {
		path := filepath.Join(root, dir, name)
		writeFile(filepath.Join(path, file), strings.Repeat("x", 100))
		check(os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
		return path
	}
	foreign := add(repositoriesDir, "notes", "a", 9*inUseFor)
	locked := add(repositoriesDir, strings.Repeat("a", 24), "pack", 8*inUseFor)
	oldest := add(repositoriesDir, strings.Repeat("b", 24), "pack", 7*inUseFor)
	older := add(ChartsDir, strings.Repeat("c", 64), "", 6*inUseFor)
	old := add(ChartsDir, strings.Repeat("d", 64), "", 5*inUseFor)
	used := add(repositoriesDir, strings.Repeat("e", 24), "pack", 9*inUseFor)
	MarkUsed(used)
	lock := flock.New(locked + ".lock")
	check(lock.Lock())
	defer func() { check(lock.Close()) }()
	wantKept := func(want map[string]bool) {
		t.Helper()
		for path, isKept := range want {
			if err := errorOf(os.Stat(path)); (err == nil) != isKept {
				t.Errorf("%s: %v, want it kept: %t", path, err, isKept)
			}
		}
	}
	trim(root, 300)
	wantKept(map[string]bool{oldest: false, older: false, old: true})
	trim(root, 0)
	wantKept(map[string]bool{old: false, foreign: true, locked: true, used: true})
}
