package spec

import (
	"strings"

	"github.com/Masterminds/semver/v3"
)

// prefixEnd parts a tag prefix from its range. Git allows it in no ref, so it is never part of a name.
const prefixEnd = ":"

// GitRevision returns the revision to ask a git repository for: TargetRevision, under TagPrefix if it is a version or
// a range. As in Argo CD, the prefix does not bear on any other revision, nor on a chart or an artifact.
func (s Source) GitRevision() string {
	isGit := s.Chart == "" && !s.IsOCI()
	if !isGit || s.TagPrefix == "" || s.TargetRevision == "" {
		return s.TargetRevision
	}
	if _, err := semver.NewVersion(s.TargetRevision); err == nil {
		return s.TagPrefix + s.TargetRevision
	}
	if _, err := semver.NewConstraint(s.TargetRevision); err == nil {
		return s.TagPrefix + prefixEnd + s.TargetRevision
	}
	return s.TargetRevision
}

// CutTagPrefix parts a GitRevision that is a range under a prefix. For any other, the prefix is empty.
func CutTagPrefix(revision string) (prefix, versions string) {
	if prefix, versions, found := strings.Cut(revision, prefixEnd); found {
		return prefix, versions
	}
	return "", revision
}
