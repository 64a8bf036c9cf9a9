// Package web makes HTTP clients that time out, retry, use the environment's proxy and keep
// credentials to their own server, and words their failures without secrets. Git shares its Retrier.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	// UserAgent names this program to servers.
	UserAgent = "terraform-provider-gitops"
	// DefaultSilence is how long a server may send nothing.
	DefaultSilence = time.Minute

	connectTimeout = 20 * time.Second
	requestTimeout = 10 * time.Minute
	maxRedirects   = 10
)

var (
	errNotPEM           = errors.New("the trusted certificate is not in PEM form")
	errTooManyRedirects = errors.New("too many redirects")
)

// Trust says how a server is verified. The zero value leaves it to the system's authorities.
type Trust struct {
	// CACertificate is trusted besides the system's, since downloads often redirect to a public host.
	CACertificate string
	Insecure      bool
}

// tlsConfig fails only on a certificate that is not in PEM form.
func (t Trust) tlsConfig() (*tls.Config, error) {
	if t.CACertificate == "" || t.Insecure {
		return &tls.Config{InsecureSkipVerify: t.Insecure}, nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM([]byte(t.CACertificate)) {
		return nil, errNotPEM
	}
	return &tls.Config{RootCAs: roots}, nil
}

// NewTransport returns a transport that gives up on a server which sends nothing for as long as silence.
// It fails only on a certificate that is not in PEM form.
func NewTransport(trust Trust, silence time.Duration) (*http.Transport, error) {
	config, err := trust.tlsConfig()
	if err != nil {
		return nil, err
	}
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: connectTimeout,
		IdleConnTimeout:     silence / 2,
		DialContext:         withIdleTimeout(&net.Dialer{Timeout: connectTimeout}, silence),
	}, nil
}

func withIdleTimeout(
	dialer *net.Dialer, silence time.Duration,
) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return idleTimeoutConn{conn, silence}, nil
	}
}

// NewClient returns a client over NewTransport that retries passing faults,
// and whose redirects take no credentials to another server.
func NewClient(trust Trust, silence time.Duration) (*http.Client, error) {
	transport, err := NewTransport(trust, silence)
	if err != nil {
		return nil, err
	}
	return ClientOver(&retryingTransport{Transport: transport}), nil
}

// ClientOver returns a client with the time limit and the rules for redirects of NewClient.
func ClientOver(transport http.RoundTripper) *http.Client {
	return &http.Client{Timeout: requestTimeout, CheckRedirect: checkRedirect, Transport: transport}
}

// checkRedirect is stricter than Go, which keeps credentials for a subdomain, another port or plain HTTP.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) >= maxRedirects {
		return errTooManyRedirects
	}
	next.Header.Del("Referer") // it repeats the query, which may be a token
	isOtherServer := func(earlier *http.Request) bool { return Origin(earlier.URL) != Origin(next.URL) }
	if !slices.ContainsFunc(via, isOtherServer) {
		return nil
	}
	next.Header.Del("Authorization")
	if next.Method != http.MethodGet && next.Method != http.MethodHead {
		return http.ErrUseLastResponse // the body of a token request is a credential too
	}
	return nil
}

// Origin returns the scheme, host and port of u, in one spelling.
func Origin(u *url.URL) string {
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}

// idleTimeoutConn fails once nothing has moved for a while, however long the whole transfer takes.
type idleTimeoutConn struct {
	net.Conn
	silence time.Duration
}

func (c idleTimeoutConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence)) // fails only when closed, which Read reports
	return c.Conn.Read(p)
}

func (c idleTimeoutConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence))
	return c.Conn.Write(p)
}
