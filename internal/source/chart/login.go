package chart

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
)

// Login is one way to reach a repository. CACertificate, Insecure and PlainHTTP are its trust settings.
// A login that has none of them borrows those of the other logins for the same URL.
type Login struct {
	Username, Password, CACertificate string
	// Insecure turns off the check of the server's certificate.
	Insecure bool
	// PlainHTTP reaches a registry without TLS. A repository's URL says so in its scheme.
	PlainHTTP bool
}

type loginSource = func(ctx context.Context, repoURL string) ([]Login, error)

type trust struct {
	web.Trust
	plainHTTP bool
}

// credential is a Login, or one of the tokens that Docker's configuration can hold.
type credential struct {
	secret auth.Credential
	trust  trust
}

func (c credential) isAnonymous() bool { return c.secret == auth.EmptyCredential }

func (l Login) credential() credential {
	// A value read with file() tends to end in a newline.
	secret := auth.Credential{
		Username: strings.TrimRight(l.Username, "\r\n"),
		Password: strings.TrimRight(l.Password, "\r\n"),
	}
	if secret.Username == "" && secret.Password != "" {
		secret.Username = spec.TokenUsername
	}
	return credential{secret, trust{web.Trust{CACertificate: l.CACertificate, Insecure: l.Insecure}, l.PlainHTTP}}
}

// credentialSource may return some credentials along with an error about others.
type credentialSource func(context.Context, location) ([]credential, error)

func (s *Store) credentialSources() []credentialSource {
	sources := []credentialSource{credentialInURL}
	for _, logins := range s.logins {
		sources = append(sources, func(ctx context.Context, at location) (credentials []credential, err error) {
			found, err := logins(ctx, at.loginURL)
			for _, login := range found {
				credentials = append(credentials, login.credential())
			}
			return credentials, err
		})
	}
	return append(sources, helmRepositoryCredentials, helmRegistryCredentials, dockerCredentials, anonymous)
}

func credentialInURL(_ context.Context, at location) ([]credential, error) {
	if at.url.User == nil {
		return nil, nil
	}
	password, _ := at.url.User.Password()
	return []credential{Login{Username: at.url.User.Username(), Password: password}.credential()}, nil
}

func anonymous(context.Context, location) ([]credential, error) { return []credential{{}}, nil }

// withLogins runs read with one login after the other, until one gets an answer that no other
// would change. Logins without trust settings may borrow those that are lent.
func withLogins[T any](
	ctx context.Context, s *Store, at location, read func(*client) (T, error), lent ...trust,
) (result T, err error) {
	search := loginSearch{trusts: lent, tried: map[auth.Credential]bool{}, broken: map[trust]bool{}}
	for _, find := range s.credentialSources() {
		search.add(find(ctx, at))
		for next, ok := search.next(); ok; next, ok = search.next() {
			c, err := s.clients.Of(next).Get(ctx, func() (*client, error) { return s.newClient(next) })
			if err != nil {
				err = requestFailure(ctx, at, err)
			} else {
				result, err = read(c)
			}
			goesOn := search.note(next, err)
			if !goesOn {
				return result, search.explain(err)
			}
		}
	}
	return result, search.explain(search.failure)
}

// loginSearch pairs the credentials found so far with the trust settings found so far.
type loginSearch struct {
	credentials []credential
	trusts      []trust
	tried       map[auth.Credential]bool // those that reached the server
	broken      map[trust]bool

	failure, lookupFailure error
	failureRank            failureRank
}

func (l *loginSearch) add(found []credential, err error) {
	if l.lookupFailure == nil {
		l.lookupFailure = err
	}
	l.credentials = append(l.credentials, found...)
	for _, c := range found {
		l.trusts = append(l.trusts, c.trust)
	}
	l.trusts = slices.DeleteFunc(l.trusts, func(t trust) bool { return t == trust{} })
}

// next goes back to an earlier credential when a later one brings the trust that it lacked.
func (l *loginSearch) next() (credential, bool) {
	for _, c := range l.credentials {
		trusts := []trust{c.trust}
		if c.trust == (trust{}) {
			trusts = slices.Concat(l.trusts, trusts)
		}
		for _, t := range trusts {
			if !l.broken[t] && !l.tried[c.secret] {
				return credential{c.secret, t}, true
			}
		}
	}
	return credential{}, false
}

// failureRank picks the failure to report: that of a login before an anonymous one, and
// then the first that came furthest.
type failureRank int

const (
	anonymousUntrusted failureRank = iota + 1
	anonymousRefused
	loginUntrusted
	loginRefused
)

// note records how an attempt ended, and reports whether another is worth making.
func (l *loginSearch) note(c credential, err error) (goesOn bool) {
	var rank failureRank
	switch why := reasonOf(err); {
	case why == untrusted && c.isAnonymous():
		l.broken[c.trust] = true
		rank = anonymousUntrusted
	case why == untrusted:
		l.broken[c.trust] = true
		rank = loginUntrusted
	case why == refused && !c.isAnonymous():
		l.tried[c.secret] = true
		rank = loginRefused
	case why != final && c.isAnonymous():
		l.tried[c.secret] = true
		rank = anonymousRefused
	default:
		return false
	}
	if rank > l.failureRank {
		l.failure, l.failureRank = err, rank
	}
	return true
}

// explain adds a login that could not be looked up to a failure that it might have prevented.
func (l *loginSearch) explain(err error) error {
	if l.lookupFailure == nil || reasonOf(err) == final {
		return err
	}
	return fmt.Errorf("%w; a login for it could not be looked up: %w", err, l.lookupFailure)
}
