package forge

import (
	"context"
	"log/slog"
	"net/http"

	gitlab "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// newGitLab leaves the token, retries and rate limits to the transport.
func newGitLab(ctx context.Context, api string, client *http.Client) (*gitlab.Client, error) {
	return gitlab.NewClient("",
		gitlab.WithURLWarningLogger(slog.New(slog.DiscardHandler)),
		gitlab.WithBaseURL(api),
		gitlab.WithHTTPClient(client),
		gitlab.WithoutRetries(),
		gitlab.WithCustomLimiter(noLimiter{}),
		gitlab.WithRequestOptions(gitlab.WithContext(ctx)),
	)
}

type noLimiter struct{}

func (noLimiter) Wait(context.Context) error { return nil }

func gitLabPages[Item any](read func(gitlab.ListOptions) ([]Item, *gitlab.Response, error)) ([]Item, error) {
	return allPages(func(page int) ([]Item, http.Header, error) {
		items, response, err := read(gitlab.ListOptions{Page: int64(page), PerPage: pageSize})
		if err != nil {
			return nil, nil, err
		}
		return items, response.Header, nil
	})
}

type gitLabPulls struct {
	api      string
	settings spec.GitLabPullRequests
}

func (g gitLabPulls) list(ctx context.Context, httpClient *http.Client) ([]PullRequest, error) {
	client, err := newGitLab(ctx, g.api, httpClient)
	if err != nil {
		return nil, err
	}
	var options gitlab.ListProjectMergeRequestsOptions
	if g.settings.PullRequestState != "" {
		options.State = &g.settings.PullRequestState
	}
	if len(g.settings.Labels) > 0 {
		options.Labels = new(gitlab.LabelOptions(g.settings.Labels))
	}
	requests, err := gitLabPages(func(page gitlab.ListOptions) ([]*gitlab.BasicMergeRequest, *gitlab.Response, error) {
		options.ListOptions = page
		return client.MergeRequests.ListProjectMergeRequests(g.settings.Project, &options)
	})
	return convert(requests, func(request *gitlab.BasicMergeRequest) PullRequest {
		pull := PullRequest{
			Number: request.IID, Title: request.Title, Labels: request.Labels,
			Branch: request.SourceBranch, TargetBranch: request.TargetBranch, HeadSHA: request.SHA,
		}
		if request.Author != nil {
			pull.Author = request.Author.Username
		}
		return pull
	}), err
}

type gitLabGroup struct {
	api      string
	settings spec.GitLabRepositories
	client   *gitlab.Client
}

func (g gitLabGroup) open(ctx context.Context, httpClient *http.Client) (_ organization, err error) {
	g.client, err = newGitLab(ctx, g.api, httpClient)
	return g, err
}

func (g gitLabGroup) repositories() ([]repository, error) {
	options := gitlab.ListGroupProjectsOptions{
		IncludeSubGroups: &g.settings.IncludeSubgroups,
		WithShared:       new(g.settings.IncludeSharedProjects == nil || *g.settings.IncludeSharedProjects),
	}
	if g.settings.Topic != "" {
		options.Topic = &g.settings.Topic
	}
	projects, err := gitLabPages(func(page gitlab.ListOptions) ([]*gitlab.Project, *gitlab.Response, error) {
		options.ListOptions = page
		return g.client.Groups.ListGroupProjects(g.settings.Group, &options)
	})
	return convert(projects, func(project *gitlab.Project) repository {
		return repository{
			id: project.ID, organization: project.Namespace.FullPath, name: project.Path,
			sshURL: project.SSHURLToRepo, httpsURL: project.HTTPURLToRepo,
			defaultBranch: project.DefaultBranch, labels: project.Topics,
			isArchived:       project.Archived,
			isKnownToBeEmpty: project.EmptyRepo || project.RepositoryAccessLevel == gitlab.DisabledAccessControl,
		}
	}), err
}

func gitLabHead(branch *gitlab.Branch) head { return head{branch.Name, branch.Commit.ID} }

func (g gitLabGroup) heads(repo repository) ([]head, error) {
	branches, err := gitLabPages(func(page gitlab.ListOptions) ([]*gitlab.Branch, *gitlab.Response, error) {
		return g.client.Branches.ListBranches(repo.id, &gitlab.ListBranchesOptions{ListOptions: page})
	})
	return convert(branches, gitLabHead), err
}

func (g gitLabGroup) defaultHead(repo repository) (head, error) {
	branch, _, err := g.client.Branches.GetBranch(repo.id, repo.defaultBranch)
	if err != nil {
		return head{}, err
	}
	return gitLabHead(branch), nil
}

func (g gitLabGroup) hasPath(repo repository, commit, path string) (bool, error) {
	_, _, err := g.client.RepositoryFiles.GetFile(repo.id, path, &gitlab.GetFileOptions{Ref: &commit})
	if !isNotFound(err) {
		return exists(err)
	}
	entries, _, err := g.client.Repositories.ListTree(repo.id, &gitlab.ListTreeOptions{Path: &path, Ref: &commit})
	// Older versions list a missing directory as empty.
	found, err := exists(err)
	return found && len(entries) > 0, err
}
