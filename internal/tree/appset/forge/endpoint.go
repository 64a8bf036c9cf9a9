package forge

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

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
