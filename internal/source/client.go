package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const maxRedirects = 5

// client runs the git commands that reach a remote.
type client struct {
	credentials []Credential
	limits      limits
	apps        gitHubApps
	askPass     askPass
	retrier     web.Retrier

	findSSH sync.Once
	userSSH string
}

// conversation is what to do with a remote once it is settled how to reach it.
type conversation func(session) ([]byte, error)

// talk has a conversation with remote. It tries one login after the other, until a login is not refused.
func (c *client) talk(ctx context.Context, remote address, converse conversation) ([]byte, error) {
	output, err := c.tryLogins(ctx, remote, converse, maxRedirects)
	if err != nil {
		return nil, explain(remote, err)
	}
	return output, nil
}

func (c *client) tryLogins(
	ctx context.Context, remote address, converse conversation, redirectsLeft int,
) ([]byte, error) {
	matches := matching(c.credentials, remote)
	trust := trustFor(remote, matches)
	var firstRefusal error
	for _, login := range loginsFor(remote, matches) {
		if login.app != nil {
			token, err := c.apps.token(ctx, *login.app, remote, trust)
			if err != nil {
				firstRefusal = cmp.Or(firstRefusal, err)
				continue
			}
			login = passwordLogin(spec.TokenUsername, token)
		}
		output, err := c.try(ctx, remote, login, trust, converse, redirectsLeft)
		if !causeOf(err).isRefusal() {
			return output, err
		}
		firstRefusal = cmp.Or(firstRefusal, err)
	}
	if causeOf(firstRefusal) == causePasswordRefused && c.askPass.isWithheldFrom(remote) {
		return nil, hint.With(firstRefusal, askPassHint)
	}
	return nil, firstRefusal
}

func (c *client) try(
	ctx context.Context, remote address, l login, t trust, converse conversation, redirectsLeft int,
) ([]byte, error) {
	s, err := c.newSession(ctx, remote, l, t)
	if err != nil {
		return nil, err
	}
	defer s.close()

	output, err := c.withRetries(ctx, remote, s, converse)
	if causeOf(err) != causeRedirect {
		return output, err
	}
	target, ok := s.redirectTarget(ctx)
	switch {
	case !ok:
		return nil, err
	case redirectsLeft == 0:
		return nil, hint.With(errors.New("too many redirects"), "Set `repo_url` to the repository's present address.")
	case target.server() == remote.server():
		return c.try(ctx, target, l, t, converse, redirectsLeft-1)
	}
	if output, err = c.tryLogins(ctx, target, converse, redirectsLeft-1); err != nil {
		return nil, &redirectedError{target, err}
	}
	return output, nil
}

// redirectedError is a failure on another server than the one that the user named.
type redirectedError struct {
	target address
	err    error
}

func (e *redirectedError) Error() string { return fmt.Sprintf("redirected to %s: %v", e.target, e.err) }

func (e *redirectedError) Unwrap() error { return e.err }
