package source

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const otherRunVariable = "SOURCE_TEST_OTHER_RUN"

// otherRun is a job for a second process: to read file "a" of a commit.
type otherRun struct {
	Options     Options
	URL, Commit string
}

func actAsOtherRun(job string) (exitCode int) {
	var run otherRun
	check(json.Unmarshal([]byte(job), &run))
	must(fs.ReadFile(must(NewStore(run.Options).Open(context.Background(), run.URL, run.Commit)), "a"))
	return 0
}

func startOtherRun(t *testing.T, s *Store, url, commit string, env ...string) *exec.Cmd {
	job := must(json.Marshal(otherRun{Options{s.cacheDir, s.client.credentials}, url, commit}))
	cmd := exec.CommandContext(t.Context(), must(os.Executable()))
	cmd.Env = append(append(os.Environ(), env...), otherRunVariable+"="+string(job))
	cmd.Stderr = t.Output()
	check(cmd.Start())
	return cmd
}

// incompressible makes a download large enough to be caught halfway.
func incompressible(size int) string {
	content := make([]byte, size)
	must(rand.Read(content))
	return string(content)
}

func wantSound(t *testing.T, c *cache) {
	t.Helper()
	if _, err := c.git(t.Context(), "fsck"); err != nil {
		t.Error(err)
	}
	check(filepath.WalkDir(c.dir, func(path string, _ fs.DirEntry, err error) error {
		if name := strings.TrimPrefix(path, c.dir); strings.Contains(name, "incoming") || strings.Contains(name, "tmp_") {
			t.Errorf("%s is left over", name)
		}
		return err
	}))
}

func TestProcessesShareTheCache(t *testing.T) {
	t.Parallel()
	repo, commit := newRepo(files{"a": incompressible(500_000)})
	store := newStore(t, trustOnly(repo))
	var runs []*exec.Cmd
	for range 5 {
		runs = append(runs, startOtherRun(t, store, repo.HTTPSURL(), commit))
	}
	for _, run := range runs {
		if err := run.Wait(); err != nil {
			t.Error(err)
		}
	}
	if repo.Fetches() != 2 {
		t.Errorf("%d fetches, want one of the commit and one of the file", repo.Fetches())
	}
	wantSound(t, cacheOf(store, repo.HTTPSURL()))
}

func TestRunKilledMidDownload(t *testing.T) {
	t.Parallel()
	content := incompressible(1_000_000)
	repo, commit := newPrivateRepo(files{"a": content})
	var held atomic.Bool
	resume, resumeNow := context.WithCancel(t.Context())
	defer resumeNow()
	orphanDone := make(chan struct{})
	front := newFront(t, repo, func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		answer := httptest.NewRecorder()
		git.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		if answer.Body.Len() > len(content) && held.CompareAndSwap(false, true) {
			defer close(orphanDone)
			_, _ = w.Write(answer.Body.Next(len(content) / 2))
			<-resume.Done()
		}
		_, _ = answer.Body.WriteTo(w)
	})
	store, temp := newStore(t, front.credential(server.Username, server.Password)), t.TempDir()
	cache := cacheOf(store, front.repoURL)

	victim := startOtherRun(t, store, front.repoURL, commit, "TMPDIR="+temp)
	// The commit arrives first, in a pack of its own. A kill during that one would leave the hold to the next run.
	eventually(t, "the server holds the victim's download", held.Load)
	eventually(t, "half a pack is on disk", func() bool {
		return len(must(filepath.Glob(filepath.Join(packDir(filepath.Join(cache.dir, "incoming-*")), "tmp_pack_*")))) > 0
	})
	another := must(repo.Commit(nil))
	impatient, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if err := errorOf(store.Open(impatient, front.repoURL, another)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("while another run holds the lock: %v", err)
	}
	check(victim.Process.Kill())
	_ = victim.Wait()

	// The victim's git is still there, waiting for the second half.
	wantFile(t, open(t, store, front.repoURL, commit), "a", content)
	resumeNow()
	<-orphanDone
	wantSound(t, cache)
	if left := must(os.ReadDir(temp)); runtime.GOOS == "linux" && len(left) > 0 {
		t.Errorf("the killed run left %v", left)
	}
}

func TestDamagedCacheHeals(t *testing.T) {
	t.Parallel()
	content := incompressible(20_000)
	repo, first := newRepo(files{"d/a": content})
	second := must(repo.Commit(files{"b": "2"}))
	must(repo.Git("reset", "--hard", first))
	pack := func(dir, extension string) string {
		return must(filepath.Glob(filepath.Join(packDir(dir), "*"+extension)))[0]
	}
	keepOnly := func(dir string, objects ...string) {
		check(os.RemoveAll(packDir(dir)))
		for _, name := range objects {
			id := must(repo.Git("rev-parse", name))
			loose := filepath.Join("objects", id[:2], id[2:])
			writeFile(filepath.Join(dir, loose), string(must(os.ReadFile(filepath.Join(repo.Dir(), ".git", loose)))))
		}
	}

	for name, damage := range map[string]func(dir string){
		"leftovers": func(dir string) {
			for _, name := range []string{"shallow", "shallow.lock", "config.lock", "packed-refs.lock", "refs/heads/main.lock", "objects/pack/tmp_pack_x"} {
				writeFile(filepath.Join(dir, name), first+"\n")
			}
		},
		"no HEAD":              func(dir string) { check(os.Remove(filepath.Join(dir, "HEAD"))) },
		"garbled config":       func(dir string) { writeFile(filepath.Join(dir, "config"), "[\x00") },
		"garbled refs":         func(dir string) { writeFile(filepath.Join(dir, "packed-refs"), "garbage") },
		"a file in its place":  func(dir string) { writeFile(dir, "") },
		"no objects":           func(dir string) { keepOnly(dir) },
		"commit without trees": func(dir string) { keepOnly(dir, first) },
		"trees without blobs":  func(dir string) { keepOnly(dir, first, first+"^{tree}", first+":d") },
		"garbled index":        func(dir string) { writeFile(pack(dir, ".idx"), "garbage") },
		"truncated pack":       func(dir string) { writeFile(pack(dir, ".pack"), "PACK") },
		"garbled blob": func(dir string) {
			data := must(os.ReadFile(pack(dir, ".pack")))
			copy(data[len(data)/2:], bytes.Repeat([]byte{0}, 16))
			writeFile(pack(dir, ".pack"), string(data))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := newStore(t)
			open(t, store, repo.FileURL(), first)
			cache := cacheOf(store, repo.FileURL())
			damage(cache.dir)
			store = nextRun(store)
			wantFile(t, open(t, store, repo.FileURL(), first), "d/a", content)
			wantFile(t, open(t, store, repo.FileURL(), second), "b", "2")
			wantSound(t, cache)
		})
	}
}

func TestOpenCommitSurvivesLosingTheCache(t *testing.T) {
	t.Parallel()
	repo, commit := newRepo(files{"a": "1"})
	store := newStore(t)
	fsys := open(t, store, repo.FileURL(), commit)
	check(os.RemoveAll(store.cacheDir))
	wantFile(t, fsys, "a", "1")
}

func TestLaterRunsDownloadOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	const size = 100_000
	repo, commit := newRepo(files{"large": incompressible(size)})
	store := newStore(t)
	open(t, store, repo.FileURL(), commit)
	open(t, nextRun(store), repo.FileURL(), must(repo.Commit(files{"b": "by branch"})))
	open(t, store, repo.FileURL(), must(repo.Commit(files{"b": "by commit"})))

	var total int64
	for _, entry := range must(os.ReadDir(packDir(cacheOf(store, repo.FileURL()).dir))) {
		total += must(entry.Info()).Size()
	}
	if total > size*3/2 {
		t.Errorf("the cache holds %d bytes for a repository of %d", total, size)
	}
}

func TestManyPacksAreJoined(t *testing.T) {
	t.Parallel()
	repo, base := newRepo(nil)
	dropped := must(repo.Commit(files{"a": "dropped", "never/read": "1"}))
	store := newStore(t, trustOnly(repo))
	wantFile(t, open(t, store, repo.HTTPSURL(), dropped), "a", "dropped")
	dir := packDir(cacheOf(store, repo.HTTPSURL()).dir)
	original := strings.TrimSuffix(must(filepath.Glob(filepath.Join(dir, "*.pack")))[0], ".pack")
	for _, extension := range []string{".pack", ".idx"} {
		for i := range maxPacks {
			check(os.Link(original+extension, filepath.Join(dir, fmt.Sprintf("pack-%040d%s", i, extension))))
		}
	}
	must(repo.Git("reset", "--hard", base))
	open(t, nextRun(store), repo.HTTPSURL(), must(repo.Commit(files{"a": "new"})))

	if packs := must(filepath.Glob(filepath.Join(dir, "*.pack"))); len(packs) != 1 {
		t.Errorf("%d packs, want 1", len(packs))
	}
	check(repo.Remove())
	wantFile(t, open(t, nextRun(store), repo.HTTPSURL(), dropped), "a", "dropped")
}
