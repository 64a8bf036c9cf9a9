package source

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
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
	for i := range 100 {
		content[fmt.Sprintf("apps/%d/a.yaml", i)] = fmt.Sprint(i)
	}
	repo, commit := newRepo(content)
	fsys := open(t, newStore(t, trustOnly(repo)), repo.HTTPSURL(), commit)
	for name, want := range content {
		wantFile(t, fsys, name, want)
	}
	if repo.Fetches() > 5 {
		t.Errorf("%d fetches", repo.Fetches())
	}
}

func TestWhatComesWithAFile(t *testing.T) {
	t.Parallel()
	repo, commit := newRepo(files{
		".gitmodules": "1", "video.mp4": "2", "src/main.go": "3", "a/app.conf": "4", "a/run.sh": "5", "b/app.conf": "6",
		"chart/Chart.yaml": "7", "chart/README.md": "8", "chart/files/motd.txt": "9",
	})
	tree := open(t, newStore(t), repo.FileURL(), commit).(*commitFS)
	for _, c := range []struct {
		read    string
		fetches int
		want    string
	}{
		{".gitmodules", 0, ".gitmodules"},
		{"a/app.conf", 0, "a/app.conf a/run.sh"},
		{"a/app.conf", 1, "a/app.conf a/run.sh b/app.conf chart/Chart.yaml"},
		{"chart/files/motd.txt", 1, "chart/Chart.yaml chart/README.md chart/files/motd.txt"},
		{"chart/Chart.yaml", maxSelectiveFetches, "chart/Chart.yaml"},
		{".gitmodules", maxSelectiveFetches, ".gitmodules a/app.conf a/run.sh b/app.conf chart/Chart.yaml chart/README.md " +
			"chart/files/motd.txt src/main.go video.mp4"},
	} {
		ids := tree.root.origin.tree.prefetch(must(tree.walk(c.read, false)).entry, c.fetches)
		var got []string
		check(fs.WalkDir(tree, ".", func(name string, _ fs.DirEntry, err error) error {
			if slices.Contains(ids, must(tree.walk(name, false)).id) {
				got = append(got, name)
			}
			return err
		}))
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s after %d fetches brings %s, want %s", c.read, c.fetches, got, c.want)
		}
	}
}

func TestFailedServerIsNotAskedForEachFile(t *testing.T) {
	t.Parallel()
	repo, commit := newRepo(files{"a/a.yaml": "a", "b/b.yaml": "b"})
	var isRefusing atomic.Bool
	var refusals atomic.Int64
	front := newFront(t, repo, func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if isRefusing.Load() {
			refusals.Add(1)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		git.ServeHTTP(w, r)
	})
	fsys := open(t, newStore(t, front.credential("", "")), front.repoURL, commit)
	isRefusing.Store(true)
	for _, name := range []string{"a/a.yaml", "b/b.yaml"} {
		wantError(t, errorOf(limit.ReadFile(fsys, name)), "authentication refused", "`password`")
	}
	if refusals.Load() != 1 {
		t.Errorf("the server had to refuse %d times", refusals.Load())
	}
}

func TestFetchTrimsTheCache(t *testing.T) {
	t.Parallel()
	repo, commit := newRepo(nil)
	store := newStore(t)
	stale := filepath.Join(store.cacheDir, repositoriesDir, strings.Repeat("a", 24))
	// The file is sparse, and takes no space.
	check(os.Truncate(writeFile(filepath.Join(stale, "pack"), ""), cacheBound+1))
	check(os.Chtimes(stale, time.Time{}, time.Now().Add(-2*inUseFor)))
	open(t, store, repo.FileURL(), commit)
	if errorOf(os.Stat(stale)) == nil {
		t.Error("the cache is still over its bound")
	}

	own := cacheOf(store, repo.FileURL()).dir
	check(os.Chtimes(own, time.Time{}, time.Now().Add(-2*inUseFor)))
	open(t, nextRun(store), repo.FileURL(), commit)
	trim(store.cacheDir, 0)
	if err := errorOf(os.Stat(own)); err != nil {
		t.Errorf("reading a repository did not count as using it: %v", err)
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
