package cli

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

// ownRepository is the repository whose two sides are compared.
type ownRepository struct {
	clone *checkout
	urls  []string
	// canonical holds the canonical forms of urls.
	canonical []string
	// followed are the revisions that are redirected, or nil for all.
	followed []string
	// defaults are the names of the default branch.
	defaults []string
	mirrors  []pin.Override
}

func (c *diffCommand) ownRepository(ctx context.Context, clone *checkout, base, target *side) ownRepository {
	own := ownRepository{clone: clone, urls: slices.Clone(c.repos), followed: c.redirects, defaults: clone.defaults()}
	for _, dir := range []string{base.dir, target.dir} {
		if dir != "" {
			own.urls = append(own.urls, fileURL(dir))
		}
	}
	if clone != nil {
		own.urls = append(own.urls, clone.urls(ctx)...)
		own.mirrors = clone.mirrors(ctx)
		if own.followed == nil {
			own.followed = clone.followed(ctx, base, target)
		}
	}
	if slices.Contains(c.redirects, "*") {
		own.followed = nil
	}
	own.urls = slices.Compact(slices.Sorted(slices.Values(own.urls)))
	for _, url := range own.urls {
		own.canonical = append(own.canonical, source.Canonical(url))
	}
	return own
}

// runAt returns a run that reads the repository from one side. Both sides share
// the stores, so that another repository's branch is the same commit for both.
func (o ownRepository) runAt(shared *plan.Run, s *side) *plan.Run {
	run := &plan.Run{
		Sources: shared.Sources, Charts: shared.Charts, Downloads: shared.Downloads, Clusters: shared.Clusters,
		Installation: shared.Installation,
	}
	run.Installation.Settings = cmp.Or(shared.Installation.Settings, &s.argoCD.settings)
	// Each side may have clusters of its own.
	run.Command = new(*shared.Command)
	whole := s.redirect(o.clone, nil)
	whole.RepoURL = thisSide
	run.Overrides = []pin.Override{whole}
	add := func(overrides ...pin.Override) {
		for _, override := range overrides {
			for _, url := range o.urls {
				override.RepoURL = url
				run.Overrides = append(run.Overrides, override)
			}
		}
	}
	add(s.redirect(o.clone, o.followed))
	run.Overrides = append(run.Overrides, shared.Overrides...)
	add(o.mirrors...)
	return run
}

// addRevisions lists the other sources that move, and says which of this repository's are not redirected.
func (o ownRepository) addRevisions(input *report.Input, base, target forest) {
	revisions := func(f forest) map[string]string {
		all := map[string]string{}
		for _, r := range f {
			maps.Copy(all, r.rendering.Revisions)
		}
		delete(all, thisSide+"@HEAD")
		return all
	}
	before, after := revisions(base), revisions(target)
	both := slices.Concat(base, target)
	isFromGit := func(s spec.Source) bool { return s.Chart == "" && s.RepoURL != thisSide }
	hasGitSource := func(m member) bool { return slices.ContainsFunc(m.Spec.Sources, isFromGit) }
	if !o.isFollowedIn(both) && slices.ContainsFunc(both.members(), hasGitSource) {
		input.Notes = append(input.Notes, report.Item{
			Text: "No source follows this repository, so only the roots can differ. " +
				"If manifests name it by another URL than its remotes, give that as --repo.",
		})
	}
	for _, key := range slices.Sorted(maps.Keys(after)) {
		at := strings.LastIndex(key, "@")
		switch {
		case at < 0 || !o.isNamedBy(key[:at]):
		case o.follows(key[at+1:]):
			delete(after, key)
		default:
			input.Notes = append(input.Notes, report.Item{
				Subject: key,
				Text: "is this repository at a revision that is not compared, and is the same on both sides. " +
					"See --redirect-revision.",
			})
		}
	}
	redirected := o.redirectedIn(target)
	isOtherBranch := func(name string) bool { return !slices.Contains(o.defaults, name) }
	if len(redirected) > 1 && slices.ContainsFunc(redirected, isOtherBranch) {
		input.Notes = append(input.Notes, report.Item{Text: "Sources at " + strings.Join(redirected, ", ") +
			" are all read from each side. A merge moves only one of them: name that with --redirect-revision."})
	}
	input.Revisions = report.RevisionsBetween(before, after)
}

// isFollowedIn reports whether a source or a generator names this repository at a revision that is compared.
func (o ownRepository) isFollowedIn(f forest) bool {
	isUsed := func(used pin.Override) bool { return o.isNamedBy(used.RepoURL) }
	return slices.ContainsFunc(f, func(r *root) bool { return slices.ContainsFunc(r.rendering.Previews, isUsed) }) ||
		slices.ContainsFunc(f.members(), func(m member) bool { return slices.ContainsFunc(m.Spec.Sources, o.redirects) })
}

// redirectedIn returns the revisions of this repository that sources name, and that are read from each side.
func (o ownRepository) redirectedIn(f forest) []string {
	names := map[string]bool{}
	for _, r := range f {
		for _, node := range r.rendering.Nodes {
			for _, s := range node.Spec.Sources {
				name := strings.TrimPrefix(cmp.Or(s.TargetRevision, "HEAD"), "refs/heads/")
				if !names[name] && o.redirects(s) {
					names[name] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// redirects reports whether a source names this repository at a revision that is read from each side.
func (o ownRepository) redirects(s spec.Source) bool {
	return o.follows(cmp.Or(s.TargetRevision, "HEAD")) && o.isNamedBy(s.RepoURL)
}

// follows reports whether a source at a revision is read from each side.
func (o ownRepository) follows(revision string) bool {
	return o.followed == nil || slices.Contains(o.followed, revision)
}

func (o ownRepository) isNamedBy(repoURL string) bool {
	if slices.Contains(o.urls, repoURL) {
		return true
	}
	canonical := source.Canonical(repoURL)
	return slices.ContainsFunc(o.canonical, func(url string) bool { return strings.EqualFold(url, canonical) })
}

// isLookalike reports whether a source names a fork or a mirror of this repository, or has a placeholder for its URL.
func (o ownRepository) isLookalike(s spec.Source) bool {
	isElsewhere := s.RepoURL != "" && s.RepoURL != thisSide
	if s.Chart != "" || !isElsewhere || o.isNamedBy(s.RepoURL) {
		return false
	}
	name := path.Base(source.Canonical(s.RepoURL))
	isPlaceholder := strings.Contains(s.RepoURL, "{{") || !strings.ContainsAny(s.RepoURL, `/\:`)
	return isPlaceholder || slices.ContainsFunc(o.canonical, func(url string) bool {
		return strings.EqualFold(path.Base(url), name)
	})
}

func (o ownRepository) mayBeMeantBy(s spec.Source) bool {
	return s.RepoURL == thisSide || o.isNamedBy(s.RepoURL) || o.isLookalike(s)
}
