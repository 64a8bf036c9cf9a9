// Package apiproxy stands between a client and a test cluster's API server, on
// 127.0.0.1. It logs each request, and can delay it or make it fail.
//
// It has no credentials of its own: the client's bearer token passes through.
package apiproxy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/loopbackcert"
)

// Proxy is a running proxy. It is safe for concurrent use.
type Proxy struct {
	// URL takes the place of the API server's.
	URL string
	// CACertificate verifies the proxy, in PEM.
	CACertificate string

	upstream    *url.URL
	transport   *http.Transport
	certificate tls.Certificate

	// ruling makes the calls of the rule take turns.
	ruling sync.Mutex
	rule   Rule

	lock     sync.Mutex
	server   *http.Server
	latency  time.Duration
	requests []Request
	// Cancelling watches ends every watch that is open.
	watches    context.Context
	endWatches context.CancelFunc
}

// Start runs a proxy for the API server at host, whose authority is caCertificate, in PEM.
func Start(host, caCertificate string) (*Proxy, error) {
	upstream, err := url.Parse(host)
	if err != nil {
		return nil, err
	}
	authority := x509.NewCertPool()
	if !authority.AppendCertsFromPEM([]byte(caCertificate)) {
		return nil, errors.New("the API server's certificate is not PEM")
	}
	pair, err := loopbackcert.New("API proxy")
	if err != nil {
		return nil, err
	}
	p := &Proxy{
		CACertificate: string(pair.Certificate),
		upstream:      upstream,
		transport: &http.Transport{
			TLSClientConfig:    &tls.Config{RootCAs: authority},
			ForceAttemptHTTP2:  true,
			DisableCompression: true,
		},
	}
	p.watches, p.endWatches = context.WithCancel(context.Background())
	if p.certificate, err = tls.X509KeyPair(pair.Certificate, pair.Key); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p.URL = "https://" + listener.Addr().String()
	p.serve(listener)
	return p, nil
}

type connectionKey struct{}

// silent drops the errors about clients that are cut off or killed, since tests do that on purpose.
var silent = log.New(io.Discard, "", 0)

func (p *Proxy) serve(listener net.Listener) {
	server := &http.Server{
		Handler:   http.HandlerFunc(p.handle),
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{p.certificate}},
		ErrorLog:  silent,
		ConnContext: func(ctx context.Context, connection net.Conn) context.Context {
			return context.WithValue(ctx, connectionKey{}, connection)
		},
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	p.server = server
	go func() { _ = server.ServeTLS(listener, "", "") }()
}

// Stop cuts all connections and refuses new ones.
func (p *Proxy) Stop() {
	p.lock.Lock()
	server := p.server
	p.lock.Unlock()
	_ = server.Close()
	p.transport.CloseIdleConnections()
}

// Restart stops the proxy, calls meanwhile, and serves again at the same address.
func (p *Proxy) Restart(meanwhile func()) error {
	p.Stop()
	meanwhile()
	listener, err := net.Listen("tcp", p.URL[len("https://"):])
	if err != nil {
		return fmt.Errorf("restarting the proxy: %w", err)
	}
	p.serve(listener)
	return nil
}

// SetLatency delays each request from now on.
func (p *Proxy) SetLatency(latency time.Duration) {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.latency = latency
}

// SetRule decides the fate of each request from now on. With nil, all pass.
// When it returns, no call of the former rule is under way.
func (p *Proxy) SetRule(rule Rule) {
	p.ruling.Lock()
	defer p.ruling.Unlock()
	p.rule = rule
}

// EndWatches ends the open watches without an error, as a server does when their time is up.
func (p *Proxy) EndWatches() {
	p.lock.Lock()
	defer p.lock.Unlock()
	p.endWatches()
	p.watches, p.endWatches = context.WithCancel(context.Background())
}

// Requests returns all requests so far, in the order of their arrival.
func (p *Proxy) Requests() []Request {
	p.lock.Lock()
	defer p.lock.Unlock()
	return slices.Clone(p.requests)
}

// Count returns how many requests so far match.
func (p *Proxy) Count(matches func(Request) bool) (count int) {
	for _, request := range p.Requests() {
		if matches(request) {
			count++
		}
	}
	return count
}
