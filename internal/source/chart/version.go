package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	nearestShown = 5
	versionHint  = "Set `target_revision` to one of these versions, or to a range such as 1.2.*."
)

// IsExact reports whether version names one version. As in Helm, 1.2 is a range.
func IsExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(strings.TrimSpace(version), "v"))
	return err == nil
}

// choose follows Helm: a version spelt just so, else the highest in the range. So 1.2.3
// finds v1.2.3, and a prerelease is found only by a range that has one.
func choose(available []string, wanted string) (version string, found bool) {
	if wanted != "" && slices.Contains(available, wanted) {
		return wanted, true
	}
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return "", false
	}
	// A range ignores build metadata, but an exact version that names a build must get that build.
	_, build, _ := strings.Cut(wanted, "+")
	takesAnyBuild := build == "" || !IsExact(wanted)
	for _, v := range newestFirst(available) {
		if constraint.Check(v) && (takesAnyBuild || v.Metadata() == build) {
			return v.Original(), true
		}
	}
	return "", false
}

func newestFirst(available []string) []*semver.Version {
	var versions []*semver.Version
	for _, text := range available {
		if v, err := semver.NewVersion(text); err == nil {
			versions = append(versions, v)
		}
	}
	slices.SortStableFunc(versions, func(a, b *semver.Version) int { return b.Compare(a) })
	return versions
}

// nearest returns the versions on both sides of the first one that wanted mentions, or else the newest.
func nearest(available []string, wanted string) []string {
	versions := newestFirst(available)
	if len(versions) == 0 {
		return available[:min(nearestShown, len(available))]
	}
	position := 0
	if target := firstMentioned(wanted); target != nil {
		for position < len(versions) && versions[position].GreaterThan(target) {
			position++
		}
	}
	start := max(0, min(position-nearestShown/2, len(versions)-nearestShown))
	var names []string
	for _, v := range versions[start:min(start+nearestShown, len(versions))] {
		names = append(names, v.Original())
	}
	return names
}

func firstMentioned(wanted string) *semver.Version {
	numbers := strings.FieldsFunc(wanted, func(r rune) bool { return r != '.' && (r < '0' || r > '9') })
	if len(numbers) == 0 {
		return nil
	}
	version, _ := semver.NewVersion(strings.TrimRight(numbers[0], "."))
	return version
}

func absentVersion(subject string, available []string, wanted string) error {
	missing := fmt.Sprintf("no version %q", wanted)
	if wanted == "" {
		missing = "no version that is not a prerelease"
	}
	listed := cmp.Or(strings.Join(nearest(available, wanted), ", "), "none")
	return hint.With(absence{fmt.Errorf("%s has %s; nearest versions: %s", subject, missing, listed)}, versionHint)
}

// A tag cannot hold a plus sign, so Helm writes an underscore.
func tagOf(version string) string { return strings.ReplaceAll(version, "+", "_") }

// versionOf leaves a tag that is no version, such as nightly_build, as it is.
func versionOf(tag string) string {
	if version := strings.ReplaceAll(tag, "_", "+"); IsExact(version) {
		return version
	}
	return tag
}
