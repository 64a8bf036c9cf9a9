package forge

import (
	"context"
	"net/http"

	"github.com/google/go-github/v93/github"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func newGitHub(api string, client *http.Client) (*github.Client, error) {
	return github.NewClient(
		github.WithHTTPClient(client),
		github.WithEnterpriseURLs(api, api),
		github.WithDisableRateLimitCheck(),
	)
}

func gitHubPages[Item any](read func(github.ListOptions) ([]Item, *github.Response, error)) ([]Item, error) {
	return allPages(func(page int) ([]Item, http.Header, error) {
		items, response, err := read(github.ListOptions{Page: page, PerPage: pageSize})
		if err != nil {
			return nil, nil, err
		}
		return items, response.Header, nil
	})
}

type gitHubPulls struct {
	api      string
	settings spec.GitHubPullRequests
}

func (g gitHubPulls) list(ctx context.Context, httpClient *http.Client) ([]PullRequest, error) {
	client, err := newGitHub(g.api, httpClient)
	if err != nil {
		return nil, err
	}
	pulls, err := gitHubPages(func(page github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		options := &github.PullRequestListOptions{State: "open", ListOptions: page}
		return client.PullRequests.List(ctx, g.settings.Owner, g.settings.Repo, options)
	})
	return withLabels(convert(pulls, func(pull *github.PullRequest) PullRequest {
		return PullRequest{
			Number: int64(*pull.Number), Title: pull.GetTitle(), Author: pull.GetUser().GetLogin(),
			Branch: *pull.Head.Ref, TargetBranch: *pull.Base.Ref, HeadSHA: *pull.Head.SHA,
			Labels: convert(pull.Labels, (*github.Label).GetName),
		}
	}), g.settings.Labels), err
}

type gitHubOrganization struct {
	api, name string
	ctx       context.Context
	client    *github.Client
}

func (g gitHubOrganization) open(ctx context.Context, httpClient *http.Client) (_ organization, err error) {
	g.ctx = ctx
	g.client, err = newGitHub(g.api, httpClient)
	return g, err
}

func (g gitHubOrganization) repositories() ([]repository, error) {
	repos, err := gitHubPages(func(page github.ListOptions) ([]*github.Repository, *github.Response, error) {
		return g.client.Repositories.ListByOrg(g.ctx, g.name, &github.RepositoryListByOrgOptions{ListOptions: page})
	})
	return convert(repos, func(repo *github.Repository) repository {
		return repository{
			id: repo.GetID(), organization: *repo.Owner.Login, name: *repo.Name,
			sshURL: repo.GetSSHURL(), httpsURL: repo.GetCloneURL(),
			defaultBranch: repo.GetDefaultBranch(), labels: repo.Topics, isArchived: repo.GetArchived(),
		}
	}), err
}

func gitHubHead(branch *github.Branch) head { return head{*branch.Name, *branch.Commit.SHA} }

func (g gitHubOrganization) heads(repo repository) ([]head, error) {
	branches, err := gitHubPages(func(page github.ListOptions) ([]*github.Branch, *github.Response, error) {
		options := &github.BranchListOptions{ListOptions: page}
		return g.client.Repositories.ListBranches(g.ctx, repo.organization, repo.name, options)
	})
	return convert(branches, gitHubHead), err
}

func (g gitHubOrganization) defaultHead(repo repository) (head, error) {
	const redirectsOfARename = 1
	branch, _, err := g.client.Repositories.GetBranch(
		g.ctx, repo.organization, repo.name, repo.defaultBranch, redirectsOfARename)
	if err != nil {
		return head{}, err
	}
	return gitHubHead(branch), nil
}

func (g gitHubOrganization) hasPath(repo repository, commit, path string) (bool, error) {
	options := &github.RepositoryContentGetOptions{Ref: commit}
	_, _, _, err := g.client.Repositories.GetContents(g.ctx, repo.organization, repo.name, path, options)
	return exists(err)
}
