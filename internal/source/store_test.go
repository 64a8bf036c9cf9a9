package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEveryTransport(t *testing.T) {
	t.Parallel()
	repo, commit := newPrivateRepo(files{"a": "1"})
	plain := httptest.NewServer(proxyTo(repo))
	defer plain.Close()
	credentials := append(fullAccess(repo), Credential{URL: plain.URL, Username: server.Username, Password: server.Password})
	for _, url := range []string{repo.HTTPSURL(), repo.SSHURL(), repo.FileURL(), strings.Replace(repo.HTTPSURL(), serverOf(repo.HTTPSURL()), plain.URL, 1)} {
		store := newStore(t, credentials...)
		wantCommit(t, store, url, "main", commit)
		wantFile(t, open(t, store, url, commit), "a", "1")
	}
}

func TestResolve(t *testing.T) {
	t.Parallel()
	repo, untagged := newRepo(nil)
	tagged := must(repo.Commit(nil))
	must(repo.Git("tag", "--annotate", "--message=release", "v1.0.0"))
	head := must(repo.Commit(nil))
	pull := must(repo.Git("commit-tree", "-m", "proposal", "HEAD^{tree}"))
	must(repo.Git("update-ref", "refs/pull/1/head", pull))
	store := newStore(t, trustOnly(repo))

	wantCommit(t, store, repo.HTTPSURL(), strings.ToUpper(head), head)
	if repo.Listings() != 0 {
		t.Error("a full commit was looked up")
	}
	for revision, want := range map[string]string{"": head, "v1.0.0": tagged, "1.x": tagged, "refs/pull/1/head": pull, pull[:7]: pull} {
		wantCommit(t, store, repo.HTTPSURL(), revision, want)
	}
	if repo.Listings() != 1 || repo.Fetches() != 0 {
		t.Errorf("%d listings and %d fetches, want 1 and 0", repo.Listings(), repo.Fetches())
	}
	wantCommit(t, store, repo.HTTPSURL(), strings.ToUpper(untagged[:8]), untagged)

	tree := must(repo.Git("rev-parse", "HEAD^{tree}"))
	for _, revision := range []string{"mian", head[:6], "0000000", tree[:9]} {
		wantError(t, errorOf(store.Resolve(t.Context(), repo.HTTPSURL(), revision)), "nearest branches: main; nearest tags: v1.0.0", "`target_revision`")
	}
	wantError(t, errorOf(store.Resolve(t.Context(), repo.HTTPSURL(), "--all")), "command-line option", "`target_revision`")
	wantError(t, errorOf(store.Open(t.Context(), repo.HTTPSURL(), "--all")), "not a full commit", "`target_revision`")
	wantError(t, errorOf(store.Open(t.Context(), repo.HTTPSURL(), tree)), "cannot read "+repo.HTTPSURL(), "`target_revision`")
}

func TestAmbiguousAbbreviation(t *testing.T) {
	t.Parallel()
	store, remote := newStore(t), must(parseRemote("file:///unused"))
	repo := must(store.repository(remote))
	must(repo.refs.get(t.Context(), remote, func() (refList, error) {
		return refList{{"refs/heads/a", "abcdef01"}, {"refs/heads/b", "abcdef02"}}, nil
	}))
	wantError(t, errorOf(store.Resolve(t.Context(), "file:///unused", "abcdef0")), "may be abcdef01 or abcdef02", "full commit")
}

func TestAnswersHoldStillInARun(t *testing.T) {
	t.Parallel()
	repo, first := newRepo(nil)
	store := newStore(t, trustOnly(repo))
	wantCommit(t, store, repo.HTTPSURL(), "main", first)
	second := must(repo.Commit(nil))
	wantCommit(t, store, strings.TrimSuffix(repo.HTTPSURL(), ".git")+"/", "HEAD", first)
	wantCommit(t, nextRun(store), repo.HTTPSURL(), "main", second)
}

func TestFailureIsRememberedForItsSpellingOnly(t *testing.T) {
	t.Parallel()
	repo, commit := newPrivateRepo(nil)
	var requests atomic.Int32
	front := newFront(t, repo, func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		requests.Add(1)
		git.ServeHTTP(w, r)
	})
	store := newStore(t, front.credential("", ""))
	for range 3 {
		wantError(t, errorOf(store.Resolve(t.Context(), front.repoURL, "")), "authentication refused", "`password`")
	}
	if requests.Load() != 1 {
		t.Errorf("%d requests, want 1", requests.Load())
	}
	wantCommit(t, store, withUser(front.repoURL, server.Username+":"+server.Password), "", commit)
}

func TestCallersShareFetches(t *testing.T) {
	t.Parallel()
	repo, _ := newRepo(nil)
	commits := map[string]string{}
	for i, refs := range []string{"heads", "tags", "heads", "tags"} {
		must(repo.Git("switch", "--detach", "main"))
		name := fmt.Sprint("ref", i)
		commits[name] = must(repo.Commit(files{"name": name}))
		must(repo.Git("update-ref", "refs/"+refs+"/"+name, commits[name]))
	}
	store := newStore(t, trustOnly(repo))
	var all sync.WaitGroup
	for range 8 {
		for name, commit := range commits {
			all.Go(func() {
				wantCommit(t, store, repo.HTTPSURL(), name, commit)
				wantFile(t, must(store.Open(t.Context(), repo.HTTPSURL(), commit)), "name", name)
			})
		}
	}
	all.Wait()
	if repo.Listings() != 1 || repo.Fetches() > 2*len(commits) {
		t.Errorf("%d listings and %d fetches, want 1 and at most two for each commit", repo.Listings(), repo.Fetches())
	}

	check(repo.Remove())
	wantFile(t, open(t, nextRun(store), repo.HTTPSURL(), commits["ref1"]), "name", "ref1")
}

func TestCommitOutsideBranchesIsFetchedByName(t *testing.T) {
	t.Parallel()
	repo, base := newRepo(nil)
	pull := must(repo.Commit(files{"a": "proposed"}))
	must(repo.Git("update-ref", "refs/pull/1/head", pull))
	must(repo.Git("reset", "--hard", base))
	store := newStore(t, trustOnly(repo))
	wantFile(t, open(t, store, repo.HTTPSURL(), pull), "a", "proposed")
	if repo.Fetches() != 2 || repo.Listings() > 1 {
		t.Errorf("%d fetches and %d listings, want 2 and at most 1", repo.Fetches(), repo.Listings())
	}
	before := repo.Listings()
	later := must(repo.Commit(files{"a": "later"}))
	wantFile(t, open(t, store, repo.HTTPSURL(), later), "a", "later")
	if repo.Fetches() != 4 || repo.Listings() > before+1 {
		t.Errorf("%d fetches and %d more listings, want 4 and at most 1", repo.Fetches(), repo.Listings()-before)
	}
}

func TestCommitLostToAForcePush(t *testing.T) {
	t.Parallel()
	repo, base := newRepo(nil)
	lost := must(repo.Commit(files{"a": "reviewed"}))
	warm := newStore(t, fullAccess(repo)...)
	wantFile(t, open(t, warm, repo.HTTPSURL(), lost), "a", "reviewed")
	must(repo.Git("reset", "--hard", base))
	replacement := must(repo.Commit(files{"a": "rewritten"}))
	must(repo.Git("reflog", "expire", "--expire=now", "--all"))
	must(repo.Git("prune", "--expire=now"))

	for _, url := range []string{repo.HTTPSURL(), repo.SSHURL(), repo.FileURL()} {
		err := errorOf(newStore(t, fullAccess(repo)...).Open(t.Context(), url, lost))
		wantError(t, err, lost, "force push. Plan again")
		if !errors.Is(err, ErrCommitGone) {
			t.Errorf("%v is not ErrCommitGone", err)
		}
	}
	open(t, nextRun(warm), repo.HTTPSURL(), replacement)
	wantFile(t, open(t, nextRun(warm), repo.HTTPSURL(), lost), "a", "reviewed")

	check(repo.Remove())
	if err := errorOf(newStore(t, trustOnly(repo)).Open(t.Context(), repo.HTTPSURL(), lost)); err == nil || errors.Is(err, ErrCommitGone) {
		t.Errorf("a missing repository gives %v", err)
	}
}

// CI systems check out with depth 1, and users point file:// at that.
func TestShallowRemote(t *testing.T) {
	t.Parallel()
	repo, _ := newRepo(nil)
	first := must(repo.Commit(files{"a": "1"}))
	shallow := filepath.Join(t.TempDir(), "with space")
	must(repo.Git("clone", "--depth=1", repo.FileURL(), shallow))
	store := newStore(t)
	wantFile(t, open(t, store, "file://"+shallow, first), "a", "1")
	second := must(repo.Commit(files{"a": "2"}))
	must(repo.Git("-C", shallow, "pull"))
	wantFile(t, open(t, store, "file://"+shallow, second), "a", "2")
	third := must(repo.Commit(files{"a": "3"}))
	must(repo.Git("-C", shallow, "pull"))
	wantFile(t, open(t, nextRun(store), "file://"+shallow, third), "a", "3")
}

func TestStaticFileServer(t *testing.T) {
	t.Parallel()
	repo, commit := newRepo(files{"a": "1"})
	must(repo.Git("update-server-info"))
	static := httptest.NewServer(http.FileServer(http.Dir(repo.Dir())))
	defer static.Close()
	wantFile(t, open(t, newStore(t), static.URL+"/.git", commit), "a", "1")
}

func TestSHA256RepositoryIsRefused(t *testing.T) {
	t.Parallel()
	repo, _ := newRepo(nil)
	dir := t.TempDir()
	must(repo.Git("init", "--object-format=sha256", dir))
	must(repo.Git("-C", dir, "commit", "--allow-empty", "--message=first"))
	wantError(t, errorOf(newStore(t).Resolve(t.Context(), "file://"+dir, "")), "SHA-256", "`repo_url`")
}

func TestCancelledCallIsNotRemembered(t *testing.T) {
	t.Parallel()
	repo, commit := newRepo(files{"a": "1"})
	var interrupt atomic.Pointer[context.CancelFunc]
	hungUp := make(chan struct{})
	front := newFront(t, repo, func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		if cancel := interrupt.Swap(nil); cancel != nil {
			(*cancel)()
			<-r.Context().Done() // the connection belongs to a child of git
			hungUp <- struct{}{}
			return
		}
		git.ServeHTTP(w, r)
	})
	store := newStore(t, front.credential("", ""))
	for _, call := range []func(context.Context) error{
		func(ctx context.Context) error { return errorOf(store.Resolve(ctx, front.repoURL, "")) },
		func(ctx context.Context) error { return errorOf(store.Open(ctx, front.repoURL, commit)) },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		interrupt.Store(&cancel)
		if err := call(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want it cancelled", err)
		}
		eventually(t, "git's child has hung up", func() bool {
			select {
			case <-hungUp:
				return true
			default:
				return false
			}
		})
		check(call(t.Context()))
	}
}

func TestCacheLocation(t *testing.T) {
	repo, commit := newRepo(nil)
	home, temp := t.TempDir(), t.TempDir()
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("TMPDIR", temp)
	t.Setenv("HOME", home)
	store := NewStore(Options{})
	if len(must(os.ReadDir(home))) > 0 {
		t.Error("NewStore wrote to disk")
	}
	open(t, store, repo.FileURL(), commit)
	dir := cacheOf(store, repo.FileURL()).dir
	if !strings.HasPrefix(dir, filepath.Join(must(os.UserCacheDir()), cacheName)) || must(os.Stat(dir)).Mode().Perm() != 0o700 {
		t.Errorf("the cache is %s, mode %s", dir, must(os.Stat(dir)).Mode())
	}

	t.Setenv("HOME", "")
	open(t, NewStore(Options{}), repo.FileURL(), commit)
	fallback := must(filepath.Glob(filepath.Join(temp, cacheName+"*")))[0]
	check(os.Chmod(fallback, 0o777))
	wantError(t, errorOf(NewStore(Options{}).Open(t.Context(), repo.FileURL(), commit)), "not private", "`cache_dir`")

	blocked := NewStore(Options{CacheDir: writeFile(filepath.Join(temp, "file"), "")})
	wantError(t, errorOf(blocked.Open(t.Context(), repo.FileURL(), commit)), "cannot write to the cache", "`cache_dir`")
}

func TestOpenDirectory(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "app")
	outside := writeFile(filepath.Join(dir, "..", "outside"), "secret")
	writeFile(filepath.Join(dir, "sub", "a"), "1")
	for link, target := range (files{"inside": "sub", "up": "../outside", "absolute": outside}) {
		check(os.Symlink(target, filepath.Join(dir, link)))
	}
	fsys := must(OpenDirectory(dir))
	wantFile(t, fsys, "inside/a", "1")
	for _, name := range []string{"up", "absolute", "../outside"} {
		if _, err := fs.ReadFile(fsys, name); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: %v", name, err)
		}
	}
	wantError(t, errorOf(OpenDirectory("no/such")), "directory no/such does not exist", "path.module")
	wantError(t, errorOf(OpenDirectory("github.com/acme/app")), "does not exist", "https://github.com/acme/app")
	wantError(t, errorOf(OpenDirectory(outside)), "not a directory", "`repo_url`")
}
