package chart

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/spelling"
)

// fetchedIndex is a repository's index as it was when it was asked for.
type fetchedIndex struct {
	index
	asked time.Time
	etag  string
	// authority verified the repository, and is lent to the servers that its index links to.
	authority string
}

func (c *client) fetchIndex(ctx context.Context, repo location, earlier fetchedIndex) (fetchedIndex, error) {
	at := repo.child("index.yaml")
	header := http.Header{"Cache-Control": {"no-cache"}}
	if earlier.etag != "" {
		// Last-Modified would not do: it misses a change within the same second.
		header.Set("If-None-Match", earlier.etag)
	}
	fetched := fetchedIndex{asked: time.Now(), authority: c.credential.trust.CACertificate}
	file, err := c.get(ctx, at, header, c.limits.index)
	switch {
	case err != nil:
		return fetched, err
	case file.unchanged:
		fetched.index, fetched.etag = earlier.index, earlier.etag
		return fetched, nil
	case isHTML(file.content):
		return fetched, htmlPage(at, "an index")
	}
	fetched.etag = file.etag
	if fetched.index, err = parseIndex(file.content); err != nil {
		return fetched, fail(at, final, err.Error(),
			"Set `repo_url` to the address that `helm repo add` is given, or have the index rebuilt.")
	}
	return fetched, nil
}

// index returns the index that this run has, unless it was asked for before notBefore.
func (s *Store) index(ctx context.Context, repo location, notBefore time.Time) (fetchedIndex, error) {
	var earlier fetchedIndex
	isRecent := func(known fetchedIndex) bool {
		earlier = known
		return !known.asked.Before(notBefore)
	}
	return s.indexes.Of(repo.key()).GetIf(ctx, isRecent, func() (fetchedIndex, error) {
		return withLogins(ctx, s, repo, func(c *client) (fetchedIndex, error) {
			return c.fetchIndex(ctx, repo, earlier)
		})
	})
}

// withIndex runs read on the run's index. If that fails and the index is from before
// this call, it runs once more on a new one: something may have been published since.
func withIndex[T any](
	ctx context.Context, s *Store, repo location, read func(fetchedIndex) (T, error),
) (result T, err error) {
	called := time.Now()
	first, err := s.index(ctx, repo, time.Time{})
	if err != nil {
		return result, err
	}
	result, err = read(first)
	mayBeStale := first.asked.Before(called)
	if err == nil || !mayBeStale || ctx.Err() != nil {
		return result, err
	}
	second, indexErr := s.index(ctx, repo, called)
	if indexErr != nil {
		return result, indexErr
	}
	if second.etag != "" && second.etag == first.etag {
		return result, err
	}
	return read(second)
}

func (s *Store) resolveInRepository(ctx context.Context, repo location, name, wanted string) (Pin, error) {
	return withIndex(ctx, s, repo, func(i fetchedIndex) (Pin, error) {
		if i.index[name] == nil {
			return Pin{}, hint.With(absence{fmt.Errorf("chart %q is not in %s; nearest charts: %s",
				name, repo, spelling.Nearest(i.names(), name))},
				"Set `chart` to one of the repository's charts, or check `repo_url`.")
		}
		listed := i.versions(name)
		versions := make([]string, len(listed))
		for n, entry := range listed {
			versions[n] = entry.Version
		}
		version, found := choose(versions, wanted)
		if !found {
			return Pin{}, absentVersion(chartIn(repo, name), versions, wanted)
		}
		return s.pinVersion(ctx, repo, i, listed[slices.Index(versions, version)])
	})
}

// pinVersion pins the bytes that are served. Helm and Flux never compare them with the index, so
// well-known repositories have published digests that are stale.
func (s *Store) pinVersion(ctx context.Context, repo location, i fetchedIndex, entry chartVersion) (Pin, error) {
	link, err := linkOf(repo, entry)
	if err != nil {
		return Pin{}, err
	}
	if link.isOCI() {
		// Such an index may list the digest of the manifest or of the archive; the registry knows.
		pin, err := s.resolveInRegistry(ctx, link.location, cmp.Or(link.reference, entry.Version))
		return Pin{Version: entry.Version, Digest: pin.Digest}, err
	}
	download := func() ([]byte, error) { return s.downloadArchive(ctx, link.location, i) }
	var archive []byte
	if entry.digest() != "" {
		archive, err = s.cache.get(ctx, entry.digest(), download)
	} else if archive, err = download(); err == nil {
		err = s.cache.put(archive)
	}
	if err != nil {
		return Pin{}, err
	}
	pin := Pin{Version: entry.Version, Digest: digestOf(archive)}
	if entry.digest() != pin.Digest {
		pin.Listed = entry.digest()
	}
	return pin, nil
}

func (s *Store) archiveFromRepository(ctx context.Context, repo location, name string, pin Pin) ([]byte, error) {
	return withIndex(ctx, s, repo, func(i fetchedIndex) ([]byte, error) {
		listed := i.versions(name)
		position := slices.IndexFunc(listed, func(entry chartVersion) bool { return entry.Version == pin.Version })
		if position < 0 {
			return nil, withdrawn(chartIn(repo, name), pin)
		}
		entry := listed[position]
		link, err := linkOf(repo, entry)
		switch {
		case err != nil:
			return nil, err
		case link.isOCI():
			inRegistry := Pin{Version: cmp.Or(link.reference, pin.Version), Digest: pin.Digest}
			return s.archiveFromRegistry(ctx, link.location, inRegistry)
		}
		archive, err := s.downloadArchive(ctx, link.location, i)
		if err == nil && digestOf(archive) != pin.Digest {
			return nil, republished(chartIn(repo, name), pin, digestOf(archive))
		}
		return archive, err
	})
}

func (s *Store) downloadArchive(ctx context.Context, at location, i fetchedIndex) ([]byte, error) {
	return withLogins(ctx, s, at, func(c *client) ([]byte, error) {
		// Some servers label a .tgz as gzip-encoded, and Go would then unzip it.
		file, err := c.get(ctx, at, http.Header{"Accept-Encoding": {"identity"}}, s.limits.archive)
		if err == nil {
			_, err = s.limits.unpack(at, file.content, "", true)
		}
		return file.content, err
	}, trust{Trust: web.Trust{CACertificate: i.authority}})
}

func chartIn(repo location, name string) string { return fmt.Sprintf("chart %q in %s", name, repo) }

// link is where an index says that a version of a chart is.
type link struct {
	location
	reference string // the tag or digest, in a registry
}

// linkOf takes the first URL, as Helm does.
func linkOf(repo location, entry chartVersion) (l link, err error) {
	u, err := url.Parse(entry.URLs[0])
	if err == nil && u.Scheme == schemeOCI {
		repository, digest, _ := strings.Cut(u.Path, "@")
		repository, tag, _ := strings.Cut(repository, ":")
		u.Path, u.RawPath = repository, ""
		l.reference = cmp.Or(digest, tag)
	}
	if err == nil {
		l.location, err = repo.follow(u)
	}
	if err != nil {
		return l, fail(repo.child("index.yaml"),
			final, fmt.Sprintf("the URL of version %s is not a valid http(s) or oci one", entry.Version),
			"Have the index corrected, or set `target_revision` to another version.")
	}
	return l, nil
}
