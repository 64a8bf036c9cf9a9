package chart

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
)

// maxTagPages ends a listing that a server would continue for ever.
const maxTagPages = 1000

// registryClient gives the credential to this registry alone, and to the token service that it names.
func (c *client) registryClient(at location) *auth.Client {
	return &auth.Client{
		Client:     c.http,
		Header:     http.Header{"User-Agent": {web.UserAgent}},
		Credential: auth.StaticCredential(at.reference().Registry, c.credential.secret),
		Cache:      c.tokens,
	}
}

func (c *client) repository(at location) *remote.Repository {
	return &remote.Repository{
		Client:          c.registryClient(at),
		Reference:       at.reference(),
		PlainHTTP:       c.credential.trust.plainHTTP,
		TagListMaxPages: maxTagPages,
	}
}

// ping asks for the root of the API, since a registry's URL is often a prefix and no repository.
func (c *client) ping(ctx context.Context, at location) error {
	scheme := "https"
	if c.credential.trust.plainHTTP {
		scheme = "http"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, scheme+"://"+at.reference().Host()+"/v2/", nil)
	if err != nil {
		return requestFailure(ctx, at, err)
	}
	var sender remote.Client = c.registryClient(at)
	if c.credential.isAnonymous() {
		sender = c.http
	}
	response, err := sender.Do(request)
	if err != nil {
		return c.registryFailure(ctx, at, err)
	}
	defer func() { _ = response.Body.Close() }()

	challenge := strings.ToLower(response.Header.Get("WWW-Authenticate"))
	wantsToken := response.StatusCode == http.StatusUnauthorized && strings.HasPrefix(challenge, "bearer")
	if c.credential.isAnonymous() && wantsToken {
		return nil // public registries hand out anonymous tokens only for a repository that is named
	}
	if response.StatusCode != http.StatusOK {
		return c.statusFailure(at, response.StatusCode)
	}
	content, err := readLimited(ctx, at, response.Body, c.limits.manifest)
	if isHTML(content) {
		return htmlPage(at, "a registry's answer")
	}
	return err
}

// versions returns the tags, spelt as versions.
func (c *client) versions(ctx context.Context, at location) (versions []string, err error) {
	err = c.repository(at).Tags(ctx, "", func(tags []string) error {
		for _, tag := range tags {
			versions = append(versions, versionOf(tag))
		}
		return nil
	})
	return versions, c.registryFailure(ctx, at, err)
}

// manifest returns the manifest of a version, a tag or a digest. Docker Hub counts a GET of a manifest as a pull,
// and a HEAD as none, so a manifest is fetched only if the cache lacks it.
func (c *client) manifest(ctx context.Context, at location, reference string) (manifest, error) {
	digest, err := c.manifestDigest(ctx, at, tagOf(reference))
	if err != nil {
		return manifest{}, err
	}
	return c.cache.manifest(ctx, at, digest, func(digest string) ([]byte, error) {
		return c.downloadManifest(ctx, at, digest)
	})
}

func (c *client) manifestDigest(ctx context.Context, at location, reference string) (string, error) {
	if validDigest.MatchString(reference) {
		return reference, nil
	}
	descriptor, err := c.repository(at).Resolve(ctx, reference)
	if err == nil && validDigest.MatchString(descriptor.Digest.String()) {
		return descriptor.Digest.String(), nil
	}
	_, isUnanswered := errors.AsType[*url.Error](err)
	if failure := c.registryFailure(ctx, at, err); isUnanswered || reasonOf(failure) != final {
		return "", failure
	}
	// Some registries do not take a HEAD, or name no digest in their answer.
	content, err := c.downloadManifest(ctx, at, reference)
	if err != nil {
		return "", err
	}
	return digestOf(content), c.cache.put(content)
}

// downloadManifest fetches and verifies the manifest of a tag or a digest.
func (c *client) downloadManifest(ctx context.Context, at location, reference string) ([]byte, error) {
	descriptor, body, err := c.repository(at).FetchReference(ctx, reference)
	content, err := c.readAnswer(ctx, at, body, err, c.limits.manifest)
	if err != nil {
		return nil, err
	}
	if isHTML(content) {
		return nil, htmlPage(at, "a manifest")
	}
	if promised := descriptor.Digest.String(); validDigest.MatchString(promised) && promised != digestOf(content) {
		return nil, digestMismatch(at, digestOf(content), promised)
	}
	return content, nil
}

// layer fetches and verifies an archive.
func (c *client) layer(ctx context.Context, at location, digest string, isChart bool) ([]byte, error) {
	_, body, err := c.repository(at).Blobs().FetchReference(ctx, digest)
	content, err := c.readAnswer(ctx, at, body, err, c.limits.archive)
	if err == nil {
		_, err = c.limits.unpack(at, content, digest, isChart)
	}
	return content, err
}

func (c *client) readAnswer(
	ctx context.Context, at location, body io.ReadCloser, err error, limit int64,
) ([]byte, error) {
	if err != nil {
		return nil, c.registryFailure(ctx, at, err)
	}
	defer func() { _ = body.Close() }()
	return readLimited(ctx, at, body, limit)
}

func (c *client) registryFailure(ctx context.Context, at location, err error) error {
	var response *errcode.ErrorResponse
	// The registry client has no types for the failures that are told by their text here.
	switch {
	case err == nil:
		return nil
	case errors.As(err, &response):
		return c.statusFailure(at, response.StatusCode)
	case errors.Is(err, errdef.ErrNotFound), errors.Is(err, errdef.ErrInvalidReference):
		return c.statusFailure(at, http.StatusNotFound)
	case errors.Is(err, auth.ErrBasicCredentialNotFound), strings.Contains(err.Error(), "missing username or password"):
		return c.statusFailure(at, http.StatusUnauthorized)
	case strings.Contains(err.Error(), "invalid character '<'"):
		return htmlPage(at, "a registry's answer")
	case strings.Contains(err.Error(), "digest mismatch"):
		return fail(at, final, "the digest does not match: the registry sent other content than was asked for", damagedHint)
	default:
		return requestFailure(ctx, at, err)
	}
}
