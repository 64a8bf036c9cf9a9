package source

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/gitserver"
)

var server *gitserver.Server

type files = map[string]string

func TestMain(m *testing.M) {
	if job := os.Getenv(otherRunVariable); job != "" {
		os.Exit(actAsOtherRun(job))
	}
	dir := must(os.MkdirTemp("", "source-test-"))
	// The developer's own git set-up must not decide what the tests see.
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") || name == "SSH_AUTH_SOCK" {
			check(os.Unsetenv(name))
		}
	}
	for name, value := range map[string]string{"HOME": dir, "XDG_CONFIG_HOME": dir, "GIT_CONFIG_NOSYSTEM": "1", "no_proxy": "127.0.0.1"} {
		check(os.Setenv(name, value))
	}
	server = must(gitserver.Start(filepath.Join(dir, "server")))
	code := m.Run()
	server.Stop()
	check(os.RemoveAll(dir))
	os.Exit(code)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func newRepo(content files) (repo *gitserver.Repo, commit string) {
	repo = must(server.NewRepo("acme/" + rand.Text()))
	return repo, must(repo.Commit(content))
}

func newPrivateRepo(content files) (repo *gitserver.Repo, commit string) {
	repo = must(server.NewPrivateRepo("acme/" + rand.Text()))
	return repo, must(repo.Commit(content))
}

// serverOf returns "scheme://host:port".
func serverOf(repoURL string) string { return must(parseRemote(repoURL)).server() }

// fullAccess opens every repository of the server.
func fullAccess(repo *gitserver.Repo) []Credential {
	return []Credential{
		{URL: serverOf(repo.HTTPSURL()), Username: server.Username, Password: server.Password, CACertificate: server.CACertificate},
		{URL: serverOf(repo.SSHURL()), SSHPrivateKey: server.SSHPrivateKey, KnownHosts: server.KnownHosts},
	}
}

func trustOnly(repo *gitserver.Repo) Credential {
	return Credential{URL: serverOf(repo.HTTPSURL()), CACertificate: server.CACertificate}
}

func newStore(t *testing.T, credentials ...Credential) *Store {
	return NewStore(Options{CacheDir: t.TempDir(), Credentials: credentials})
}

// nextRun returns a Store with the same cache and nothing remembered.
func nextRun(s *Store) *Store {
	return NewStore(Options{CacheDir: s.cacheDir, Credentials: s.client.credentials})
}

func cacheOf(s *Store, repoURL string) *cache {
	return must(s.repository(must(parseRemote(repoURL)))).cache
}

func open(t *testing.T, s *Store, repoURL, commit string) fs.FS {
	t.Helper()
	fsys, err := s.Open(t.Context(), repoURL, commit)
	if err != nil {
		t.Fatal(err)
	}
	return fsys
}

func wantCommit(t *testing.T, s *Store, repoURL, revision, want string) {
	t.Helper()
	if got, err := s.Resolve(t.Context(), repoURL, revision); err != nil || got != want {
		t.Errorf("revision %q is %q, %v; want %s", revision, got, err, want)
	}
}

func wantFile(t *testing.T, fsys fs.FS, name, want string) {
	t.Helper()
	if got, err := fs.ReadFile(fsys, name); err != nil || string(got) != want {
		t.Errorf("%s holds %.40q, %v; want %.40q", name, got, err, want)
	}
}

// wantError checks the message, the next step, and what holds for every error.
func wantError(t *testing.T, err error, message, nextStep string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", message)
	}
	if !strings.Contains(err.Error(), message) || hint.Of(err) == "" || !strings.Contains(hint.Of(err), nextStep) {
		t.Errorf("got %q with next step %q, want %q with %q", err, hint.Of(err), message, nextStep)
	}
	if strings.Contains(err.Error()+hint.Of(err), server.Password) || strings.Contains(err.Error(), "\n") {
		t.Errorf("%q shows the password or has several lines", err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Second)
	defer cancel()
	for !holds() {
		if ctx.Err() != nil {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func writeFile(path, content string) string {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.RemoveAll(path))
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func writeScript(path, body string) string {
	check(os.Chmod(writeFile(path, "#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

func setUserConfig(t *testing.T, format string, args ...any) {
	t.Setenv("HOME", filepath.Dir(writeFile(filepath.Join(t.TempDir(), ".gitconfig"), fmt.Sprintf(format, args...))))
}

func withUser(repoURL, userInfo string) string {
	return strings.Replace(repoURL, "://", "://"+userInfo+"@", 1)
}

// front is another HTTPS server before the git server, for tests to meddle with requests.
type front struct {
	*httptest.Server
	repoURL string
}

func newFront(t *testing.T, repo *gitserver.Repo, serve func(w http.ResponseWriter, r *http.Request, git http.Handler)) front {
	git := proxyTo(repo)
	f := front{Server: httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serve(w, r, git) }))}
	f.Config.ErrorLog = log.New(io.Discard, "", 0)
	f.StartTLS()
	t.Cleanup(f.Close)
	f.repoURL = f.URL + must(url.Parse(repo.HTTPSURL())).Path
	return f
}

func proxyTo(repo *gitserver.Repo) http.Handler {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(server.CACertificate))
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(serverOf(repo.HTTPSURL()))))
	proxy.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	return proxy
}

func (f front) credential(username, password string) Credential {
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.Certificate().Raw})
	return Credential{URL: f.URL, Username: username, Password: password, CACertificate: string(certificate)}
}

func challenge(w http.ResponseWriter) {
	w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
	w.WriteHeader(http.StatusUnauthorized)
}
