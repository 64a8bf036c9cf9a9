package spec

import "encoding/json"

// PullRequestGenerator makes a row for each pull request of a repository.
type PullRequestGenerator struct {
	GitHub *GitHubPullRequests `json:"github,omitempty"`
	GitLab *GitLabPullRequests `json:"gitlab,omitempty"`
	Gitea  *GiteaPullRequests  `json:"gitea,omitempty"`

	// These are parsed only to be refused by name.
	AzureDevOps     json.RawMessage `json:"azuredevops,omitempty"`
	Bitbucket       json.RawMessage `json:"bitbucket,omitempty"`
	BitbucketServer json.RawMessage `json:"bitbucketServer,omitempty"`

	Filters                     []PullRequestFilter `json:"filters,omitempty"`
	ContinueOnRepoNotFoundError bool                `json:"continueOnRepoNotFoundError,omitempty"`
	RequeueAfterSeconds         int64               `json:"requeueAfterSeconds,omitempty"`
	Values                      map[string]string   `json:"values,omitempty"`
	Template                    SetTemplate         `json:"template,omitempty"`
}

// TokenRef names the key of a Secret that holds a forge's token.
type TokenRef struct {
	SecretName string `json:"secretName"`
	Key        string `json:"key"`
}

// GitHubPullRequests selects the open pull requests that have all the labels.
type GitHubPullRequests struct {
	API      string    `json:"api,omitempty"`
	Owner    string    `json:"owner"`
	Repo     string    `json:"repo"`
	Labels   []string  `json:"labels,omitempty"`
	TokenRef *TokenRef `json:"tokenRef,omitempty"`
	// AppSecretName is parsed only to be refused by name.
	AppSecretName string `json:"appSecretName,omitempty"`
}

// GitLabPullRequests selects merge requests: without a state, closed ones too.
type GitLabPullRequests struct {
	API              string    `json:"api,omitempty"`
	Project          string    `json:"project"`
	Labels           []string  `json:"labels,omitempty"`
	PullRequestState string    `json:"pullRequestState,omitempty"`
	TokenRef         *TokenRef `json:"tokenRef,omitempty"`
	Insecure         bool      `json:"insecure,omitempty"`
	// CARef is parsed only to be refused by name.
	CARef json.RawMessage `json:"caRef,omitempty"`
}

// GiteaPullRequests selects the open pull requests that have all the labels.
type GiteaPullRequests struct {
	API      string    `json:"api"`
	Owner    string    `json:"owner"`
	Repo     string    `json:"repo"`
	Labels   []string  `json:"labels,omitempty"`
	TokenRef *TokenRef `json:"tokenRef,omitempty"`
	Insecure bool      `json:"insecure,omitempty"`
}

// PullRequestFilter holds regular expressions that must all match.
type PullRequestFilter struct {
	BranchMatch       *string `json:"branchMatch,omitempty"`
	TargetBranchMatch *string `json:"targetBranchMatch,omitempty"`
	TitleMatch        *string `json:"titleMatch,omitempty"`
}

// SCMProviderGenerator makes a row for each repository of an organization, or
// for each of their branches.
type SCMProviderGenerator struct {
	GitHub *GitHubRepositories `json:"github,omitempty"`
	GitLab *GitLabRepositories `json:"gitlab,omitempty"`
	Gitea  *GiteaRepositories  `json:"gitea,omitempty"`

	// These are parsed only to be refused by name.
	AWSCodeCommit   json.RawMessage `json:"awsCodeCommit,omitempty"`
	AzureDevOps     json.RawMessage `json:"azureDevOps,omitempty"`
	Bitbucket       json.RawMessage `json:"bitbucket,omitempty"`
	BitbucketServer json.RawMessage `json:"bitbucketServer,omitempty"`

	Filters             []RepositoryFilter `json:"filters,omitempty"`
	CloneProtocol       string             `json:"cloneProtocol,omitempty"`
	RequeueAfterSeconds int64              `json:"requeueAfterSeconds,omitempty"`
	Values              map[string]string  `json:"values,omitempty"`
	Template            SetTemplate        `json:"template,omitempty"`
}

// GitHubRepositories selects the repositories of an organization.
type GitHubRepositories struct {
	API                  string    `json:"api,omitempty"`
	Organization         string    `json:"organization"`
	AllBranches          bool      `json:"allBranches,omitempty"`
	ExcludeArchivedRepos bool      `json:"excludeArchivedRepos,omitempty"`
	TokenRef             *TokenRef `json:"tokenRef,omitempty"`
	// AppSecretName is parsed only to be refused by name.
	AppSecretName string `json:"appSecretName,omitempty"`
}

// GitLabRepositories selects the projects of a group.
type GitLabRepositories struct {
	API              string `json:"api,omitempty"`
	Group            string `json:"group"`
	Topic            string `json:"topic,omitempty"`
	AllBranches      bool   `json:"allBranches,omitempty"`
	IncludeSubgroups bool   `json:"includeSubgroups,omitempty"`
	// IncludeSharedProjects is true unless stated.
	IncludeSharedProjects *bool     `json:"includeSharedProjects,omitempty"`
	IncludeArchivedRepos  bool      `json:"includeArchivedRepos,omitempty"`
	TokenRef              *TokenRef `json:"tokenRef,omitempty"`
	Insecure              bool      `json:"insecure,omitempty"`
	// CARef is parsed only to be refused by name.
	CARef json.RawMessage `json:"caRef,omitempty"`
}

// GiteaRepositories selects the repositories of an organization.
type GiteaRepositories struct {
	API                  string    `json:"api"`
	Owner                string    `json:"owner"`
	AllBranches          bool      `json:"allBranches,omitempty"`
	ExcludeArchivedRepos bool      `json:"excludeArchivedRepos,omitempty"`
	TokenRef             *TokenRef `json:"tokenRef,omitempty"`
	Insecure             bool      `json:"insecure,omitempty"`
}

// RepositoryFilter holds regular expressions and paths that must all match.
type RepositoryFilter struct {
	RepositoryMatch *string  `json:"repositoryMatch,omitempty"`
	LabelMatch      *string  `json:"labelMatch,omitempty"`
	BranchMatch     *string  `json:"branchMatch,omitempty"`
	PathsExist      []string `json:"pathsExist,omitempty"`
	PathsDoNotExist []string `json:"pathsDoNotExist,omitempty"`
}
