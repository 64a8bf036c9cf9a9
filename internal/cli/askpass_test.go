package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAskPassIsNotForServersThatAPullRequestNames(t *testing.T) {
	var gotLogin atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == "jenkins" {
			gotLogin.Store(true)
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	c := &clone{T: t, dir: t.TempDir()}
	outside, manifest := t.TempDir(), applicationAt(server.URL+"/a.git", "main", "shop", "shop")
	c.must(os.WriteFile(filepath.Join(outside, "askpass"), []byte("#!/bin/sh\necho jenkins\n"), 0o700))
	t.Setenv("GIT_ASKPASS", filepath.Join(outside, "askpass"))
	inCheckout := func(args ...string) {
		c.must(exec.CommandContext(t.Context(), "git", append([]string{"-C", c.dir}, args...)...).Run())
	}
	inCheckout("init")
	for _, dir := range []string{outside, c.dir} {
		c.must(os.WriteFile(filepath.Join(dir, "root.yaml"), []byte(manifest), 0o600))
	}
	wantLogin := func(want bool, args ...string) {
		t.Helper()
		gotLogin.Store(false)
		var stderr strings.Builder
		process := Process{Dir: c.dir, Stdin: strings.NewReader(manifest), Stdout: io.Discard, Stderr: &stderr}
		Run(t.Context(), append(args, "--cache-dir", t.TempDir()), process)
		if gotLogin.Load() != want {
			t.Errorf("%s gives the login: %t, want %t\n%s", args, !want, want, &stderr)
		}
	}
	diff := []string{"diff", "--all", "--base", t.TempDir()}
	wantLogin(false, "render", "root.yaml")
	wantLogin(false, "render", ".")
	wantLogin(false, diff...)
	wantLogin(true, "render", "-")
	wantLogin(true, "render", filepath.Join(outside, "root.yaml"))
	wantLogin(true, append(diff, "-")...)
	inCheckout("remote", "add", "origin", server.URL+"/other.git")
	wantLogin(true, "render", "root.yaml")
	wantLogin(true, diff...)
}
