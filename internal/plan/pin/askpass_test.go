package pin

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

func TestAskPassIsForServersThatTheConfigurationNames(t *testing.T) {
	program := filepath.Join(t.TempDir(), "askpass")
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho jenkins\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_ASKPASS", program)
	var gotLogin atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == "jenkins" {
			gotLogin.Store(true)
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()

	for configured, want := range map[string]bool{
		server.URL + "/root.git":        true,
		server.URL + "/{{ .name }}.git": true,
		server.URL + "{{ .rest }}":      false,
		"https://git.invalid/root.git":  false,
	} {
		gotLogin.Store(false)
		root := tree.Root{Application: &spec.Application{Sources: []spec.Source{{RepoURL: configured}}}}
		outside := Outside{Sources: source.NewStore(source.Options{CacheDir: t.TempDir()}), Previews: &PreviewLog{}}
		_, err := NewFetcher(outside, Scope{Root: root}, NewPinner(Pins{})).Fetch(t.Context(), server.URL+"/child.git", "")
		if gotLogin.Load() != want {
			t.Errorf("with a root at %s, the child's server gets the login: %t, want %t (%v)", configured, !want, want, err)
		}
	}
}
