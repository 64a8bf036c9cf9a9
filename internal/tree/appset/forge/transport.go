package forge

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

const replyTimeout = time.Minute

// transport gives the three clients one behaviour. It alone knows the token,
// and it waits out passing faults and turns refusals into errors.
type transport struct {
	base     *http.Transport
	endpoint Endpoint
	token    string
	retrier  web.Retrier
}

func newTransport(endpoint Endpoint, access Access) (*transport, error) {
	isInsecure := access.Insecure || (endpoint.insecure && !access.Verify)
	// The silence is the longer limit, so that a stalled reply always gets the message of replyTimeout.
	base, err := web.NewTransport(web.Trust{CACertificate: access.CACertificate, Insecure: isInsecure}, 2*replyTimeout)
	if err != nil {
		return nil, hint.With(fmt.Errorf("%s: %w", endpoint.WebURL, err),
			"Give the certificate's text, not the name of its file.")
	}
	base.ForceAttemptHTTP2 = true
	// A token from a Secret often ends in a line break.
	return &transport{base: base, endpoint: endpoint, token: strings.TrimSpace(access.Token)}, nil
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	// Another server must not get the token, and without it would list only what is public.
	target, api := request.URL, t.endpoint.api
	if target.Scheme != api.Scheme || !strings.EqualFold(target.Host, api.Host) {
		return nil, hint.With(fmt.Errorf("the Git host redirects to another address, %s://%s", target.Scheme, target.Host),
			"If the Git host has moved there, set api to that address.")
	}
	var response *http.Response
	var err error
	stopped := t.retrier.Do(request.Context(), web.Origin(target), func() (fault *web.Fault) {
		response, fault, err = t.attempt(request) //nolint:bodyclose // the body is in memory
		return fault
	})
	if stopped != nil && err != nil {
		return nil, fmt.Errorf("%w: %w", err, stopped)
	}
	return response, cmp.Or(err, stopped)
}

// attempt also returns a Fault if its error may pass.
func (t *transport) attempt(request *http.Request) (*http.Response, *web.Fault, error) {
	response, body, err := t.send(request)
	if err != nil {
		return nil, web.FaultOfError(err), err
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil, nil
	}
	if rate, isLimited := rateLimitOf(response, body); isLimited {
		return nil, &web.Fault{RetryAfter: rate.wait, IsRateLimit: true}, rate.failure()
	}
	return nil, web.FaultOfStatus(response.StatusCode, response.Header), t.refusal(request, response.StatusCode, body)
}

// send reads the whole reply, so that one deadline covers a body that stalls.
func (t *transport) send(request *http.Request) (*http.Response, []byte, error) {
	tooSlow := errors.New("the Git host has not answered within a minute")
	ctx, cancel := context.WithTimeoutCause(request.Context(), replyTimeout, tooSlow)
	defer cancel()
	request = request.Clone(ctx)
	// GitLab's client sends this header even without a token.
	request.Header.Del("Private-Token")
	if t.token != "" {
		request.Header.Set("Authorization", t.endpoint.tokenPrefix+t.token)
	}
	response, err := t.base.RoundTrip(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, nil, hint.With(err, "Give the Git host's URL a ca_certificate in the provider's repositories.")
	}
	if err != nil {
		return nil, nil, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, limit.ForgeReply))
	_ = response.Body.Close()
	// GitHub's client would read an empty body as an empty list.
	needsBody := response.StatusCode < http.StatusMultipleChoices && request.Method == http.MethodGet
	if err == nil && needsBody && len(bytes.TrimSpace(body)) == 0 {
		err = errors.New("it is empty")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("reading the reply to %s: %w", request.URL.RequestURI(), err)
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, body, nil
}
