package web

import (
	"bytes"
	"crypto/sha256"
	"hash"
	"io"
	"net/http"
)

// retryingTransport repeats a request after a passing fault. Every request of this program may be sent twice.
type retryingTransport struct {
	*http.Transport
	retrier Retrier
}

func (t *retryingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	e := &exchange{base: t.Transport, request: request, attempts: t.retrier.begin(Origin(request.URL))}
	response, err := e.send()
	if err == nil && request.Method == http.MethodGet && response.StatusCode == http.StatusOK {
		response.Body = &resumingBody{ReadCloser: response.Body, exchange: e, digest: sha256.New()}
	}
	return response, err
}

// exchange is one request, however often it is sent.
type exchange struct {
	base     http.RoundTripper
	request  *http.Request
	attempts *attempts
}

func (e *exchange) send() (response *http.Response, err error) {
	closeResponse := func() {
		if response != nil {
			_ = response.Body.Close()
		}
	}
	stopped := e.attempts.run(e.request.Context(), func() *Fault {
		closeResponse()
		if response, err = e.sendOnce(); err != nil { //nolint:bodyclose // closeResponse or the caller does
			return FaultOfError(err)
		}
		return FaultOfStatus(response.StatusCode, response.Header)
	})
	if stopped != nil {
		closeResponse()
		return nil, stopped
	}
	return response, err
}

func (e *exchange) sendOnce() (response *http.Response, err error) {
	request := e.request.Clone(e.request.Context())
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	return e.base.RoundTrip(request)
}

// resumingBody asks again if a download breaks off, and goes on where it was if the new answer starts alike.
type resumingBody struct {
	io.ReadCloser
	exchange *exchange
	// length and digest are of what has been read.
	length int64
	digest hash.Hash
}

func (b *resumingBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.length += int64(n)
	b.digest.Write(p[:n])
	if err != nil && err != io.EOF && b.resume(err) {
		return n, nil
	}
	return n, err
}

func (b *resumingBody) resume(cause error) bool {
	for FaultOfError(cause) != nil && b.exchange.attempts.await(b.exchange.request.Context(), Fault{}) {
		response, err := b.exchange.send()
		if err != nil {
			return false
		}
		start := sha256.New()
		if response.StatusCode == http.StatusOK {
			_, cause = io.CopyN(start, response.Body, b.length)
		}
		if cause == nil && bytes.Equal(start.Sum(nil), b.digest.Sum(nil)) {
			_ = b.Close()
			b.ReadCloser = response.Body
			return true
		}
		_ = response.Body.Close()
	}
	return false
}
