package spec

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func (g PullRequestGenerator) validate(at string) error {
	forge, err := chooseOne(at, "Git host",
		map[string]bool{"github": g.GitHub != nil, "gitlab": g.GitLab != nil, "gitea": g.Gitea != nil},
		map[string]bool{
			"azuredevops": g.AzureDevOps != nil,
			"bitbucket":   g.Bitbucket != nil, "bitbucketServer": g.BitbucketServer != nil,
		})
	for i, filter := range g.Filters {
		at := fmt.Sprintf("%s.filters[%d]", at, i)
		err = cmp.Or(err, validatePattern(at+".branchMatch", filter.BranchMatch),
			validatePattern(at+".targetBranchMatch", filter.TargetBranchMatch),
			validatePattern(at+".titleMatch", filter.TitleMatch))
	}
	if err != nil {
		return err
	}
	at += "." + forge
	switch {
	case g.GitHub != nil:
		return cmp.Or(required(at+".owner", g.GitHub.Owner), required(at+".repo", g.GitHub.Repo),
			g.GitHub.TokenRef.validate(at), refuseAppSecret(at, g.GitHub.AppSecretName))
	case g.GitLab != nil:
		return cmp.Or(required(at+".project", g.GitLab.Project),
			g.GitLab.TokenRef.validate(at), refuseCARef(at, g.GitLab.CARef),
			validateChoice(at+".pullRequestState", g.GitLab.PullRequestState, "opened", "closed", "merged", "locked", "all"))
	default:
		return cmp.Or(required(at+".api", g.Gitea.API), required(at+".owner", g.Gitea.Owner),
			required(at+".repo", g.Gitea.Repo), g.Gitea.TokenRef.validate(at))
	}
}

func (g SCMProviderGenerator) validate(at string) error {
	forge, err := chooseOne(at, "Git host",
		map[string]bool{"github": g.GitHub != nil, "gitlab": g.GitLab != nil, "gitea": g.Gitea != nil},
		map[string]bool{
			"awsCodeCommit": g.AWSCodeCommit != nil, "azureDevOps": g.AzureDevOps != nil,
			"bitbucket": g.Bitbucket != nil, "bitbucketServer": g.BitbucketServer != nil,
		})
	for i, filter := range g.Filters {
		at := fmt.Sprintf("%s.filters[%d]", at, i)
		err = cmp.Or(err, validatePattern(at+".repositoryMatch", filter.RepositoryMatch),
			validatePattern(at+".labelMatch", filter.LabelMatch), validatePattern(at+".branchMatch", filter.BranchMatch))
	}
	if err != nil {
		return err
	}
	if err := validateChoice(at+".cloneProtocol", g.CloneProtocol, "ssh", "https"); err != nil {
		return err
	}
	at += "." + forge
	switch {
	case g.GitHub != nil:
		return cmp.Or(required(at+".organization", g.GitHub.Organization),
			g.GitHub.TokenRef.validate(at), refuseAppSecret(at, g.GitHub.AppSecretName))
	case g.GitLab != nil:
		return cmp.Or(required(at+".group", g.GitLab.Group),
			g.GitLab.TokenRef.validate(at), refuseCARef(at, g.GitLab.CARef))
	default:
		return cmp.Or(required(at+".api", g.Gitea.API), required(at+".owner", g.Gitea.Owner),
			g.Gitea.TokenRef.validate(at))
	}
}

func (r *TokenRef) validate(at string) error {
	if r == nil {
		return nil
	}
	return cmp.Or(required(at+".tokenRef.secretName", r.SecretName), required(at+".tokenRef.key", r.Key))
}

func refuseAppSecret(at, name string) error {
	if name == "" {
		return nil
	}
	return hint.With(fmt.Errorf("%s.appSecretName is not supported", at),
		"Use tokenRef, or give the organization's URL a token in the provider's repositories.")
}

func refuseCARef(at string, ref []byte) error {
	if ref == nil {
		return nil
	}
	return hint.With(fmt.Errorf("%s.caRef is not supported", at),
		"Give the Git host's URL a ca_certificate in the provider's repositories instead.")
}

// awaitsRendering reports whether a matrix has yet to fill in the text, which is checked on use.
func awaitsRendering(text string) bool {
	return strings.Contains(text, "{{")
}

func validateChoice(at, value string, allowed ...string) error {
	if value == "" || awaitsRendering(value) {
		return nil
	}
	return oneOf(at, value, allowed...)
}

func validatePattern(at string, pattern *string) error {
	if pattern == nil || awaitsRendering(*pattern) {
		return nil
	}
	if _, err := regexp.Compile(*pattern); err != nil {
		return hint.With(fmt.Errorf("%s: %w", at, err), "Write a regular expression in Go's syntax, which has no lookahead.")
	}
	return nil
}
