package pin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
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

// RefusesApply reports whether the override is a preview that may not be applied.
func (o Override) RefusesApply() bool { return o.isPreview() && !o.AllowApply }

// isPreview reports whether the override shows other content than the sources name. A mirror does not.
func (o Override) isPreview() bool { return o.Revision != "" || o.Path != "" }

// String describes a preview.
func (o Override) String() string {
	if o.Path != "" {
		return source.Redact(o.RepoURL) + " is read from the directory " + o.Path
	}
	return source.Redact(o.RepoURL) + " is read at " + o.Revision
}

func (o Override) matches(repoURL, targetRevision string) bool {
	return sameRepository(o.RepoURL, repoURL) && o.coversRevision(targetRevision)
}

func (o Override) coversRevision(targetRevision string) bool {
	isTarget := func(revision string) bool { return cmp.Or(revision, "HEAD") == cmp.Or(targetRevision, "HEAD") }
	return len(o.TargetRevisions) == 0 || slices.ContainsFunc(o.TargetRevisions, isTarget)
}

// sameRepository ignores the letter case of a remote's path, as Argo CD and the forges do.
func sameRepository(a, b string) bool {
	if source.IsLocal(a) {
		return source.Canonical(a) == source.Canonical(b)
	}
	return strings.EqualFold(source.Canonical(a), source.Canonical(b))
}

// overrideFor returns the first override that matches a git source, or the zero Override.
func overrideFor(overrides []Override, repoURL, targetRevision string) Override {
	for _, override := range overrides {
		if override.matches(repoURL, targetRevision) {
			return override
		}
	}
	return Override{}
}

// chartMirror returns the URL to read in place of a chart repository or a registry, which may be its own.
func chartMirror(overrides []Override, repoURL, version string) string {
	for _, override := range overrides {
		isSame := chart.Covers(override.RepoURL, repoURL) && chart.Covers(repoURL, override.RepoURL)
		if override.URL != "" && isSame && override.coversRevision(version) {
			return override.URL
		}
	}
	return repoURL
}
