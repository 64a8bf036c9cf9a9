package chart

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

func TestVersionsAndRanges(t *testing.T) {
	forEachKind(t, func(t *testing.T, server *chartserver.Server) {
		for _, version := range []string{"1.10.0", "1.2.0", "1.2.5", "v1.3.0", "1.4.0+a.1", "2.0.0-rc.1"} {
			check(server.PublishArchive(chartArchive(version, "")))
		}
		s := storeFor(t, server)
		for wanted, want := range map[string]string{
			"": "1.10.0", "1.x": "1.10.0", "1.2": "1.2.5", "1.2.0": "1.2.0", "v1.2.0": "1.2.0", "1.3.0": "v1.3.0",
			"1.4.0+a.1": "1.4.0+a.1", "~1.4": "1.4.0+a.1", ">=2.0.0-0": "2.0.0-rc.1", ">1.0.0 <1.2.5": "1.2.0",
		} {
			wantChart(t, s, server.URL+"/", wanted, want)
			if pin := must(s.Resolve(t.Context(), server.URL, "shop", wanted)); pin != (Pin{Version: want, Digest: digestOf(chartArchive(want, ""))}) {
				t.Errorf("%q is pinned as %v", wanted, pin)
			}
		}
		wantChart(t, s, strings.TrimPrefix(server.URL, "oci://"), "1.0.*", "1.0.0")
		wantError(t, errorOf(fetch(t, s, server.URL, "1.2.1")), "nearest versions: 1.4.0+a.1, v1.3.0, 1.2.5, 1.2.0, 1.0.0", "`target_revision`")
		wantError(t, errorOf(fetch(t, s, server.URL, "9.x")), `no version "9.x"; nearest versions: 2.0.0-rc.1, 1.10.0`, "`target_revision`")
		wantError(t, errorOf(fetch(t, s, server.URL, "1.4.0+b")), "no version", "`target_revision`")
		wantError(t, errorOf(fetch(t, s, server.URL, "not a version")), "no version", "`target_revision`")
		wantError(t, errorOf(s.Resolve(t.Context(), server.URL, "shpo", "1.0.0")), "shpo", "`repo_url`")
	})
}

func TestAnswersHoldStillButMissesDoNot(t *testing.T) {
	forEachKind(t, func(t *testing.T, server *chartserver.Server) {
		s := storeFor(t, server)
		wantChart(t, s, server.URL, "1.x", "1.0.0")
		wantError(t, errorOf(fetch(t, s, server.URL, "1.1.0")), "no version", "")
		check(server.PublishArchive(chartArchive("1.1.0", "")))
		wantChart(t, s, server.URL, "1.1.0", "1.1.0")
		wantChart(t, s, server.URL, "1.x", "1.0.0")
		wantChart(t, nextRun(s), server.URL, "1.x", "1.1.0")
	})
}

func TestConcurrentCallersShareOneIndexAndOneDownload(t *testing.T) {
	server := serveRepository(t, "1.0.0")
	s := storeFor(t, server)
	var callers sync.WaitGroup
	for _, version := range []string{"", "1.x", "1.0.0", "1.0.0", "*", "^1", "~1.0"} {
		callers.Go(func() { wantChart(t, s, server.URL, version, "1.0.0") })
	}
	callers.Wait()
	if server.IndexRequests() != 1 || server.Downloads() != 1 {
		t.Errorf("%d index requests and %d downloads, want one each", server.IndexRequests(), server.Downloads())
	}

	wantError(t, errorOf(fetch(t, nextRun(s), server.URL, "3.0.0")), "no version", "")
	if server.IndexRequests() != 2 {
		t.Errorf("a miss in a new index made %d requests, want one", server.IndexRequests()-1)
	}
}

func TestPinOutlivesTheRun(t *testing.T) {
	forEachKind(t, func(t *testing.T, server *chartserver.Server) {
		planner, applier := storeFor(t, server), storeFor(t, server)
		pin := must(planner.Resolve(t.Context(), server.URL, "shop", ""))
		want := must(applier.Archive(t.Context(), server.URL, "shop", pin))

		check(server.PublishArchive(chartArchive("1.0.0", "other")))
		check(os.RemoveAll(planner.cache.configured))
		for _, s := range []*Store{planner, storeFor(t, server)} {
			wantError(t, errorOf(s.Archive(t.Context(), server.URL, "shop", pin)), "republished with other content", "Plan again")
		}
		wantError(t, errorOf(planner.Archive(t.Context(), server.URL, "shop", Pin{Version: "0.9.0", Digest: pin.Digest})), "no longer has version 0.9.0", "Plan again")
		wantError(t, errorOf(planner.Archive(t.Context(), server.URL, "shop", Pin{Version: "1.0.0", Digest: "sha256:../x"})), "not a SHA-256 digest", "Plan again")

		server.Stop()
		if got, err := nextRun(applier).Archive(t.Context(), server.URL, "shop", pin); err != nil || !bytes.Equal(got, want) {
			t.Errorf("the cache does not stand in for the server: %v", err)
		}
	})
}

func TestCacheIsSharedAndHealsItself(t *testing.T) {
	server := serveRepository(t, "1.0.0")
	s := storeFor(t, server)
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() { wantChart(t, nextRun(s), server.URL, "", "1.0.0") })
	}
	runs.Wait()
	cached := cachedFiles(s)
	if len(cached) != 1 {
		t.Fatalf("the cache holds %q, want the archive alone", cached)
	}

	abandoned := writeFile(filepath.Join(s.cache.configured, "charts", "incoming", "killed"), "half")
	check(os.Chtimes(abandoned, time.Time{}, time.Now().Add(-2*abandonedAfter)))
	writeFile(cached[0], "damaged")
	wantChart(t, nextRun(s), server.URL, "", "1.0.0")
	if left := cachedFiles(s); len(left) != 1 || !bytes.Equal(must(os.ReadFile(left[0])), chartArchive("1.0.0", "")) {
		t.Errorf("the cache holds %q, want the mended archive alone", left)
	}

	s.cache.configured = cached[0]
	err := errorOf(fetch(t, s, server.URL, ""))
	if wantError(t, err, "cannot write to the cache", "`cache_dir`"); errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v passes for a missing file", err)
	}
}

func TestBadArchivesAreNamedAndNotKept(t *testing.T) {
	good := chartArchive("1.0.0", "")
	forEachKind(t, func(t *testing.T, server *chartserver.Server) {
		s := storeFor(t, server)
		for _, fault := range []struct {
			handler           http.HandlerFunc
			message, nextStep string
		}{
			{content(good[:len(good)/2]), "the archive is truncated", "Try again"},
			{content(good[:len(good)-4]), "the archive is truncated", "Try again"},
			{content("\n<!DOCTYPE html><title>Sign in</title>"), "an HTML page in place of an archive", "`repo_url`"},
			{func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Length", "9999")
				_, _ = w.Write(good)
			}, "the download is truncated", "Try again"},
			{func(w http.ResponseWriter, r *http.Request) {
				http.Redirect(w, r, r.URL.Path+"?signature="+marker, http.StatusFound)
			}, "too many redirects", "`repo_url`"},
		} {
			answer(server, archivePath(server), fault.handler)
			err := errorOf(fetch(t, s, server.URL, "1.0.0"))
			wantError(t, err, fault.message, fault.nextStep)
			wantError(t, err, server.URL, "")
		}
		if strings.HasPrefix(server.URL, "oci") {
			answer(server, archivePath(server), content(chartArchive("1.0.0", "other")))
			wantError(t, errorOf(fetch(t, s, server.URL, "1.0.0")), "the digest does not match", "Try again")
		}
		server.Intercept(nil)

		check(server.PublishAs("shop", "2.0.0", []byte("neither tar nor gzip")))
		wantError(t, errorOf(fetch(t, s, server.URL, "2.0.0")), "not a usable tar+gzip archive", "have it republished")
		check(server.PublishAs("shop", "3.0.0", must(chartserver.Pack("shop", files{"README": ""}))))
		wantError(t, errorOf(fetch(t, s, server.URL, "3.0.0")), "no Chart.yaml", "have it republished")

		small := nextRun(s)
		small.limits.archive = 10
		wantError(t, errorOf(fetch(t, small, server.URL, "1.0.0")), "is more than the limit", "smaller")
		small = nextRun(s)
		small.limits.unpacked = 1000
		wantError(t, errorOf(fetch(t, small, server.URL, "1.0.0")), "unpacks to more than the limit", "smaller")

		if cached := cachedArchives(s); len(cached) != 0 {
			t.Errorf("the cache holds %q", cached)
		}
		wantChart(t, s, server.URL, "1.0.0", "1.0.0")
	})
}

func TestServersThatFail(t *testing.T) {
	t.Parallel()
	forEachKind(t, func(t *testing.T, server *chartserver.Server) {
		t.Parallel()
		var once sync.Once
		server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			once.Do(func() {
				next = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
			})
			next.ServeHTTP(w, r)
		})
		wantChart(t, storeFor(t, server), server.URL, "", "1.0.0")

		answer(server, "/", content("<html>"))
		for _, version := range []string{"", "1.0.0"} {
			wantError(t, errorOf(fetch(t, storeFor(t, server), server.URL, version)), "an HTML page in place of", "`repo_url`")
		}
		wantError(t, storeWith(t).Check(t.Context(), server.URL, loginOf(server)), "an HTML page in place of", "`repo_url`")

		answer(server, "/", func(w http.ResponseWriter, r *http.Request) {
			w.(http.Flusher).Flush()
			<-r.Context().Done()
			// A return would end the body, and the client might see that before its own deadline.
			panic(http.ErrAbortHandler)
		})
		impatient := storeFor(t, server)
		impatient.limits.silence = 200 * time.Millisecond
		wantError(t, errorOf(fetch(t, impatient, server.URL, "")), "stopped answering", "can reach")

		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		if _, err := storeFor(t, server).Resolve(ctx, server.URL, "shop", ""); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the context's error", err)
		}
	})
}

func TestProxyComesFromTheEnvironment(t *testing.T) {
	if pin, err := storeWith(t).Resolve(t.Context(), "http://"+proxiedHost, "shop", ""); err != nil || pin.Version != "1.0.0" {
		t.Errorf("got %v, %v", pin, err)
	}
}
