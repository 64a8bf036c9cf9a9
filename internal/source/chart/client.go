package chart

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
)

// client makes requests with one credential.
type client struct {
	credential credential
	limits     limits
	cache      *cache
	http       *http.Client
	// tokens are those that registries gave for the credential.
	tokens auth.Cache
}

func (s *Store) newClient(c credential) (*client, error) {
	httpClient, err := web.NewClient(c.trust.Trust, s.limits.silence)
	if err != nil {
		return nil, err
	}
	return &client{credential: c, limits: s.limits, cache: s.cache, http: httpClient, tokens: auth.NewCache()}, nil
}

// download is a file from a repository.
type download struct {
	content   []byte
	etag      string
	unchanged bool // the answer to If-None-Match, which has no content
}

func (c *client) get(ctx context.Context, at location, header http.Header, limit int64) (download, error) {
	target := *at.url
	target.User = nil // or Go would send it in place of no login
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return download{}, requestFailure(ctx, at, err)
	}
	request.Header = header
	request.Header.Set("User-Agent", web.UserAgent)
	if !c.credential.isAnonymous() {
		request.SetBasicAuth(c.credential.secret.Username, c.credential.secret.Password)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return download{}, requestFailure(ctx, at, err)
	}
	defer func() { _ = response.Body.Close() }()

	switch answered := response.Request.URL; {
	case response.StatusCode == http.StatusOK:
		content, err := readLimited(ctx, at, response.Body, limit)
		return download{content: content, etag: response.Header.Get("ETag")}, err
	case response.StatusCode == http.StatusNotModified && header.Get("If-None-Match") != "":
		return download{unchanged: true}, nil
	case isRefusal(response.StatusCode) && web.Origin(answered) != at.origin():
		text := fmt.Sprintf("it redirects to %s, which wants a login; credentials are not sent on to another server",
			source.Redact(answered.String()))
		return download{}, fail(at, refused, text,
			"Set `repo_url` to the repository's present address, and `username` and `password` "+where+".")
	default:
		return download{}, c.statusFailure(at, response.StatusCode)
	}
}

func readLimited(ctx context.Context, at location, body io.Reader, limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(body, limit+1))
	if err != nil {
		return nil, requestFailure(ctx, at, err)
	}
	if int64(len(content)) > limit {
		return nil, tooLarge(at, "is", limit)
	}
	return content, nil
}
