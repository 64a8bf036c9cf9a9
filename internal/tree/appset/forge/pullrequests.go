package forge

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// PullRequest is a pull request, or GitLab's merge request.
type PullRequest struct {
	Number       int64    `json:"number"`
	Title        string   `json:"title"`
	Author       string   `json:"author"`
	Branch       string   `json:"branch"`
	TargetBranch string   `json:"targetBranch"`
	HeadSHA      string   `json:"headSHA"`
	Labels       []string `json:"labels,omitempty"`
}

// PullRequestAnswer holds the pull requests that pass a generator's labels and filters, by number.
type PullRequestAnswer struct {
	PullRequests []PullRequest `json:"pullRequests,omitempty"`
	// RepositoryMissing is set where the generator asks to continue without its repository.
	RepositoryMissing bool `json:"repositoryMissing,omitempty"`
}

// PullRequestQuery returns the question that a validated generator asks.
func PullRequestQuery(generator spec.PullRequestGenerator) (query Query[PullRequestAnswer], err error) {
	var list func(context.Context, *http.Client) ([]PullRequest, error)
	switch {
	case generator.GitHub != nil:
		settings := *generator.GitHub
		query.Endpoint, err = gitHubEndpoint(settings.API, settings.Owner+"/"+settings.Repo, settings.TokenRef)
		list = gitHubPulls{query.APIURL, settings}.list
	case generator.GitLab != nil:
		settings := *generator.GitLab
		query.Endpoint, err = gitLabEndpoint(settings.API, settings.Project, settings.TokenRef, settings.Insecure)
		list = gitLabPulls{query.APIURL, settings}.list
	default:
		settings := *generator.Gitea
		repository := settings.Owner + "/" + settings.Repo
		query.Endpoint, err = giteaEndpoint(settings.API, repository, settings.TokenRef, settings.Insecure)
		list = giteaPulls{query.APIURL, settings}.list
	}
	if err != nil {
		return query, err
	}
	filters, err := compilePullFilters(generator.Filters)
	if err != nil {
		return query, err
	}

	// These do not change the answer, and so are no part of the key.
	generator.Values, generator.Template, generator.RequeueAfterSeconds = nil, nil, 0
	query.Key = "pullRequest " + object.Canonical(generator)
	query.ask = func(ctx context.Context, client *http.Client) (PullRequestAnswer, error) {
		pulls, err := list(ctx, client)
		if generator.ContinueOnRepoNotFoundError && isNotFound(err) {
			return PullRequestAnswer{RepositoryMissing: true}, nil
		}
		if err != nil {
			return PullRequestAnswer{}, err
		}
		pulls = slices.DeleteFunc(pulls, func(pull PullRequest) bool { return !filters.pass(pull) })
		slices.SortStableFunc(pulls, func(a, b PullRequest) int { return cmp.Compare(a.Number, b.Number) })
		// A pull request that is opened during the listing pushes another onto the next page, where it is read again.
		pulls = slices.CompactFunc(pulls, func(a, b PullRequest) bool { return a.Number == b.Number })
		return PullRequestAnswer{PullRequests: pulls}, nil
	}
	return query, nil
}

func withLabels(pulls []PullRequest, labels []string) []PullRequest {
	return slices.DeleteFunc(pulls, func(pull PullRequest) bool {
		return slices.ContainsFunc(labels, func(label string) bool { return !slices.Contains(pull.Labels, label) })
	})
}
