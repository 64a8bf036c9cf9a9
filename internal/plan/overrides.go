package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

// Override redirects a repository, at every depth of every tree.
type Override struct {
	RepoURL string
	// TargetRevisions limits the override to sources at these revisions.
	TargetRevisions []string
	// URL is a mirror, Revision another revision, and Path a directory in place of both.
	URL, Revision, Path string
	// AllowApply lets a preview be applied.
	AllowApply bool
}

func (o Override) matches(repoURL, targetRevision string) bool {
	return sameRepository(o.RepoURL, repoURL) && o.isFor(targetRevision)
}

// sameRepository ignores the letter case of a remote's path, as Argo CD and the forges do.
func sameRepository(a, b string) bool {
	a, b, isLocal := source.Canonical(a), source.Canonical(b), source.IsLocal(a)
	return a == b || !isLocal && strings.EqualFold(a, b)
}

func (o Override) isFor(targetRevision string) bool {
	isTarget := func(revision string) bool { return cmp.Or(revision, "HEAD") == cmp.Or(targetRevision, "HEAD") }
	return len(o.TargetRevisions) == 0 || slices.ContainsFunc(o.TargetRevisions, isTarget)
}

// isPreview reports whether the override shows other content than the sources name.
func (o Override) isPreview() bool { return o.Revision != "" || o.Path != "" }

func (o Override) String() string {
	if o.Path != "" {
		return source.Redact(o.RepoURL) + " is read from the directory " + o.Path
	}
	return source.Redact(o.RepoURL) + " is read at " + o.Revision
}

// overrideFor returns the first override that matches, or the zero Override.
func overrideFor(overrides []Override, repoURL, targetRevision string) Override {
	for _, override := range overrides {
		if override.matches(repoURL, targetRevision) {
			return override
		}
	}
	return Override{}
}

// RefusesApply reports whether any override is a preview that may not be applied.
func (r *Run) RefusesApply() bool {
	return slices.ContainsFunc(r.Overrides, func(o Override) bool { return o.isPreview() && !o.AllowApply })
}
