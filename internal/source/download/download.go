// Package download fetches the single files that sources name by URL.
//
// The URL comes from a pull request, and the answer is printed in its plan. So no request has a login, and it goes
// only over https to a public address, unless the user has allowed its prefix.
package download

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/internal/memo"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// Cache keeps content under its SHA-256 digest.
type Cache interface {
	Keep(content []byte) (digest string, err error)
	Kept(ctx context.Context, digest string, download func() ([]byte, error)) ([]byte, error)
}

// Store downloads each URL at most once, so make one per run. It is safe for concurrent use.
type Store struct {
	cache   Cache
	client  *http.Client
	digests memo.Table[string, memo.Value[string]]
}

// NewStore returns a Store. Each of the repositories that has no login allows the URLs below its own.
func NewStore(cache Cache, repositories []source.Credential) *Store {
	return &Store{cache: cache, client: web.ClientOver(newGate(repositories))}
}

// Resolve returns the digest of what a URL has now.
func (s *Store) Resolve(ctx context.Context, address string) (digest string, err error) {
	return s.digests.Of(address).Get(ctx, func() (string, error) {
		content, err := s.get(ctx, address)
		if err != nil {
			return "", err
		}
		return s.cache.Keep(content)
	})
}

// Read returns the content that Resolve has seen, in this run or in an earlier one.
func (s *Store) Read(ctx context.Context, address, digest string) ([]byte, error) {
	return s.cache.Kept(ctx, digest, func() ([]byte, error) {
		content, err := s.get(ctx, address)
		if err == nil && fmt.Sprintf("sha256:%x", sha256.Sum256(content)) != digest {
			return nil, hint.With(fmt.Errorf("%s has changed since the plan", shown(address)), "Plan again.")
		}
		return content, err
	})
}

func (s *Store) get(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !isWeb(request.URL) {
		return nil, hint.With(fmt.Errorf("%s is not an http or https URL", shown(address)),
			"Correct it, or commit a copy of the file.")
	}
	if request.URL.User != nil {
		return nil, hint.With(fmt.Errorf("%s has a login, and files are fetched with none", shown(address)),
			"Read the file from its git repository, or commit a copy of it.")
	}
	request.Header.Set("User-Agent", web.UserAgent)
	response, err := s.client.Do(request)
	if err != nil {
		return nil, explain(address, err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, refusal(address, response.StatusCode)
	}
	content, err := io.ReadAll(io.LimitReader(response.Body, limit.FileSize+1))
	if err != nil {
		return nil, explain(address, err)
	}
	if err := limit.CheckFile(int64(len(content))); err != nil {
		return nil, fmt.Errorf("%s: %w", shown(address), err)
	}
	return content, nil
}

// shown drops the login and the query, either of which may be a secret.
func shown(address string) string {
	address, _, _ = strings.Cut(web.WithoutLogins(address), "?")
	return address
}

// refusal has nothing of the answer but its status.
func refusal(address string, status int) error {
	err := fmt.Errorf("cannot fetch %s: the server answers %d %s", shown(address), status, http.StatusText(status))
	err = hint.With(err, "Check the URL. It is fetched with no login, so read a private file from its git repository.")
	if status == http.StatusNotFound || status == http.StatusGone {
		return err
	}
	return gap.Unavailable(err)
}

func explain(address string, err error) error {
	where := shown(address)
	if last, isRequest := errors.AsType[*url.Error](err); isRequest && shown(last.URL) != where {
		where += ", which redirects to " + shown(last.URL)
	}
	for _, rule := range []error{errNotHTTPS, web.ErrNotPublic} {
		if errors.Is(err, rule) {
			return gap.Unavailable(hint.With(fmt.Errorf("%s is not fetched: %w", where, rule),
				"If all that is below a prefix of it may be shown, give that prefix as --allow-url, "+
					"or in Terraform as an entry of repositories that has no login."))
		}
	}
	_, cause := web.Cause(err)
	return gap.Unavailable(hint.With(fmt.Errorf("cannot fetch %s: %s", where, cause),
		"Check that this machine can reach it. In Terraform, an entry of repositories can give it a ca_certificate."))
}
