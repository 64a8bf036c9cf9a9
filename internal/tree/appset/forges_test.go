package appset

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/forgeserver"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset/forge"
)

const token = "s3cret-token"

// testForge is a private forge, with the world that may read it.
type testForge struct {
	*forgeserver.Server
	world world
}

func startForge(t *testing.T, kind forgeserver.Kind) testForge {
	server := forgeserver.Start(kind)
	t.Cleanup(server.Stop)
	server.RequireToken(token)
	return testForge{server, world{access: Access{Token: token + "\n", CACertificate: server.CACertificate}}}
}

func onEachForge(t *testing.T, test func(*testing.T, testForge)) {
	for _, kind := range []forgeserver.Kind{forgeserver.GitHub, forgeserver.GitLab, forgeserver.Gitea} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, startForge(t, kind))
		})
	}
}

// pulls is a generator for acme/shop, with more settings of the forge and of the generator.
func (f testForge) pulls(ofForge, ofGenerator string) string {
	subject := "owner: acme, repo: shop"
	if f.Kind == forgeserver.GitLab {
		subject = "project: acme/shop, pullRequestState: opened"
	}
	return fmt.Sprintf("{pullRequest: {%s: {api: %q, %s, %s}, %s}}", f.Kind, f.URL, subject, ofForge, ofGenerator)
}

// repositories is like pulls, for the organization acme.
func (f testForge) repositories(ofForge, ofGenerator string) string {
	key := map[forgeserver.Kind]string{forgeserver.GitHub: "organization", forgeserver.GitLab: "group", forgeserver.Gitea: "owner"}[f.Kind]
	return fmt.Sprintf("{scmProvider: {%s: {api: %q, %s: acme, %s}, %s}}", f.Kind, f.URL, key, ofForge, ofGenerator)
}

func TestPullRequests(t *testing.T) {
	onEachForge(t, func(t *testing.T, f testForge) {
		long := "Über_Fix/" + strings.Repeat("word-", 12)
		f.SetPullRequests("acme/shop",
			forgeserver.PullRequest{Number: 2, Title: "Fix", Author: "ann", Branch: long, TargetBranch: "rel/1", HeadSHA: "0123456789", Labels: []string{"preview", "ok"}},
			forgeserver.PullRequest{Number: 10, Title: "WIP", Branch: "feat", Labels: []string{"preview"}},
			forgeserver.PullRequest{Number: 11, Branch: "chore"},
			forgeserver.PullRequest{Number: 12, Branch: "old", Closed: true})
		const number = "{{ .number }}"
		checkRows(t, f.world, []rowsCase{
			{name: "open ones, by number", generator: f.pulls("", ""), print: number, want: []string{"2", "10", "11"}},
			{name: "all labels, and the parameters", generator: f.pulls("labels: [ok, preview]", `values: {v: "pr-{{ .number }}"}`), want: []string{
				`{"author":"ann","branch":"` + long + `","branch_slug":"uber-fix` + strings.Repeat("-word", 8) + `","head_sha":"0123456789","head_short_sha":"01234567",` +
					`"head_short_sha_7":"0123456","labels":["preview","ok"],"number":"2","target_branch":"rel/1","target_branch_slug":"rel-1","title":"Fix","values":{"v":"pr-2"}}`}},
			{name: "legacy has no labels", legacy: true, generator: "{matrix: {generators: [" + f.pulls("labels: [ok]", "") + ", {list: {elements: [{a: b}]}}]}}",
				print: "{{number}} {{labels}}", want: []string{"2 {{labels}}"}},
			{name: "any filter", generator: f.pulls("", "filters: [{branchMatch: ^chore}, {targetBranchMatch: ^rel}]"), print: number, want: []string{"2", "11"}},
			{name: "all of a filter", generator: f.pulls("", "filters: [{targetBranchMatch: main, titleMatch: WIP|Fix}]"), print: number, want: []string{"10"}},
			{name: "a filter from a matrix", generator: `{matrix: {generators: [{list: {elements: [{p: "("}]}}, ` + f.pulls("", `filters: [{titleMatch: "{{ .p }}"}]`) + "]}}",
				wantError: []string{"generators[0].matrix.generators[1].pullRequest: filters[0].titleMatch"}},
		})
	})
}

func TestAMissingRepository(t *testing.T) {
	onEachForge(t, func(t *testing.T, f testForge) {
		rowsCase{generator: f.pulls("", ""), wantError: []string{"generators[0].pullRequest: asking for " + f.URL + "/acme/shop: the Git host answers 404"}}.check(t, f.world)
		rowsCase{generator: f.repositories("", ""), wantError: []string{"generators[0].scmProvider", "404"}}.check(t, f.world)

		tolerant := f.pulls("", "continueOnRepoNotFoundError: true")
		if warnings := (rowsCase{generator: tolerant}).check(t, f.world).Warnings; len(warnings) != 1 {
			t.Errorf("the warnings are %q, want one", warnings)
		}
		f.SetPullRequests("acme/shop", forgeserver.PullRequest{Number: 1}, forgeserver.PullRequest{Number: 2})
		f.SetPageSize(1)
		f.Next(1, nil)
		f.Next(1, forgeserver.Fail(404))
		rowsCase{generator: tolerant, wantError: []string{"404", "page=2"}}.check(t, f.world)
	})
}

func TestRepositories(t *testing.T) {
	onEachForge(t, func(t *testing.T, f testForge) {
		type branches = map[string][]string
		f.SetRepository("acme/shop", forgeserver.Repository{Topics: []string{"deploy", "go"}, Branches: branches{"main": {"k8s/base/app.yaml"}, "Feat/X": {"k8s/base/app.yaml", ".skip"}}})
		f.SetRepository("acme/docs", forgeserver.Repository{Branches: branches{"main": {"README"}}})
		f.SetRepository("acme/empty", forgeserver.Repository{})
		f.SetRepository("other/tool", forgeserver.Repository{Branches: branches{"main": nil}})
		f.SetPageSize(1)
		sha, httpsURL := forgeserver.SHA("Feat/X"), f.URL+"/acme/docs.git"
		if f.Kind == forgeserver.Gitea {
			httpsURL = f.URL + "/acme/docs"
		}
		const branch = "{{ .repository }}@{{ .branch }}"
		filtered := func(name, filters string, want ...string) rowsCase {
			return rowsCase{name: name, generator: f.repositories("allBranches: true", "filters: ["+filters+"]"), print: branch, want: want}
		}
		checkRows(t, f.world, []rowsCase{
			{name: "default branches", generator: f.repositories("", ""), print: branch, want: []string{"docs@main", "shop@main"}},
			{name: "parameters", generator: f.repositories("allBranches: true", `filters: [{branchMatch: Feat}], values: {v: "{{ .repository }}"}`), want: []string{
				`{"branch":"Feat/X","branchNormalized":"feat-x","labels":"deploy,go","organization":"acme","repository":"shop","repository_id":1,"sha":"` + sha +
					`","short_sha":"` + sha[:8] + `","short_sha_7":"` + sha[:7] + `","url":"git@127.0.0.1:acme/shop.git","values":{"v":"shop"}}`}},
			{name: "https", legacy: true, generator: f.repositories("", "cloneProtocol: https, filters: [{repositoryMatch: docs}]"), print: "{{url}}", want: []string{httpsURL}},
			filtered("all branches", "", "docs@main", "shop@Feat/X", "shop@main"),
			filtered("label", "{labelMatch: ^go$}", "shop@Feat/X", "shop@main"),
			filtered("any repository filter", "{labelMatch: none}, {repositoryMatch: docs}", "docs@main"),
			filtered("directory", "{pathsExist: [k8s/base/]}", "shop@Feat/X", "shop@main"),
			filtered("files", "{pathsExist: [k8s/base/app.yaml], pathsDoNotExist: [.skip]}", "shop@main"),
			filtered("any branch filter", "{repositoryMatch: shop, branchMatch: main}, {pathsExist: [README]}", "docs@main", "shop@main"),
			filtered("one filter of each group", "{repositoryMatch: shop}, {branchMatch: main}", "shop@main"),
		})

		f.SetRepository("acme/docs", forgeserver.Repository{Archived: true, Branches: branches{"main": nil}})
		with, without := "", "excludeArchivedRepos: true"
		if f.Kind == forgeserver.GitLab {
			// Its generator has no way to leave them out.
			rowsCase{generator: f.repositories("", ""), print: branch, want: []string{"docs@main", "shop@main"}}.check(t, f.world)
			return
		}
		checkRows(t, f.world, []rowsCase{
			{name: "with archived", generator: f.repositories(with, ""), print: branch, want: []string{"docs@main", "shop@main"}},
			{name: "without archived", generator: f.repositories(without, ""), print: branch, want: []string{"shop@main"}},
		})
	})
}

func TestGitLabSettings(t *testing.T) {
	f, main := startForge(t, forgeserver.GitLab), map[string][]string{"main": nil}
	f.SetRepository("acme/shop", forgeserver.Repository{Branches: main, Topics: []string{"deploy"}})
	f.SetRepository("acme/team/api", forgeserver.Repository{Branches: main})
	f.SetRepository("other/tool", forgeserver.Repository{Branches: main, SharedWith: "acme"})
	f.SetPullRequests("acme/shop", forgeserver.PullRequest{Number: 1, Closed: true}, forgeserver.PullRequest{Number: 2})
	const name = "{{ .organization }}:{{ .repository }}"
	checkRows(t, f.world, []rowsCase{
		{name: "shared projects", generator: f.repositories("", ""), print: name, want: []string{"acme:shop", "other:tool"}},
		{name: "subgroups", generator: f.repositories("includeSubgroups: true, includeSharedProjects: false", ""), print: name, want: []string{"acme:shop", "acme/team:api"}},
		{name: "topic", generator: f.repositories("topic: deploy", ""), print: name, want: []string{"acme:shop"}},
		{name: "every state by default", generator: `{pullRequest: {gitlab: {project: "1", api: "` + f.URL + `/api/v4"}}}`, print: "{{ .number }}", want: []string{"1", "2"}},
	})
}

func TestAPinAnswersWithoutForgeOrCredentials(t *testing.T) {
	onEachForge(t, func(t *testing.T, f testForge) {
		var accessed []string
		f.world.pins, f.world.accessed = map[string]json.RawMessage{}, &accessed
		f.SetRepository("acme/shop", forgeserver.Repository{Branches: map[string][]string{"main": nil}})
		f.SetPullRequests("acme/shop", forgeserver.PullRequest{Number: 1, Branch: "a"})
		check := func(values string) {
			rowsCase{generator: f.pulls("tokenRef: {secretName: forge, key: token}", values), print: "{{ .branch }}", want: []string{"a"}}.check(t, f.world)
			rowsCase{generator: f.repositories("", values), print: "{{ .branch }}", want: []string{"main"}}.check(t, f.world)
		}
		check("")
		requests := f.Requests()
		f.SetPullRequests("acme/shop")
		check("values: {a: b}")

		want := []string{f.URL + " " + f.URL + `/acme/shop {"Name":"forge","Key":"token"}`, f.URL + " " + f.URL + "/acme null"}
		if f.Requests() != requests || !slices.Equal(accessed, want) {
			t.Errorf("%d more requests, and access to %q; want none, and %q", f.Requests()-requests, accessed, want)
		}
		if pins := fmt.Sprintf("%s", f.world.pins); strings.Contains(pins, token) {
			t.Errorf("the pins hold the token: %s", pins)
		}
		rowsCase{generator: f.pulls("tokenRef: {secretName: forge, key: token}", "filters: [{branchMatch: a}]")}.check(t, f.world)
	})
}

func TestAMatrixAsksOnce(t *testing.T) {
	f := startForge(t, forgeserver.GitHub)
	f.SetPullRequests("acme/shop", forgeserver.PullRequest{Number: 1})
	rowsCase{generator: "{matrix: {generators: [{list: {elements: [{e: a}, {e: b}]}}, " + f.pulls("", "") + "]}}", print: "{{ .e }}{{ .number }}", want: []string{"a1", "b1"}}.check(t, f.world)
	if f.Requests() != 1 {
		t.Errorf("%d requests, want 1", f.Requests())
	}
}

func TestGitLabProjectByNumberGetsTheTokenOfItsPath(t *testing.T) {
	f := startForge(t, forgeserver.GitLab)
	f.SetRepository("acme/shop", forgeserver.Repository{Branches: map[string][]string{"main": nil}})
	f.SetPullRequests("acme/shop", forgeserver.PullRequest{Number: 7})
	candidate := func(group, token string) forge.Candidate {
		return forge.Candidate{Access: Access{Token: token, CACertificate: f.CACertificate}, Covers: source.Credential{URL: f.URL + "/" + group}.Covers}
	}
	with := func(candidates ...forge.Candidate) world {
		return world{access: Access{CACertificate: f.CACertificate, Candidates: candidates}}
	}
	c := rowsCase{generator: strings.Replace(f.pulls("", ""), "acme/shop", `"1"`, 1), print: "{{ .number }}", want: []string{"7"}}
	c.check(t, with(candidate("other", "wrong"), candidate("acme", token)))
	c.failingWith("No token was sent").check(t, with(candidate("other", token)))
}
