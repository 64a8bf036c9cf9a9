package gitserver

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"os"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/loopbackcert"
)

// Tests provoke failed handshakes and fetches on purpose; the client reports them.
var silence = log.New(io.Discard, "", 0)

func (s *Server) startHTTPS(address net.IP) error {
	pair, err := loopbackcert.New("test git server", address)
	if err != nil {
		return err
	}
	certificate, err := tls.X509KeyPair(pair.Certificate, pair.Key)
	if err != nil {
		return err
	}
	if err := os.WriteFile(s.caPath(), pair.Certificate, 0o644); err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: address})
	if err != nil {
		return err
	}
	s.CACertificate = string(pair.Certificate)
	s.httpsAddress = listener.Addr().String()

	server := &http.Server{Handler: http.HandlerFunc(s.serveHTTP), ReadHeaderTimeout: time.Minute, ErrorLog: silence}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}}
	go func() { _ = server.Serve(tls.NewListener(listener, config)) }()
	s.stoppers = append(s.stoppers, func() {
		_ = server.Close()
		_ = listener.Close() // Serve may not have taken it over yet
	})
	return nil
}

func (s *Server) serveHTTP(w http.ResponseWriter, request *http.Request) {
	repo, endpoint := s.route(request.URL.Path)
	if repo == nil {
		http.NotFound(w, request)
		return
	}
	username, password, _ := request.BasicAuth()
	if repo.private && (username != s.Username || password != s.Password) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		http.Error(w, "wrong or missing credentials", http.StatusUnauthorized)
		return
	}
	body, err := readBody(request)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	repo.count(request, body)

	// net/http/cgi refuses the chunked bodies that git sends for large requests.
	plain := request.Clone(request.Context())
	plain.URL.Path = repo.urlPath + endpoint
	plain.Body = io.NopCloser(bytes.NewReader(body))
	plain.ContentLength = int64(len(body))
	plain.TransferEncoding = nil
	plain.Header.Del("Content-Encoding")
	backend := cgi.Handler{
		Path:   s.gitPath,
		Args:   []string{"http-backend"},
		Dir:    s.dir,
		Env:    append(s.gitEnv(), "GIT_PROJECT_ROOT="+s.dir, "GIT_HTTP_EXPORT_ALL=1"),
		Logger: silence,
		Stderr: io.Discard,
	}
	backend.ServeHTTP(w, plain)
}

// route finds the repository of a read request. As on the public hosts, ".git" is optional.
func (s *Server) route(urlPath string) (repo *Repo, endpoint string) {
	for _, endpoint := range []string{"/info/refs", "/git-upload-pack"} {
		if repoPath, found := strings.CutSuffix(urlPath, endpoint); found {
			return s.repoAt(withGitSuffix(repoPath)), endpoint
		}
	}
	return nil, ""
}

func withGitSuffix(repoPath string) string {
	return strings.TrimSuffix(strings.TrimSuffix(repoPath, "/"), ".git") + ".git"
}

func readBody(request *http.Request) ([]byte, error) {
	if request.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(request.Body)
	}
	reader, err := gzip.NewReader(request.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}

// count classifies a request. Protocol 2 lists refs on demand; older ones do in their first answer.
func (r *Repo) count(request *http.Request, body []byte) {
	protocol2 := strings.Contains(request.Header.Get("Git-Protocol"), "version=2")
	switch {
	case request.Method == http.MethodGet && !protocol2, bytes.Contains(body, []byte("command=ls-refs")):
		r.listings.Add(1)
	case bytes.Contains(body, []byte("want ")):
		r.fetches.Add(1)
	}
}
