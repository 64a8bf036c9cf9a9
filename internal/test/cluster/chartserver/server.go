// Package chartserver serves a Helm repository or an OCI registry on 127.0.0.1.
package chartserver

import (
	"crypto/rand"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/loopbackcert"
)

// Tests provoke failed handshakes and requests on purpose; the client reports them.
var silence = log.New(io.Discard, "", 0)

// Options choose the variant. The zero value has basic auth, and TLS from a private authority.
type Options struct {
	Anonymous bool
	PlainHTTP bool
	// Tokens makes a registry ask for a bearer token, as public ones do, which it hands out for basic auth.
	Tokens bool
	// Address is another address of this machine to serve on.
	Address net.IP
}

// Interceptor sees each request before the login is checked. It answers itself, or calls next.
type Interceptor func(w http.ResponseWriter, r *http.Request, next http.Handler)

// backend is what differs between a repository and a registry.
type backend interface {
	http.Handler
	publish(name, version string, archive []byte) error
}

// Server is a repository or a registry. It is safe for concurrent use.
type Server struct {
	// URL is https://…/charts, http://…/charts or oci://…/charts.
	URL string
	// CACertificate verifies the server, in PEM. It is empty with PlainHTTP.
	CACertificate string
	// Username and Password are empty with Anonymous. Password stays the first one after SetPassword.
	Username string
	Password string

	options Options
	origin  string
	backend backend
	stop    func()

	indexRequests, downloads atomic.Int64

	mutex       sync.Mutex
	password    string
	token       string
	interceptor Interceptor
}

func start(options Options, newBackend func(*Server) backend) (*Server, error) {
	s := &Server{options: options}
	s.backend = newBackend(s)
	if !options.Anonymous {
		s.Username, s.Password = "tester", rand.Text()
	}
	s.SetPassword(s.Password)

	server := &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute, ErrorLog: silence}
	address := options.Address
	if address == nil {
		address = loopbackcert.Loopback
	}
	pair, err := loopbackcert.New("test chart server", address)
	if err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(pair.Certificate, pair.Key)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(address.String(), "0"))
	if err != nil {
		return nil, err
	}
	s.origin = "http://" + listener.Addr().String()
	if !options.PlainHTTP {
		s.origin = "https://" + listener.Addr().String()
		s.CACertificate = string(pair.Certificate)
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	}
	s.URL = s.origin + "/charts"
	s.stop = func() {
		_ = server.Close()
		_ = listener.Close() // Serve may not have taken it over yet
	}
	go func() { _ = server.Serve(listener) }()
	return s, nil
}

// Stop closes the port and its connections.
func (s *Server) Stop() { s.stop() }

// SetPassword changes the password that the server accepts, and revokes its tokens.
func (s *Server) SetPassword(password string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.password, s.token = password, rand.Text()
}

// Intercept puts interceptor before the server, in place of any earlier one. Nil removes it.
func (s *Server) Intercept(interceptor Interceptor) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.interceptor = interceptor
}

// IndexRequests counts the requests for the index, or a list of tags, that passed the login.
func (s *Server) IndexRequests() int { return int(s.indexRequests.Load()) }

// Downloads counts the requests for an archive that passed the login.
func (s *Server) Downloads() int { return int(s.downloads.Load()) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	interceptor := s.interceptor
	s.mutex.Unlock()
	if interceptor != nil {
		interceptor(w, r, http.HandlerFunc(s.serveAfterLogin))
		return
	}
	s.serveAfterLogin(w, r)
}
