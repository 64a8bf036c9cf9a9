// Package forge asks GitHub, GitLab and Gitea for pull requests and branches.
// An answer is complete, or there is an error.
package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Access is what it takes to reach a forge. The zero value is anonymous.
type Access struct {
	Token, CACertificate string
	Insecure             bool
	// Verify overrules the generator's own insecure setting. Whoever writes a generator
	// must not be able to expose a token that the provider's configuration gives.
	Verify bool
	// Candidates are the tokens for other paths of the server. They count only without Token.
	Candidates []Candidate
}

// HasToken reports whether there is a token that may serve.
func (a Access) HasToken() bool { return a.Token != "" || len(a.Candidates) > 0 }

// Query is a question to a forge. Making one contacts nobody.
type Query[Answer any] struct {
	Endpoint
	// Key is equal for queries that have the same answer, and holds no secret.
	Key string

	ask func(context.Context, *http.Client) (Answer, error)
}

// Ask puts the question. The answer is sorted, and survives JSON.
func (q Query[Answer]) Ask(ctx context.Context, access Access) (answer Answer, err error) {
	if q.number != "" && access.Token == "" {
		access = q.accessByNumber(ctx, access)
	}
	transport, err := newTransport(q.Endpoint, access)
	if err != nil {
		return answer, err
	}
	defer transport.base.CloseIdleConnections()
	// Neither the client libraries nor this package check each pointer in a reply.
	defer func() {
		if cause := recover(); cause != nil {
			err = hint.With(fmt.Errorf("asking for %s: the reply lacks a field that the API documents: %v",
				q.WebURL, cause), addressAdvice)
		}
	}()
	if answer, err = q.ask(ctx, &http.Client{Transport: transport}); err != nil {
		return answer, hint.With(fmt.Errorf("asking for %s: %w", q.WebURL, withoutRequestLine(err)), addressAdvice)
	}
	return answer, nil
}

const addressAdvice = "Check that api is the address of the Git host, and that this machine can reach it."

// withoutRequestLine drops the `Get "<URL>":` that net/http puts first.
func withoutRequestLine(err error) error {
	if wrapper, found := errors.AsType[*url.Error](err); found {
		return wrapper.Err
	}
	return err
}
