// Package chart fetches charts from Helm repositories and OCI registries, and the
// artifacts behind Argo CD's oci:// sources.
//
// A version is resolved to a digest once, and content is then asked for by that digest.
// Only verified content is kept on disk. Indexes and tags are not, so none can be stale.
package chart

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/internal/memo"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// Options configure a Store.
type Options struct {
	// CacheDir defaults to terraform-provider-gitops in the user's cache directory.
	CacheDir string
	// Logins are functions that return the logins for a URL, best first, and none for another URL.
	// A function is called only when all earlier logins were refused or failed TLS. After them
	// come the user's Helm and Docker configuration, and then no login at all. A function's error
	// is reported only if no other way works.
	Logins []func(ctx context.Context, repoURL string) ([]Login, error)
}

// Pin names content for good. It holds no secret.
type Pin struct {
	// Version is the chart's version, or the artifact's tag.
	Version string `json:"version"`
	// Digest is the SHA-256 of the chart's archive, or of the artifact's manifest.
	Digest string `json:"digest"`
	// Listed is the digest in the repository's index, if that is not the archive's.
	Listed string `json:"listed,omitempty"`
}

// limits bound what a server can make a run wait for, and hold in memory.
type limits struct {
	silence                            time.Duration
	index, manifest, archive, unpacked int64
}

var defaultLimits = limits{
	silence:  web.DefaultSilence,
	index:    limit.ChartIndex,
	manifest: limit.OCIManifest,
	archive:  limit.Archive,
	unpacked: limit.ArtifactUnpacked,
}

// Store resolves versions and fetches content. It remembers every success, so make one
// per Terraform run. It is safe for concurrent use.
type Store struct {
	logins []loginSource
	limits limits
	cache  *cache

	pins    memo.Table[question, memo.Value[Pin]]
	indexes memo.Table[string, memo.Value[fetchedIndex]]
	clients memo.Table[credential, memo.Value[*client]]
}

// question is one thing to resolve. An artifact has no name.
type question struct{ repository, name, version string }

// NewStore returns a Store that has touched neither disk nor network yet.
func NewStore(options Options) *Store {
	return &Store{logins: slices.Clone(options.Logins), limits: defaultLimits, cache: &cache{configured: options.CacheDir}}
}

// Resolve pins a version of a chart, or the highest in a range. Empty means the highest that is no prerelease.
func (s *Store) Resolve(ctx context.Context, repoURL, name, version string) (Pin, error) {
	repo, err := parseChart(repoURL, name)
	if err != nil {
		return Pin{}, err
	}
	version = strings.TrimSpace(version)
	return s.pins.Of(question{repo.key(), name, version}).Get(ctx, func() (Pin, error) {
		if repo.isOCI() {
			return s.resolveInRegistry(ctx, repo.child(name), version)
		}
		return s.resolveInRepository(ctx, repo, name, version)
	})
}

// Archive returns the .tgz that pin names, from the cache if it is there.
func (s *Store) Archive(ctx context.Context, repoURL, name string, pin Pin) ([]byte, error) {
	repo, err := parseChart(repoURL, name)
	if err != nil {
		return nil, err
	}
	return s.cache.get(ctx, pin.Digest, func() ([]byte, error) {
		if repo.isOCI() {
			return s.archiveFromRegistry(ctx, repo.child(name), pin)
		}
		return s.archiveFromRepository(ctx, repo, name, pin)
	})
}

// Check reports whether the repository answers to this login. It tries no other, and
// neither uses nor changes what the Store remembers.
func (s *Store) Check(ctx context.Context, repoURL string, login Login) error {
	repo, err := parseLocation(repoURL)
	if err != nil {
		return err
	}
	c, err := s.newClient(login.credential())
	switch {
	case err != nil:
		return requestFailure(ctx, repo, err)
	case repo.isOCI():
		err = c.ping(ctx, repo)
	default:
		_, err = c.fetchIndex(ctx, repo, fetchedIndex{})
	}
	c.http.CloseIdleConnections()
	return err
}

func parseChart(repoURL, name string) (location, error) {
	repo, err := parseLocation(repoURL)
	if err != nil {
		return repo, err
	}
	if name == "" {
		err = errors.New("the name is empty")
	} else if repo.isOCI() {
		err = repo.child(name).reference().ValidateRepository()
	}
	if err != nil {
		return repo, hint.With(fmt.Errorf("%q cannot be a chart of %s: %w", name, repo, err),
			"Set `chart` to the chart's name alone. In a registry, names and paths are in lower case.")
	}
	return repo, nil
}
