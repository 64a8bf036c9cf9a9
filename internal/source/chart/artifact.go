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
	pin, err := s.resolveArtifact(ctx, at, revision)
	return pin, explainWholeURL(err)
}

func (s *Store) resolveArtifact(ctx context.Context, at location, revision string) (Pin, error) {
	revision = cmp.Or(strings.TrimSpace(revision), "latest")
	if validDigest.MatchString(revision) {
		return Pin{Version: revision, Digest: revision}, nil
	}
	return s.pins.Of(question{repository: at.key(), version: revision}).Get(ctx, func() (Pin, error) {
		return withLogins(ctx, s, at, func(c *client) (Pin, error) {
			version, m, err := c.find(ctx, at, revision)
			return Pin{Version: version, Digest: m.digest()}, err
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
	return s.openArtifact(ctx, at, pin)
}

func (s *Store) openArtifact(ctx context.Context, at location, pin Pin) (fs.FS, error) {
	m, err := s.cache.manifest(ctx, at, pin.Digest, func(digest string) ([]byte, error) {
		return withLogins(ctx, s, at, func(c *client) ([]byte, error) {
			content, err := c.downloadManifest(ctx, at, digest)
			if pin.Version == pin.Digest && reasonOf(err) == notFound {
				return nil, fail(at, notFound, "it has no digest "+pin.Digest,
					"Check `repo_url` and the digest in `target_revision`.")
			}
			return content, c.explainLoss(ctx, at, pin, err, manifest.digest)
		})
	})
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

// explainWholeURL adds a likely cause to the next step for an artifact that a registry does not admit to having.
func explainWholeURL(err error) error {
	why := reasonOf(err)
	if why != notFound && why != refused {
		return err
	}
	return hint.With(&failure{why, err.Error()}, "%s In an Argo CD manifest, an oci:// URL names the whole artifact "+
		"and `chart` is ignored: add the chart's name to the URL, or leave out oci://.", hint.Of(err))
}
