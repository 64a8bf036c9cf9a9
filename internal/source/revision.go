package source

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/spelling"
)

const (
	branchPrefix = "refs/heads/"
	tagPrefix    = "refs/tags/"

	revisionHint = "Set `target_revision` to a branch, a tag, a commit, or a version range such as 1.2.*."
)

var abbreviatedCommit = regexp.MustCompile(`^[0-9A-Fa-f]{7,40}$`)

func isFullCommit(revision string) bool {
	return len(revision) == 40 && abbreviatedCommit.MatchString(revision)
}

type ref struct{ name, commit string }

// refList is a repository's refs in the order in which it lists them.
type refList []ref

// parseRefs reads the output of ls-remote. An annotated tag gets the commit that it points to.
func parseRefs(listing string) refList {
	var refs refList
	positions := map[string]int{}
	for line := range strings.Lines(listing) {
		commit, name, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if !ok {
			continue
		}
		name = strings.TrimSuffix(name, "^{}")
		if i, peeled := positions[name]; peeled {
			refs[i].commit = commit
			continue
		}
		positions[name] = len(refs)
		refs = append(refs, ref{name, commit})
	}
	return refs
}

func (r ref) shortName() string {
	for _, prefix := range []string{branchPrefix, tagPrefix, "refs/remotes/", "refs/"} {
		if short, ok := strings.CutPrefix(r.name, prefix); ok {
			return short
		}
	}
	return r.name
}

// choose follows Argo CD: empty is HEAD, a version range stands for its highest tag,
// and of the refs with that name the first one listed wins.
func (refs refList) choose(revision string) (commit string, found bool) {
	prefix, revision := spec.CutTagPrefix(revision)
	name := cmp.Or(refs.highestTag(prefix, revision), revision, "HEAD")
	for _, r := range refs {
		if r.name == name || r.shortName() == name {
			return r.commit, true
		}
	}
	return "", false
}

// nameOf returns the full name of the ref that revision names, or "". Like choose, it takes the first.
func (refs refList) nameOf(revision string) string {
	for _, r := range refs {
		if r.name != "HEAD" && (r.name == revision || r.shortName() == revision) {
			return r.name
		}
	}
	return ""
}

// highestTag returns "" if revision is no range, or no tag that starts with prefix is in it.
func (refs refList) highestTag(prefix, revision string) string {
	if _, err := semver.NewVersion(revision); err == nil || revision == "" {
		return "" // "1.2" is a name, not a range
	}
	versions, err := semver.NewConstraint(revision)
	if err != nil {
		return ""
	}
	var highest *semver.Version
	for _, tag := range refs.names(tagPrefix + prefix) {
		v, err := semver.NewVersion(tag)
		if err != nil || !versions.Check(v) {
			continue
		}
		if highest == nil || v.GreaterThan(highest) {
			highest = v
		}
	}
	if highest == nil {
		return ""
	}
	return prefix + highest.Original()
}

// tipsStartingWith returns the distinct commits that refs point to and that start with digits.
func (refs refList) tipsStartingWith(digits string) []string {
	var commits []string
	for _, r := range refs {
		if strings.HasPrefix(r.commit, digits) && !slices.Contains(commits, r.commit) {
			commits = append(commits, r.commit)
		}
	}
	return commits
}

func (refs refList) names(prefix string) []string {
	var names []string
	for _, r := range refs {
		if name, ok := strings.CutPrefix(r.name, prefix); ok {
			names = append(names, name)
		}
	}
	return names
}

func (refs refList) unknownRevision(remote address, revision string) error {
	revision = cmp.Or(revision, "HEAD")
	if len(refs) == 0 {
		return hint.With(fmt.Errorf("revision %q is not in %s: the repository is empty", revision, remote),
			"Push a commit to it, or check `repo_url`.")
	}
	return hint.With(fmt.Errorf("revision %q is not in %s; nearest branches: %s; nearest tags: %s", revision, remote,
		spelling.Nearest(refs.names(branchPrefix), revision), spelling.Nearest(refs.names(tagPrefix), revision)), revisionHint)
}
