package forge

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// These queries are made and never asked.
func TestEndpoints(t *testing.T) {
	gitHub := func(api, repo string) spec.PullRequestGenerator {
		return spec.PullRequestGenerator{GitHub: &spec.GitHubPullRequests{API: api, Owner: "acme", Repo: repo}}
	}
	gitLab := func(api string) spec.PullRequestGenerator {
		return spec.PullRequestGenerator{GitLab: &spec.GitLabPullRequests{API: api, Project: "acme/team/shop"}}
	}
	for _, c := range []struct {
		generator       spec.PullRequestGenerator
		want, wantError string
	}{
		{generator: gitHub("", "shop"), want: "https://api.github.com https://github.com/acme/shop"},
		{generator: gitHub("https://api.acme.ghe.com", "shop"), want: "https://api.acme.ghe.com https://acme.ghe.com/acme/shop"},
		{generator: gitHub("https://api.example.com/api/v3/", "shop"), want: "https://api.example.com/api/v3/ https://api.example.com/acme/shop"},
		{generator: gitLab(""), want: "https://gitlab.com https://gitlab.com/acme/team/shop"},
		{generator: gitLab("http://example.com/git/api/v4"), want: "http://example.com/git/api/v4 http://example.com/git/acme/team/shop"},
		{generator: gitLab("example.com"), wantError: "not an http or https URL"},
		{generator: gitLab("https://me:hunter2@example.com"), wantError: "without credentials"},
		{generator: gitHub("", ".."), wantError: "not the name of a repository"},
		{generator: gitHub("", "shop?a=b"), wantError: "not the name of a repository"},
		{generator: gitHub("", ""), wantError: "not the name of a repository"},
	} {
		query, err := PullRequestQuery(c.generator)
		if c.wantError != "" {
			if err == nil || !strings.Contains(err.Error(), c.wantError) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got the error %v, want %q", err, c.wantError)
			}
		} else if got := query.APIURL + " " + query.WebURL; err != nil || got != c.want {
			t.Errorf("got %s, %v; want %s", got, err, c.want)
		}
	}
}
