package forge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// condition is a regular expression. One that is not stated passes everything.
type condition struct{ pattern *regexp.Regexp }

func (c condition) isStated() bool { return c.pattern != nil }

func (c condition) passes(texts ...string) bool {
	return !c.isStated() || slices.ContainsFunc(texts, c.pattern.MatchString)
}

// compiler keeps the first error, so that a filter's conditions compile in one expression.
type compiler struct{ err error }

func (c *compiler) compile(filter int, field string, pattern *string) condition {
	if pattern == nil || c.err != nil {
		return condition{}
	}
	compiled, err := regexp.Compile(*pattern)
	if err != nil {
		c.err = hint.With(fmt.Errorf("filters[%d].%s: %w", filter, field, err),
			"Write a regular expression in Go's syntax, which has no lookahead.")
	}
	return condition{compiled}
}

type pullFilter struct{ branch, targetBranch, title condition }

// pullFilters pass what any one of them passes.
type pullFilters []pullFilter

func compilePullFilters(filters []spec.PullRequestFilter) (pullFilters, error) {
	var c compiler
	compiled := make(pullFilters, len(filters))
	for i, filter := range filters {
		compiled[i] = pullFilter{
			branch:       c.compile(i, "branchMatch", filter.BranchMatch),
			targetBranch: c.compile(i, "targetBranchMatch", filter.TargetBranchMatch),
			title:        c.compile(i, "titleMatch", filter.TitleMatch),
		}
	}
	return compiled, c.err
}

func (filters pullFilters) pass(pull PullRequest) bool {
	return len(filters) == 0 || slices.ContainsFunc(filters, func(f pullFilter) bool {
		return f.branch.passes(pull.Branch) && f.targetBranch.passes(pull.TargetBranch) && f.title.passes(pull.Title)
	})
}

type branchFilter struct {
	repository, label, branch   condition
	pathsExist, pathsDoNotExist []string
}

// branchFilters are in Argo CD's two groups: those that look only at the
// repository, and the rest. A branch must pass one filter of each group that has any.
type branchFilters struct{ ofRepositories, ofBranches []branchFilter }

func compileBranchFilters(filters []spec.RepositoryFilter) (branchFilters, error) {
	var c compiler
	var groups branchFilters
	for i, filter := range filters {
		f := branchFilter{
			repository: c.compile(i, "repositoryMatch", filter.RepositoryMatch),
			label:      c.compile(i, "labelMatch", filter.LabelMatch),
			branch:     c.compile(i, "branchMatch", filter.BranchMatch),
			pathsExist: filter.PathsExist, pathsDoNotExist: filter.PathsDoNotExist,
		}
		if f.branch.isStated() || len(f.pathsExist)+len(f.pathsDoNotExist) > 0 {
			groups.ofBranches = append(groups.ofBranches, f)
		} else if f.repository.isStated() || f.label.isStated() {
			groups.ofRepositories = append(groups.ofRepositories, f)
		}
	}
	return groups, c.err
}

// mayPass reports whether it is worth asking for a repository's branches.
func (filters branchFilters) mayPass(repo repository) bool {
	admits := func(group []branchFilter) bool {
		return len(group) == 0 || slices.ContainsFunc(group, func(f branchFilter) bool { return f.admits(repo) })
	}
	return admits(filters.ofRepositories) && admits(filters.ofBranches)
}

// pass decides on a branch of a repository that may pass.
func (filters branchFilters) pass(org organization, repo repository, head head) (bool, error) {
	for _, filter := range filters.ofBranches {
		if passes, err := filter.pass(org, repo, head); passes || err != nil {
			return passes, err
		}
	}
	return len(filters.ofBranches) == 0, nil
}

func (f branchFilter) admits(repo repository) bool {
	return f.repository.passes(repo.name) && f.label.passes(repo.labels...)
}

func (f branchFilter) pass(org organization, repo repository, head head) (bool, error) {
	if !f.admits(repo) || !f.branch.passes(head.branch) {
		return false, nil
	}
	for i, path := range slices.Concat(f.pathsExist, f.pathsDoNotExist) {
		found, err := org.hasPath(repo, head.sha, strings.Trim(path, "/"))
		if wanted := i < len(f.pathsExist); err != nil || found != wanted {
			return false, err
		}
	}
	return true, nil
}
