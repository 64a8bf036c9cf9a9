package appset

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/appset/forge"
)

func (g *generation) pullRequestRows(
	ctx context.Context, at string, generator spec.PullRequestGenerator,
) ([]row, error) {
	query, err := forge.PullRequestQuery(generator)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	answer, err := pinnedAnswer(ctx, g, query)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	if answer.RepositoryMissing {
		g.warnings = append(g.warnings,
			fmt.Sprintf("%s: %s was not found, and continueOnRepoNotFoundError makes that no pull requests", at, query.WebURL))
	}
	rows := make([]row, len(answer.PullRequests))
	for i, pull := range answer.PullRequests {
		number := strconv.FormatInt(pull.Number, 10)
		rows[i] = row{"pull request " + number, parameters{
			"number": number, "title": pull.Title, "author": pull.Author,
			"branch": pull.Branch, "branch_slug": branchSlug(pull.Branch),
			"target_branch": pull.TargetBranch, "target_branch_slug": branchSlug(pull.TargetBranch),
			"head_sha": pull.HeadSHA, "head_short_sha": cut(pull.HeadSHA, 8), "head_short_sha_7": cut(pull.HeadSHA, 7),
		}}
		if g.set.GoTemplate {
			rows[i].parameters["labels"] = pull.Labels
		}
	}
	return rows, g.addValues(at, rows, generator.Values)
}

func (g *generation) repositoryRows(
	ctx context.Context, at string, generator spec.SCMProviderGenerator,
) ([]row, error) {
	query, err := forge.BranchQuery(generator)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	branches, err := pinnedAnswer(ctx, g, query)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at, err)
	}
	rows := make([]row, len(branches))
	for i, branch := range branches {
		rows[i] = row{branch.Organization + "/" + branch.Repository + "@" + branch.Name, parameters{
			"organization": branch.Organization, "repository": branch.Repository, "repository_id": branch.RepositoryID,
			"url": branch.URL, "labels": strings.Join(branch.Labels, ","),
			"branch": branch.Name, "branchNormalized": normalize(branch.Name),
			"sha": branch.SHA, "short_sha": cut(branch.SHA, 8), "short_sha_7": cut(branch.SHA, 7),
		}}
	}
	return rows, g.addValues(at, rows, generator.Values)
}

// pinnedAnswer asks for credentials only if the forge has to be asked.
func pinnedAnswer[Answer any](
	ctx context.Context, g *generation, query forge.Query[Answer],
) (answer Answer, err error) {
	text, known := g.answers[query.Key]
	if !known {
		text, err = g.env.Pinned(ctx, query.Key, func(ctx context.Context) (json.RawMessage, error) {
			var ref *SecretRef
			if query.TokenRef != nil {
				ref = &SecretRef{Name: query.TokenRef.SecretName, Key: query.TokenRef.Key}
			}
			access, err := g.env.Access(ctx, query.APIURL, query.WebURL, ref)
			if err != nil {
				return nil, err
			}
			fresh, err := query.Ask(ctx, access)
			if err != nil {
				return nil, err
			}
			return json.Marshal(fresh)
		})
		if err != nil {
			return answer, gap.Unavailable(err)
		}
		g.answers[query.Key] = text
	}
	if err := json.Unmarshal(text, &answer); err != nil {
		return answer, hint.With(fmt.Errorf("the pinned answer of %s cannot be read: %w", query.WebURL, err),
			"Plan again, with a refresh.")
	}
	return answer, nil
}
