package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Branch is a branch, with the repository that it is in.
type Branch struct {
	Organization string   `json:"organization"`
	Repository   string   `json:"repository"`
	RepositoryID int64    `json:"repositoryID"`
	URL          string   `json:"url"`
	Labels       []string `json:"labels,omitempty"`
	Name         string   `json:"name"`
	SHA          string   `json:"sha"`
}

type repository struct {
	id                           int64
	organization, name           string
	sshURL, httpsURL             string
	defaultBranch                string
	labels                       []string
	isArchived, isKnownToBeEmpty bool
}

type head struct{ branch, sha string }

// organization is the repositories that a generator names, on one forge.
type organization interface {
	repositories() ([]repository, error)
	heads(repository) ([]head, error)
	defaultHead(repository) (head, error)
	hasPath(repo repository, commit, path string) (bool, error)
}

// scan picks the branches of an organization.
type scan struct {
	allBranches, withArchived, https bool
	filters                          branchFilters
}

// BranchQuery returns the question that a validated generator asks.
func BranchQuery(generator spec.SCMProviderGenerator) (query Query[[]Branch], err error) {
	s := scan{https: generator.CloneProtocol == "https"}
	var open func(context.Context, *http.Client) (organization, error)
	switch {
	case generator.GitHub != nil:
		settings := *generator.GitHub
		query.Endpoint, err = gitHubEndpoint(settings.API, settings.Organization, settings.TokenRef)
		s.allBranches = settings.AllBranches
		s.withArchived = !settings.ExcludeArchivedRepos
		open = gitHubOrganization{api: query.APIURL, name: settings.Organization}.open
	case generator.GitLab != nil:
		settings := *generator.GitLab
		query.Endpoint, err = gitLabEndpoint(settings.API, settings.Group, settings.TokenRef, settings.Insecure)
		s.allBranches = settings.AllBranches
		// Argo CD leaves them to GitLab, which lists them unless it is told not to.
		s.withArchived = true
		query.isGroup = true
		open = gitLabGroup{api: query.APIURL, settings: settings}.open
	default:
		settings := *generator.Gitea
		query.Endpoint, err = giteaEndpoint(settings.API, settings.Owner, settings.TokenRef, settings.Insecure)
		s.allBranches = settings.AllBranches
		s.withArchived = !settings.ExcludeArchivedRepos
		open = giteaOrganization{api: query.APIURL, name: settings.Owner}.open
	}
	if err != nil {
		return query, err
	}
	if protocol := generator.CloneProtocol; !s.https && protocol != "" && protocol != "ssh" {
		return query, hint.With(fmt.Errorf("cloneProtocol: %q is not allowed", protocol), "Use one of: ssh, https.")
	}
	if s.filters, err = compileBranchFilters(generator.Filters); err != nil {
		return query, err
	}

	// These do not change the answer, and so are no part of the key.
	generator.Values, generator.Template, generator.RequeueAfterSeconds = nil, nil, 0
	query.Key = "scmProvider " + object.Canonical(generator)
	query.ask = func(ctx context.Context, client *http.Client) ([]Branch, error) {
		opened, err := open(ctx, client)
		if err != nil {
			return nil, err
		}
		return s.branches(opened)
	}
	return query, nil
}

// branches asks one thing at a time, as GitHub requires of clients that want to stay within its limits.
func (s scan) branches(org organization) ([]Branch, error) {
	repositories, err := org.repositories()
	if err != nil {
		return nil, err
	}
	branches := []Branch{}
	for _, repo := range repositories {
		isExcluded := repo.isArchived && !s.withArchived
		if repo.isKnownToBeEmpty || isExcluded || !s.filters.mayPass(repo) {
			continue
		}
		heads, err := s.heads(org, repo)
		if err != nil {
			return nil, err
		}
		for _, head := range heads {
			passes, err := s.filters.pass(org, repo, head)
			if err != nil {
				return nil, err
			}
			if passes {
				branches = append(branches, s.branch(repo, head))
			}
		}
	}
	order := func(a, b Branch) int {
		return cmp.Or(
			cmp.Compare(a.Organization, b.Organization),
			cmp.Compare(a.Repository, b.Repository),
			cmp.Compare(a.Name, b.Name),
		)
	}
	slices.SortStableFunc(branches, order)
	return slices.CompactFunc(branches, func(a, b Branch) bool { return order(a, b) == 0 }), nil
}

func (s scan) heads(org organization, repo repository) ([]head, error) {
	if s.allBranches {
		return org.heads(repo)
	}
	found, err := org.defaultHead(repo)
	if !isNotFound(err) {
		return []head{found}, err
	}
	// The list tells a repository without commits from one that cannot be read.
	heads, err := org.heads(repo)
	return slices.DeleteFunc(heads, func(h head) bool { return h.branch != repo.defaultBranch }), err
}

func (s scan) branch(repo repository, head head) Branch {
	url := repo.sshURL
	if s.https {
		url = repo.httpsURL
	}
	return Branch{
		Organization: repo.organization, Repository: repo.name, RepositoryID: repo.id,
		URL: url, Labels: repo.labels, Name: head.branch, SHA: head.sha,
	}
}
