package chart

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	where         = "for this URL in the provider's `repositories` or on its `gitops_helm_source`"
	passwordHint  = "Set `username` and `password` " + where + ", or check that they are valid and may read it."
	plainHTTPHint = "If the registry is meant to have no TLS, set `plain_http` " + where + "."
	addressHint   = "Check `repo_url`. If the repository is private, set `username` and `password` " + where + "."
	networkHint   = "Check the host and port in `repo_url`, and that this machine can reach them."
	damagedHint   = "Try again. If it fails again, have it republished, or set `target_revision` to another version."
	replanHint    = "Plan again, and review what has changed."
)

// ErrAbsent is matched by the error for a chart or a version that its repository's own listing does not have.
var ErrAbsent = errors.New("no such chart")

type absence struct{ error }

func (absence) Is(target error) bool { return target == ErrAbsent }

// reason says whether another attempt, with another login or other trust settings, might do better.
type reason int

const (
	// final is a failure that no other attempt would change.
	final reason = iota
	// untrusted may yield to other trust settings.
	untrusted
	// notFound may yield to a login if the attempt had none, since hosts hide what is private.
	notFound
	// refused may yield to another login.
	refused
)

// failure is something that cannot be read. It does not wrap the client's error, which quotes whole URLs.
type failure struct {
	reason  reason
	message string
}

func (f *failure) Error() string { return f.message }

func fail(at location, why reason, text, nextStep string) error {
	err := &failure{why, fmt.Sprintf("cannot read %s: %s", at, text)}
	return hint.With(gap.Unavailable(err), "%s", nextStep)
}

func reasonOf(err error) reason {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.reason
	}
	return final
}

// requestFailure words a request that got no whole answer.
func requestFailure(ctx context.Context, at location, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("stopped reading %s: %w", at, ctx.Err())
	}
	switch kind, text := web.Cause(err); {
	case kind == web.Untrusted:
		return fail(at, untrusted, text, "Set `ca_certificate` "+where+" to the authority that signed the server's "+
			"certificate, or `insecure` to go without the check.")
	case kind == web.WrongHost:
		return fail(at, untrusted, text, "Use the host name that the certificate was issued for in `repo_url`.")
	case kind == web.UnusableCA:
		return fail(at, untrusted, text, "Set `ca_certificate` to the certificate's text, not its path: use file().")
	case kind == web.NotTLS && at.isOCI():
		return fail(at, untrusted, text, plainHTTPHint)
	case kind == web.NotTLS:
		return fail(at, final, text, "If the repository is meant to have no TLS, write `repo_url` with http://.")
	case kind == web.Truncated:
		return fail(at, final, text, damagedHint)
	case kind == web.Unreachable && at.isOCI() && at.url.Port() == "":
		return fail(at, untrusted, text, networkHint+" "+plainHTTPHint) // plain HTTP is on another port
	default:
		return fail(at, final, text, networkHint)
	}
}

// statusFailure never quotes the server, which may repeat what it was sent.
func (c *client) statusFailure(at location, status int) error {
	answer := fmt.Sprintf("%d %s", status, http.StatusText(status))
	switch {
	case isRefusal(status) && c.credential.isAnonymous():
		return fail(at, refused, "authentication refused: it needs a login, and there is none ("+answer+")", passwordHint)
	case isRefusal(status):
		return fail(at, refused,
			"authentication refused: the credentials are wrong, expired or may not read it ("+answer+")", passwordHint)
	case status == http.StatusNotFound:
		return fail(at, notFound, "it does not exist, or this login may not see it ("+answer+")", addressHint)
	case status == http.StatusBadRequest && at.isOCI() && c.credential.trust.plainHTTP:
		return fail(at, untrusted, "the server does not take plain HTTP ("+answer+")", "Remove `plain_http` "+where+".")
	case status == http.StatusTooManyRequests:
		return fail(at, final, "the server limits the rate of requests ("+answer+")",
			"Try again later. A login often has a higher limit: set `username` and `password` "+where+".")
	default:
		return fail(at, final, "the server answered "+answer, "Try again later, and check `repo_url`.")
	}
}

func isRefusal(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

func htmlPage(at location, expected string) error {
	return fail(at, notFound, "the server sent an HTML page in place of "+expected,
		"Set `repo_url` to the address that Helm is given, not that of a web page. "+
			"If the page is a sign-in, set `username` and `password` "+where+".")
}

func tooLarge(at location, verb string, limit int64) error {
	return fail(at, final, fmt.Sprintf("it %s more than the limit of %d MiB", verb, limit>>20),
		"Check that `repo_url` and `chart` name what you mean, or publish something smaller.")
}

func digestMismatch(at location, got, want string) error {
	return fail(at, final, fmt.Sprintf("the digest does not match: the content has %s, and the repository promises %s",
		got, want), damagedHint)
}

func republished(subject string, pin Pin, now string) error {
	return hint.With(fmt.Errorf("version %s of %s was republished with other content: "+
		"the plan has %s, and it is now %s", pin.Version, subject, pin.Digest, now), replanHint)
}

func withdrawn(subject string, pin Pin) error {
	return hint.With(fmt.Errorf("%s no longer has version %s (%s)", subject, pin.Version, pin.Digest), replanHint)
}
