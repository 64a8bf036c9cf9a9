package source

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestGitRetriesPassingFaults(t *testing.T) {
	t.Parallel()
	repo, commit := newRepo(files{"a": incompressible(50_000)})
	var requests atomic.Int64
	var hasCut atomic.Bool
	front := newFront(t, repo, func(w http.ResponseWriter, r *http.Request, git http.Handler) {
		switch requests.Add(1) {
		case 1:
			w.WriteHeader(http.StatusBadGateway)
			return
		case 2:
			panic(http.ErrAbortHandler)
		case 3:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		answer := httptest.NewRecorder()
		git.ServeHTTP(answer, r)
		w.Header().Set("Content-Type", answer.Header().Get("Content-Type"))
		if answer.Body.Len() > 50_000 && !hasCut.Swap(true) {
			_, _ = io.CopyN(w, answer.Body, 25_000)
			panic(http.ErrAbortHandler)
		}
		_, _ = answer.Body.WriteTo(w)
	})
	store, start := newStore(t, front.credential("", "")), time.Now()
	wantCommit(t, store, front.repoURL, "main", commit)
	if waited := time.Since(start); waited < time.Second {
		t.Errorf("Retry-After asked for a second, and git waited %s", waited)
	}
	if _, err := open(t, store, front.repoURL, commit).Open("a"); err != nil || !hasCut.Load() {
		t.Errorf("a download that broke off (%t) gives %v", hasCut.Load(), err)
	}
}

func TestWhichFailuresOfGitPass(t *testing.T) {
	for stderr, want := range map[string]bool{
		"The requested URL returned error: 503":                                    true,
		"ssh: connect to host h port 22: Connection refused":                       true,
		"kex_exchange_identification: read: Connection reset by peer":              true,
		"Could not resolve host: h":                                                false,
		"ssh: connect to host h port 22: Network is unreachable":                   false,
		"RPC failed; HTTP 401 curl 22\nfatal: the remote end hung up unexpectedly": false,
		"git@h: Permission denied (publickey).\nConnection closed by 10.0.0.1":     false,
		"remote error: upload-pack: not our ref\nthe remote end hung up":           false,
	} {
		if got := faultOf(&gitError{stderr: stderr}, nil) != nil; got != want {
			t.Errorf("%q passes: %t, want %t", stderr, got, want)
		}
	}
}

func TestLoginMatchesInAnyLetterCase(t *testing.T) {
	t.Parallel()
	repo, commit := newPrivateRepo(nil)
	login := fullAccess(repo)[0]
	login.URL = strings.Replace(repo.HTTPSURL(), "/acme/", "/ACME/", 1)
	wantCommit(t, newStore(t, login), repo.HTTPSURL(), "main", commit)
}
