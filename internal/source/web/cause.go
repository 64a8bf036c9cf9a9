package web

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// Kind sorts the failures of a request by what can be done about them.
type Kind int

// The kinds of failure.
const (
	Other       Kind = iota
	Unreachable      // no connection, or no answer
	Untrusted        // the certificate's authority is unknown, or it has expired
	WrongHost        // the certificate is for another name
	UnusableCA       // Trust.CACertificate is no certificate
	NotTLS           // the server speaks plain HTTP
	Truncated        // the answer broke off
)

var (
	userInfo = regexp.MustCompile(`://[^/\r\n]*@`)
	query    = regexp.MustCompile(`\?[^\s"]*`)
)

// WithoutLogins removes the user name and password from each URL in a text.
func WithoutLogins(text string) string { return userInfo.ReplaceAllString(text, "://") }

// Cause names the failure of a request. The text holds no credentials and no query.
func Cause(err error) (kind Kind, text string) {
	var (
		hostname     x509.HostnameError
		invalid      x509.CertificateInvalidError
		verification *tls.CertificateVerificationError
		dns          *net.DNSError
		operation    *net.OpError
		network      net.Error
		request      *url.Error
	)
	switch {
	case errors.Is(err, errNotPEM):
		return UnusableCA, errNotPEM.Error()
	case errors.As(err, &hostname):
		return WrongHost, "untrusted certificate: it is for another host name"
	case errors.As(err, &invalid) && invalid.Reason == x509.Expired:
		return Untrusted, "untrusted certificate: it has expired, or is not valid yet"
	case errors.As(err, &verification):
		return Untrusted, "untrusted certificate"
	case errors.Is(err, http.ErrSchemeMismatch), errors.As(err, &tls.RecordHeaderError{}):
		return NotTLS, "the server speaks plain HTTP, not HTTPS"
	case errors.As(err, &operation) && operation.Op == "proxyconnect":
		return Unreachable, "the proxy that the environment names cannot be reached"
	case errors.As(err, &dns):
		return Unreachable, "the host name is unknown"
	case errors.As(err, &network) && network.Timeout():
		return Unreachable, "the server stopped answering, or never did"
	case operation != nil && operation.Op == "dial" && isRefused(operation):
		return Unreachable, "connection refused"
	case operation != nil && operation.Op == "dial":
		return Unreachable, "the host cannot be reached"
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Truncated, "the download is truncated"
	case errors.As(err, &request):
		err = request.Err
	}
	return Other, query.ReplaceAllString(WithoutLogins(err.Error()), "")
}

// isRefused goes by the text, since Windows has another error number.
func isRefused(dial *net.OpError) bool { return strings.Contains(dial.Error(), "refused") }
