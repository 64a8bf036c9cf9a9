package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/google/go-github/v93/github"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	maxAPIReply      = 8 << 20
	installationHint = "Install the App for this repository, " +
		"or correct the installation in `github_app` of the provider's `repositories`."
)

var (
	errNotInstalled = hint.With(errors.New("the App is not installed there"), installationHint)
	errNotGitHub    = errors.New("the answer is not that of GitHub's API")
)

// gitHubAPI calls GitHub as the App itself.
type gitHubAPI struct {
	app   GitHubApp
	trust trust
}

// findInstallation returns the ID of the App's installation for a repository, for an
// account if repo is empty, or the App's only installation if owner is empty too.
func (a gitHubAPI) findInstallation(ctx context.Context, owner, repo string) (string, error) {
	// The library puts names into the path as they are.
	owner, repo = url.PathEscape(owner), url.PathEscape(repo)
	var found *github.Installation
	var all []*github.Installation
	err := a.call(ctx, func(apps *github.AppsService) (response *github.Response, err error) {
		switch {
		case repo != "":
			found, response, err = apps.GetRepositoryInstallation(ctx, owner, repo)
		case owner != "":
			found, response, err = apps.GetOrganizationInstallation(ctx, owner)
			if response != nil && response.StatusCode == http.StatusNotFound {
				found, response, err = apps.GetUserInstallation(ctx, owner)
			}
		default:
			all, response, err = apps.ListInstallations(ctx, nil)
		}
		return response, err
	})
	if err != nil {
		return "", err
	}
	if repo == "" && owner == "" {
		if len(all) != 1 {
			return "", hint.With(fmt.Errorf("the URL names no owner, and the App has %d installations", len(all)),
				installationHint)
		}
		found = all[0]
	}
	if found.GetID() == 0 {
		return "", errNotGitHub
	}
	return strconv.FormatInt(found.GetID(), 10), nil
}

// createToken makes a token of the installation that a.app names.
func (a gitHubAPI) createToken(ctx context.Context) (installationToken, error) {
	id, err := strconv.ParseInt(a.app.InstallationID, 10, 64)
	if err != nil {
		return installationToken{}, errNotInstalled
	}
	var created *github.InstallationToken
	err = a.call(ctx, func(apps *github.AppsService) (response *github.Response, err error) {
		created, response, err = apps.CreateInstallationToken(ctx, id, &github.InstallationTokenOptions{})
		return response, err
	})
	if err != nil {
		return installationToken{}, err
	}
	if created.GetToken() == "" {
		return installationToken{}, errNotGitHub
	}
	return installationToken{text: created.GetToken(), expiresAt: created.GetExpiresAt().Time}, nil
}

// call runs requests with a client that is logged in as the App, and words their failure.
func (a gitHubAPI) call(ctx context.Context, requests func(*github.AppsService) (*github.Response, error)) error {
	jwt, err := a.app.signJWT(time.Now())
	if err != nil {
		return err
	}
	trust := web.Trust{CACertificate: a.trust.caCertificate, Insecure: a.trust.insecure}
	httpClient, err := web.NewClient(trust, web.DefaultSilence)
	if err != nil {
		return connectionFailure(ctx, err)
	}
	defer httpClient.CloseIdleConnections()
	client, err := github.NewClient(
		github.WithHTTPClient(httpClient),
		github.WithTransport(boundedReplies{httpClient.Transport}),
		github.WithURLs(&a.app.APIURL, nil),
		github.WithAuthToken(jwt),
		github.WithUserAgent(web.UserAgent),
		github.WithDisableRateLimitCheck(),
	)
	if err != nil {
		return errMalformed
	}
	response, err := requests(client.Apps)
	switch {
	case err == nil:
		return nil
	case response == nil || isRequestError(err):
		return connectionFailure(ctx, err)
	default:
		return statusFailure(response.StatusCode)
	}
}

func isRequestError(err error) bool {
	_, found := errors.AsType[*url.Error](err)
	return found
}

// boundedReplies limits the size of a reply, which the library reads whole.
type boundedReplies struct{ base http.RoundTripper }

func (b boundedReplies) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := b.base.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAPIReply)
	}
	return response, err
}

// statusFailure does not use the library's message, which quotes the server and the whole URL.
func statusFailure(status int) error {
	switch status {
	case http.StatusOK, http.StatusCreated:
		return errNotGitHub
	case http.StatusUnauthorized:
		return hint.With(errors.New("authentication refused"),
			"Check that the private key in `github_app` is one of this App's, and that this machine's clock is right.")
	case http.StatusForbidden:
		return hint.With(errors.New("access denied"),
			"Check that the installation of the `github_app` is not suspended, and allows this machine's address.")
	case http.StatusNotFound:
		return errNotInstalled
	default:
		return fmt.Errorf("the server answered %d %s", status, http.StatusText(status))
	}
}

func connectionFailure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	kind, text := web.Cause(err)
	if kind == web.Untrusted || kind == web.UnusableCA {
		return hint.With(errors.New(text),
			"Set `ca_certificate` in the provider's `repositories` to the authority that signed the server's "+
				"certificate, in PEM form.")
	}
	return errors.New(text)
}
