// Package forgeserver imitates, on 127.0.0.1, the parts of the GitHub, GitLab
// and Gitea APIs that generators and the CI examples use: with their paging, rate limits and tokens.
package forgeserver

import (
	"crypto/sha1"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// Kind is a forge, under its key in a generator.
type Kind string

// The forges that a Server can be.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
	Gitea  Kind = "gitea"
)

// Server is one forge. It is safe for concurrent use.
type Server struct {
	Kind Kind
	// URL is the value for a generator's api.
	URL string
	// CACertificate verifies the server, in PEM.
	CACertificate string

	server *httptest.Server
	routes *http.ServeMux

	mutex        sync.Mutex
	repositories []*repository
	comments     []Comment
	token        string
	pageSize     int
	faults       []Fault
	requests     int
}

// Start serves a forge without repositories over HTTPS, on a free port.
func Start(kind Kind) *Server {
	s := &Server{Kind: kind, routes: http.NewServeMux(), pageSize: 100}
	switch kind {
	case GitHub:
		s.routeGitHub()
	case GitLab:
		s.routeGitLab()
	case Gitea:
		s.routeGitea()
	}
	s.routeComments()
	s.server = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	// Tests of an untrusted certificate fail the handshake on purpose.
	s.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.server.StartTLS()
	s.URL = s.server.URL
	s.CACertificate = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.server.Certificate().Raw}))
	return s
}

// Stop closes the port and its connections.
func (s *Server) Stop() { s.server.Close() }

// RequireToken makes every repository private.
func (s *Server) RequireToken(token string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.token = token
}

// SetPageSize caps the items on a page, whatever a client asks for.
func (s *Server) SetPageSize(size int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.pageSize = max(size, 1)
}

// Requests counts all requests so far, refused ones too.
func (s *Server) Requests() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.requests
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests++
	if len(s.faults) > 0 {
		fault := s.faults[0]
		s.faults = s.faults[1:]
		if fault != nil {
			fault(s.Kind, w)
			return
		}
	}
	s.Kind.announceQuota(w.Header())
	switch token := s.Kind.tokenOf(r); {
	case s.token == "" || token == s.token:
		s.routes.ServeHTTP(w, r)
	case token == "":
		// Forges hide what is private.
		notFound(w)
	default:
		refuse(w, http.StatusUnauthorized, "Bad credentials")
	}
}

func (k Kind) tokenOf(r *http.Request) string {
	if token := r.Header.Get("Private-Token"); k == GitLab && token != "" {
		return token
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if scheme == "Bearer" || scheme == "token" && k != GitLab {
		return token
	}
	return ""
}

// fields are a JSON object. Replies are not built from the clients' types, so that they test those too.
type fields = map[string]any

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, fields{"message": message})
}

func notFound(w http.ResponseWriter) { refuse(w, http.StatusNotFound, "Not Found") }

// SHA is the commit that a branch of that name is at, unless a pull request states another.
func SHA(branch string) string {
	return fmt.Sprintf("%x", sha1.Sum([]byte(branch)))
}
