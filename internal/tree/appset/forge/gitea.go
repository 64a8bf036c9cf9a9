package forge

import (
	"context"
	"net/http"
	"strings"

	"code.gitea.io/sdk/gitea"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

const giteaAPIPath = "/api/v1"

// newGitea does not ask for the server's version, which only matters before Gitea 1.14.
func newGitea(ctx context.Context, api string, client *http.Client) (*gitea.Client, error) {
	root := strings.TrimSuffix(strings.TrimRight(api, "/"), giteaAPIPath)
	return gitea.NewClient(root, gitea.SetHTTPClient(client), gitea.SetContext(ctx), gitea.SetGiteaVersion(""))
}

func giteaPages[Item any](read func(gitea.ListOptions) ([]Item, *gitea.Response, error)) ([]Item, error) {
	return allPages(func(page int) ([]Item, http.Header, error) {
		items, response, err := read(gitea.ListOptions{Page: page, PageSize: pageSize})
		if err != nil {
			return nil, nil, err
		}
		return items, response.Header, nil
	})
}

func giteaLabelName(label *gitea.Label) string { return label.Name }

type giteaPulls struct {
	api      string
	settings spec.GiteaPullRequests
}

func (g giteaPulls) list(ctx context.Context, httpClient *http.Client) ([]PullRequest, error) {
	client, err := newGitea(ctx, g.api, httpClient)
	if err != nil {
		return nil, err
	}
	pulls, err := giteaPages(func(page gitea.ListOptions) ([]*gitea.PullRequest, *gitea.Response, error) {
		options := gitea.ListPullRequestsOptions{State: gitea.StateOpen, ListOptions: page}
		return client.ListRepoPullRequests(g.settings.Owner, g.settings.Repo, options)
	})
	return withLabels(convert(pulls, func(found *gitea.PullRequest) PullRequest {
		pull := PullRequest{
			Number: found.Index, Title: found.Title, Labels: convert(found.Labels, giteaLabelName),
			Branch: found.Head.Ref, TargetBranch: found.Base.Ref, HeadSHA: found.Head.Sha,
		}
		if found.Poster != nil {
			pull.Author = found.Poster.UserName
		}
		return pull
	}), g.settings.Labels), err
}

type giteaOrganization struct {
	api, name string
	client    *gitea.Client
}

func (g giteaOrganization) open(ctx context.Context, httpClient *http.Client) (_ organization, err error) {
	g.client, err = newGitea(ctx, g.api, httpClient)
	return g, err
}

// repositories follows Argo CD: the https URL is the web page's, and labels are those for issues, not topics.
func (g giteaOrganization) repositories() ([]repository, error) {
	found, err := giteaPages(func(page gitea.ListOptions) ([]*gitea.Repository, *gitea.Response, error) {
		return g.client.ListOrgRepos(g.name, gitea.ListOrgReposOptions{ListOptions: page})
	})
	if err != nil {
		return nil, err
	}
	repos := make([]repository, len(found))
	for i, repo := range found {
		labels, err := giteaPages(func(page gitea.ListOptions) ([]*gitea.Label, *gitea.Response, error) {
			return g.client.ListRepoLabels(g.name, repo.Name, gitea.ListLabelsOptions{ListOptions: page})
		})
		if err != nil {
			return nil, err
		}
		repos[i] = repository{
			id: repo.ID, organization: g.name, name: repo.Name, sshURL: repo.SSHURL, httpsURL: repo.HTMLURL,
			defaultBranch: repo.DefaultBranch, labels: convert(labels, giteaLabelName),
			isArchived: repo.Archived, isKnownToBeEmpty: repo.Empty,
		}
	}
	return repos, nil
}

func giteaHead(branch *gitea.Branch) head { return head{branch.Name, branch.Commit.ID} }

func (g giteaOrganization) heads(repo repository) ([]head, error) {
	branches, err := giteaPages(func(page gitea.ListOptions) ([]*gitea.Branch, *gitea.Response, error) {
		return g.client.ListRepoBranches(g.name, repo.name, gitea.ListRepoBranchesOptions{ListOptions: page})
	})
	return convert(branches, giteaHead), err
}

func (g giteaOrganization) defaultHead(repo repository) (head, error) {
	branch, _, err := g.client.GetRepoBranch(g.name, repo.name, repo.defaultBranch)
	if err != nil {
		return head{}, err
	}
	return giteaHead(branch), nil
}

func (g giteaOrganization) hasPath(repo repository, commit, path string) (bool, error) {
	_, response, err := g.client.GetContents(g.name, repo.name, commit, path)
	// The client calls a directory an error.
	if response != nil && response.StatusCode == http.StatusOK {
		return true, nil
	}
	return exists(err)
}
