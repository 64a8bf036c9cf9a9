// Package forge asks GitHub, GitLab and Gitea for pull requests and branches.
// An answer is complete, or there is an error.
package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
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

// Endpoint is where a query goes.
type Endpoint struct {
	APIURL string
	// WebURL is that of the repository or organization. It has the API's scheme,
	// so that credentials for https are not taken for an API on plain http.
	WebURL   string
	TokenRef *spec.TokenRef

	api      *url.URL
	insecure bool
	// tokenPrefix comes before the token in the Authorization header.
	tokenPrefix string
	// number is the ID by which a GitLab project, or with isGroup a group, is named, if it is.
	number  string
	isGroup bool
}

var subjectSegment = regexp.MustCompile(`^[\w.+-]+$`)

// locate fills in the URLs. The subject is the path of a repository or organization.
func (e Endpoint) locate(api, apiPath, subject string) (Endpoint, error) {
	parsed, err := url.Parse(api)
	// The message leaves the URL out, since it may hold a password.
	if err != nil || !isPlainWebURL(parsed) {
		return e, hint.With(errors.New("api is not an http or https URL without credentials and query"),
			"Write it as https://forge.example.com, and give the token through tokenRef or the provider's repositories.")
	}
	for segment := range strings.SplitSeq(subject, "/") {
		if !subjectSegment.MatchString(segment) || segment == "." || segment == ".." {
			return e, hint.With(fmt.Errorf("%q is not the name of a repository or organization", subject),
				"Write it as it stands in the Git host's URLs.")
		}
	}
	host := parsed.Host
	if host == "api.github.com" || strings.HasSuffix(host, ".ghe.com") {
		host = strings.TrimPrefix(host, "api.")
	}
	root := strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), apiPath)
	e.api = parsed
	e.APIURL = api
	e.WebURL = parsed.Scheme + "://" + host + root + "/" + subject
	return e, nil
}

func isPlainWebURL(u *url.URL) bool {
	isHTTP := u.Scheme == "https" || u.Scheme == "http"
	mayHoldSecret := u.User != nil || u.RawQuery != ""
	return isHTTP && u.Host != "" && !mayHoldSecret
}

func gitHubEndpoint(api, subject string, ref *spec.TokenRef) (Endpoint, error) {
	endpoint := Endpoint{TokenRef: ref, tokenPrefix: "Bearer "}
	return endpoint.locate(cmp.Or(api, "https://api.github.com"), "/api/v3", subject)
}

// gitLabEndpoint sends a bearer token, which GitLab takes for access tokens and OAuth tokens alike.
func gitLabEndpoint(api, subject string, ref *spec.TokenRef, insecure bool) (Endpoint, error) {
	endpoint := Endpoint{TokenRef: ref, insecure: insecure, tokenPrefix: "Bearer "}
	endpoint.number = number.FindString(subject)
	return endpoint.locate(cmp.Or(api, "https://gitlab.com"), "/api/v4", subject)
}

func giteaEndpoint(api, subject string, ref *spec.TokenRef, insecure bool) (Endpoint, error) {
	endpoint := Endpoint{TokenRef: ref, insecure: insecure, tokenPrefix: "token "}
	return endpoint.locate(api, giteaAPIPath, subject)
}
