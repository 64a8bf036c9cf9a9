package chart

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

const (
	// proxiedHost exists only behind the tests' proxy.
	proxiedHost = "charts.invalid"
	// marker is planted in every kind of secret.
	marker = "s3cr3t"
)

type files = map[string]string

func TestMain(m *testing.M) {
	home := must(os.MkdirTemp("", "chart-test-"))
	// Everything but loopback goes to this proxy, which forwards nothing.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != proxiedHost {
			w.WriteHeader(http.StatusTeapot)
			return
		}
		if strings.HasSuffix(r.URL.Path, ".tgz") {
			_, _ = w.Write(chartArchive("1.0.0", ""))
			return
		}
		_, _ = w.Write([]byte(indexOf("shop.tgz", "")))
	}))
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "HELM_") || strings.HasPrefix(name, "XDG_") || strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			check(os.Unsetenv(name))
		}
	}
	for name, value := range map[string]string{"HOME": home, "HELM_CONFIG_HOME": home, "DOCKER_CONFIG": home, "HTTP_PROXY": proxy.URL, "HTTPS_PROXY": proxy.URL} {
		check(os.Setenv(name, value))
	}
	code := m.Run()
	proxy.Close()
	check(os.RemoveAll(home))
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

func chartArchive(version, note string) []byte {
	return must(chartserver.Pack("shop", files{"Chart.yaml": "name: shop\nversion: " + version, "templates/NOTES.txt": note}))
}

func indexOf(link, digest string) string {
	return "apiVersion: v1\nentries:\n  shop:\n  - version: 1.0.0\n    digest: '" + digest + "'\n    urls: ['" + link + "']\n"
}

type starter func(chartserver.Options) (*chartserver.Server, error)

// serve starts a server that has these versions of the chart shop.
func serve(t *testing.T, start starter, options chartserver.Options, versions ...string) *chartserver.Server {
	server := must(start(options))
	t.Cleanup(server.Stop)
	if !options.Anonymous {
		server.Password = marker + server.Password
		server.SetPassword(server.Password)
	}
	for _, version := range versions {
		check(server.PublishArchive(chartArchive(version, "")))
	}
	return server
}

func serveRepository(t *testing.T, versions ...string) *chartserver.Server {
	return serve(t, chartserver.StartRepository, chartserver.Options{}, versions...)
}

func serveRegistry(t *testing.T, versions ...string) *chartserver.Server {
	return serve(t, chartserver.StartRegistry, chartserver.Options{}, versions...)
}

func startTokenRegistry(options chartserver.Options) (*chartserver.Server, error) {
	options.Tokens = true
	return chartserver.StartRegistry(options)
}

// forEachKind runs a test on each kind of server, private and with version 1.0.0 of shop.
func forEachKind(t *testing.T, test func(*testing.T, *chartserver.Server)) {
	for name, start := range map[string]starter{"repository": chartserver.StartRepository, "registry": chartserver.StartRegistry, "tokens": startTokenRegistry} {
		t.Run(name, func(t *testing.T) { test(t, serve(t, start, chartserver.Options{}, "1.0.0")) })
	}
}

// answer makes the server itself answer the requests whose path holds part.
func answer(server *chartserver.Server, part string, handler http.HandlerFunc) {
	server.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, part) {
			next = handler
		}
		next.ServeHTTP(w, r)
	})
}

func content[T string | []byte](body T) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }
}

func archivePath(server *chartserver.Server) string {
	if strings.HasPrefix(server.URL, "oci") {
		return "/blobs/"
	}
	return ".tgz"
}

func loginOf(server *chartserver.Server) Login {
	return Login{Username: server.Username, Password: server.Password, CACertificate: server.CACertificate}
}

// under gives logins for the URLs under prefix.
func under(prefix string, logins ...Login) loginSource {
	return func(_ context.Context, repoURL string) ([]Login, error) {
		if !Covers(prefix, repoURL) {
			return nil, nil
		}
		return logins, nil
	}
}

func storeWith(t *testing.T, logins ...loginSource) *Store {
	return NewStore(Options{CacheDir: t.TempDir(), Logins: logins})
}

func storeFor(t *testing.T, server *chartserver.Server) *Store {
	return storeWith(t, under(server.URL, loginOf(server)))
}

// nextRun returns a Store with the same cache and nothing remembered.
func nextRun(s *Store) *Store {
	return NewStore(Options{CacheDir: s.cache.configured, Logins: s.logins})
}

func fetch(t *testing.T, s *Store, repoURL, version string) ([]byte, error) {
	pin, err := s.Resolve(t.Context(), repoURL, "shop", version)
	if err != nil {
		return nil, err
	}
	return s.Archive(t.Context(), repoURL, "shop", pin)
}

func wantChart(t *testing.T, s *Store, repoURL, version, want string) {
	t.Helper()
	if got, err := fetch(t, s, repoURL, version); err != nil || !bytes.Equal(got, chartArchive(want, "")) {
		t.Errorf("%q of %s is not version %s: %v", version, repoURL, want, err)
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
	if strings.Contains(err.Error()+hint.Of(err), marker) || strings.Contains(err.Error(), "\n") {
		t.Errorf("%q shows a secret or has several lines", err)
	}
}

func cachedFiles(s *Store) (paths []string) {
	check(filepath.WalkDir(s.cache.configured, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// cachedArchives leaves out manifests.
func cachedArchives(s *Store) []string {
	return slices.DeleteFunc(cachedFiles(s), func(path string) bool { return json.Valid(must(os.ReadFile(path))) })
}

func writeFile(path, text string) string {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(text), 0o700))
	return path
}
