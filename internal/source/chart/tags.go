package chart

import (
	"cmp"
	"context"
	"fmt"

	"oras.land/oras-go/v2/registry"
)

// find returns the manifest of a digest, a tag, or the highest version in a range.
func (c *client) find(ctx context.Context, at location, wanted string) (version string, m manifest, err error) {
	if !isRange(wanted) {
		// This needs no listing, which is slow and which some logins may not ask for.
		m, err = c.manifest(ctx, at, wanted)
		if reasonOf(err) != notFound {
			return versionOf(wanted), m, err
		}
	}
	versions, listErr := c.versions(ctx, at)
	if listErr != nil {
		return "", m, cmp.Or(err, listErr)
	}
	version, found := choose(versions, versionOf(wanted))
	if !found {
		return "", m, absentVersion(at.String(), versions, wanted)
	}
	m, err = c.manifest(ctx, at, version)
	return version, m, err
}

// isRange reports whether wanted can only be resolved against a listing.
func isRange(wanted string) bool {
	isTag := registry.Reference{Reference: tagOf(wanted)}.ValidateReferenceAsTag() == nil
	return !isTag && !validDigest.MatchString(wanted)
}

func (s *Store) resolveInRegistry(ctx context.Context, at location, wanted string) (Pin, error) {
	return withLogins(ctx, s, at, func(c *client) (Pin, error) {
		version, m, err := c.find(ctx, at, wanted)
		if err != nil {
			return Pin{}, err
		}
		if !m.isChart {
			return Pin{}, fail(at, final, fmt.Sprintf("version %s is not a Helm chart", version),
				"Check `chart`. For an artifact of plain manifests, leave `chart` out and set `repo_url` to its whole oci:// URL.")
		}
		return Pin{Version: version, Digest: m.layer}, nil
	})
}

// archiveFromRegistry asks by digest, so a tag that has moved matters only once its old content is gone.
func (s *Store) archiveFromRegistry(ctx context.Context, at location, pin Pin) ([]byte, error) {
	return withLogins(ctx, s, at, func(c *client) ([]byte, error) {
		archive, err := c.layer(ctx, at, pin.Digest, true)
		return archive, c.explainLoss(ctx, at, pin, err, func(m manifest) string { return m.layer })
	})
}

// explainLoss finds out what became of a version whose pinned content was not found.
func (c *client) explainLoss(
	ctx context.Context, at location, pin Pin, err error, digestIn func(manifest) string,
) error {
	if reasonOf(err) != notFound {
		return err
	}
	m, manifestErr := c.manifest(ctx, at, pin.Version)
	if manifestErr == nil && digestIn(m) != pin.Digest {
		return republished(at.String(), pin, digestIn(m))
	}
	if reasonOf(manifestErr) == notFound {
		if _, listErr := c.versions(ctx, at); listErr == nil {
			return withdrawn(at.String(), pin)
		}
	}
	return err
}
