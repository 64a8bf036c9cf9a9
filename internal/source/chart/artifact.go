package chart

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// ResolveArtifact pins a tag, a digest, or the highest tag in a range. Empty means the tag latest.
func (s *Store) ResolveArtifact(ctx context.Context, ociURL, revision string) (Pin, error) {
	at, err := parseArtifact(ociURL)
	if err != nil {
		return Pin{}, err
	}
	revision = cmp.Or(strings.TrimSpace(revision), "latest")
	if validDigest.MatchString(revision) {
		return Pin{Version: revision, Digest: revision}, nil
	}
	return s.pins.Of(question{repository: at.key(), version: revision}).Get(ctx, func() (Pin, error) {
		return withLogins(ctx, s, at, func(c *client) (Pin, error) {
			version, m, err := c.find(ctx, at, revision)
			if err != nil {
				return Pin{}, err
			}
			return Pin{Version: version, Digest: m.digest()}, s.cache.put(m.content)
		})
	})
}

// OpenArtifact returns the files of an artifact, in memory; of a chart, those in its directory.
// The result also implements fs.ReadDirFS, fs.ReadFileFS, fs.StatFS and fs.ReadLinkFS.
func (s *Store) OpenArtifact(ctx context.Context, ociURL string, pin Pin) (fs.FS, error) {
	at, err := parseArtifact(ociURL)
	if err != nil {
		return nil, err
	}
	content, err := s.cache.get(ctx, pin.Digest, func() ([]byte, error) {
		return withLogins(ctx, s, at, func(c *client) ([]byte, error) {
			m, err := c.manifest(ctx, at, pin.Digest)
			if pin.Version == pin.Digest && reasonOf(err) == notFound {
				return nil, fail(at, notFound, "it has no digest "+pin.Digest,
					"Check `repo_url` and the digest in `target_revision`.")
			}
			return m.content, c.explainLoss(ctx, at, pin, err, manifest.digest)
		})
	})
	if err != nil {
		return nil, err
	}
	m, err := parseManifest(at, content)
	if err != nil {
		return nil, err
	}
	archive, err := s.cache.get(ctx, m.layer, func() ([]byte, error) {
		return withLogins(ctx, s, at, func(c *client) ([]byte, error) {
			archive, err := c.layer(ctx, at, m.layer, m.isChart)
			return archive, c.explainLoss(ctx, at, pin, err, manifest.digest)
		})
	})
	if err != nil {
		return nil, err
	}
	return s.limits.unpack(at, archive, "", m.isChart)
}

func parseArtifact(ociURL string) (location, error) {
	at, err := parseLocation(ociURL)
	if err == nil && (!at.isOCI() || at.path() == "") {
		err = hint.With(fmt.Errorf("%s is not an artifact in a registry", at), "Write `repo_url` as oci://host/path/name.")
	}
	return at, err
}
