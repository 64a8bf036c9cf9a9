package download

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
)

var errNotHTTPS = errors.New("it is not an https URL")

// allowedPrefix is a prefix under which any address may be read.
type allowedPrefix struct {
	prefix *url.URL
	client func() (*http.Client, error)
}

// gate is the transport of all downloads. Each redirect passes it again.
type gate struct {
	// allowed is sorted from the longest prefix.
	allowed []allowedPrefix
	public  http.RoundTripper
}

func newGate(repositories []source.Credential) gate {
	g := gate{public: web.NewPublicTransport(web.DefaultSilence)}
	for _, entry := range repositories {
		prefix, err := ParsePrefix(entry.URL)
		// An entry with a login is there for its repositories, and does not say that all its server has may be shown.
		if err != nil || hasLogin(entry) {
			continue
		}
		trust := web.Trust{CACertificate: entry.CACertificate, Insecure: entry.Insecure}
		client := sync.OnceValues(func() (*http.Client, error) { return web.NewClient(trust, web.DefaultSilence) })
		g.allowed = append(g.allowed, allowedPrefix{prefix, client})
	}
	slices.SortStableFunc(g.allowed, func(a, b allowedPrefix) int { return len(b.prefix.Path) - len(a.prefix.Path) })
	return g
}

func hasLogin(entry source.Credential) bool {
	return entry.Username+entry.Password+entry.SSHPrivateKey != "" || entry.GitHubApp != nil
}

// ParsePrefix reads a prefix that is to be allowed.
func ParsePrefix(text string) (*url.URL, error) {
	prefix, err := url.Parse(text)
	if err != nil || !isWeb(prefix) || prefix.User != nil {
		return nil, errors.New("it is not an http or https URL without a login")
	}
	return prefix, nil
}

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" }

// covers reports whether target is on the server of prefix, and has its path up to a slash.
func covers(prefix, target *url.URL) bool {
	if web.Origin(prefix) != web.Origin(target) {
		return false
	}
	start := strings.TrimSuffix(prefix.Path, "/")
	// Servers differ in what they take for a step up, so no path that might have one stays below a prefix.
	mayClimb := strings.Contains(target.Path, "/..") || strings.ContainsAny(target.Path, `%\`)
	return start == "" || !mayClimb && strings.HasPrefix(target.Path+"/", start+"/")
}

func (g gate) RoundTrip(request *http.Request) (*http.Response, error) {
	// Go makes this header of a login in the URL of a redirect.
	request = request.Clone(request.Context())
	request.Header.Del("Authorization")
	for _, allowed := range g.allowed {
		if !covers(allowed.prefix, request.URL) {
			continue
		}
		client, err := allowed.client()
		if err != nil {
			return nil, err
		}
		return client.Transport.RoundTrip(request)
	}
	if request.URL.Scheme != "https" {
		return nil, errNotHTTPS
	}
	return g.public.RoundTrip(request)
}
