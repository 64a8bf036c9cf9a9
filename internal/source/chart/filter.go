package chart

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// HighestTag returns an artifact's highest version in a range, among the tags that match a regular expression.
func (s *Store) HighestTag(ctx context.Context, ociURL, versions, filter string) (string, error) {
	at, err := parseArtifact(ociURL)
	if err != nil {
		return "", err
	}
	pattern, err := regexp.Compile(filter)
	if err != nil {
		return "", hint.With(fmt.Errorf("semverFilter: %w", err), "Correct the regular expression.")
	}
	all, err := withLogins(ctx, s, at, func(c *client) ([]string, error) { return c.versions(ctx, at) })
	if err != nil {
		return "", err
	}
	matching := slices.DeleteFunc(all, func(version string) bool { return !pattern.MatchString(tagOf(version)) })
	version, found := choose(matching, versions)
	if !found {
		return "", hint.With(fmt.Errorf("%s has no tag in the range %s that matches %s", at, versions, filter),
			"Correct semver or semverFilter.")
	}
	return version, nil
}
