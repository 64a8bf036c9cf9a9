package source

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/internal/memo"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// renewalMargin leaves a token enough life for the fetch that it is handed to.
const renewalMargin = 5 * time.Minute

// GitHubApp logs in to GitHub as an installation of an App.
type GitHubApp struct {
	// ID is the App's number or its client ID.
	ID string
	// InstallationID is looked up for the repository's owner if it is empty.
	InstallationID string
	// PrivateKey is in PEM, as GitHub hands it out.
	PrivateKey string
	// APIURL defaults to the API of the repository's host.
	APIURL string
}

// gitHubApps makes installation tokens, and keeps them in memory only.
type gitHubApps struct {
	installations memo.Table[appOwner, memo.Value[string]]
	tokens        memo.Table[GitHubApp, memo.Value[installationToken]]
}

type appOwner struct {
	app   GitHubApp
	owner string
}

type installationToken struct {
	text      string
	expiresAt time.Time
}

func (t installationToken) lasts() bool { return time.Until(t.expiresAt) > renewalMargin }

func (g *gitHubApps) token(ctx context.Context, app GitHubApp, remote address, t trust) (string, error) {
	app.ID = strings.TrimSpace(app.ID)
	app.InstallationID = strings.TrimSpace(app.InstallationID)
	app.APIURL = strings.TrimRight(cmp.Or(app.APIURL, defaultAPIURL(remote)), "/")
	token, err := g.installationToken(ctx, gitHubAPI{app, t}, remote)
	if err != nil {
		return "", hint.With(fmt.Errorf("GitHub App %s gets no token from %s: %w", app.ID, Redact(app.APIURL), err),
			"Check `github_app` in the provider's `repositories`, and that this machine can reach GitHub's API.")
	}
	return token.text, nil
}

func (g *gitHubApps) installationToken(ctx context.Context, api gitHubAPI, remote address) (installationToken, error) {
	if api.app.InstallationID == "" {
		owner, repo := ownerAndRepository(remote)
		// An App is installed once per account, whichever repositories it may read there.
		installation := g.installations.Of(appOwner{api.app, strings.ToLower(owner)})
		id, err := installation.Get(ctx, func() (string, error) { return api.findInstallation(ctx, owner, repo) })
		if err != nil {
			return installationToken{}, err
		}
		api.app.InstallationID = id
	}
	return g.tokens.Of(api.app).GetIf(ctx, installationToken.lasts, func() (installationToken, error) {
		return api.createToken(ctx)
	})
}

// defaultAPIURL knows GitHub's own hosts; any other is GitHub Enterprise Server.
func defaultAPIURL(remote address) string {
	if isHostedByGitHub(remote.host) {
		return "https://api." + strings.TrimPrefix(strings.TrimPrefix(remote.host, "www."), "api.")
	}
	return remote.server() + "/api/v3"
}

func isHostedByGitHub(host string) bool {
	return strings.HasSuffix("."+host, ".github.com") || strings.HasSuffix(host, ".ghe.com")
}

// ownerAndRepository reads the URL of a repository or an account, on the web or in the API.
func ownerAndRepository(remote address) (owner, repo string) {
	rest, inAPI := strings.CutPrefix(repositoryPath(remote.path)+"/", "/api/v3/")
	rest = strings.TrimPrefix(rest, "/")
	if inAPI || (isHostedByGitHub(remote.host) && strings.HasPrefix(remote.host, "api.")) {
		var collection string
		collection, rest, _ = strings.Cut(rest, "/")
		if collection != "repos" {
			// Under /orgs and /users, what follows the account is no repository.
			rest, _, _ = strings.Cut(rest, "/")
		}
	}
	owner, rest, _ = strings.Cut(rest, "/")
	repo, _, _ = strings.Cut(rest, "/")
	return owner, repo
}
