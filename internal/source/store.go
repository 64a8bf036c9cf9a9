// Package source turns a repository URL and a revision into files.
//
// Remote work is done by the git program, so that the user's credential helpers,
// URL rewrites and SSH set-up apply. Commits are read straight from a cache of bare
// repositories; nothing is ever checked out.
package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// ErrCommitGone is wrapped by Open when the remote answers but lacks the commit.
var ErrCommitGone = errors.New("the repository does not have the commit")

// Options configure a Store.
type Options struct {
	// CacheDir defaults to terraform-provider-gitops in the user's cache directory.
	CacheDir    string
	Credentials []Credential
}

// Store resolves revisions and opens commits. It remembers every answer, so make
// one per Terraform run. It is safe for concurrent use.
type Store struct {
	cacheDir string
	client   *client

	mu           sync.Mutex
	repositories map[string]*repository
	// upstreams holds the address that a clone was made from, by the clone's storeKey.
	upstreams sync.Map
}

// NewStore returns a Store that has touched neither disk nor network yet.
func NewStore(options Options) *Store {
	s := &Store{
		cacheDir:     options.CacheDir,
		client:       &client{credentials: slices.Clone(options.Credentials), limits: defaultLimits},
		repositories: map[string]*repository{},
	}
	for _, credential := range options.Credentials {
		s.AllowAskPass(credential.URL)
	}
	return s
}

// Resolve returns the full commit that targetRevision names, by Argo CD's rules.
func (s *Store) Resolve(ctx context.Context, repoURL, targetRevision string) (commit string, err error) {
	remote, err := parseRemote(repoURL)
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(targetRevision, "-") {
		return "", hint.With(fmt.Errorf("revision %q of %s looks like a command-line option", targetRevision, remote),
			revisionHint)
	}
	if isFullCommit(targetRevision) {
		return strings.ToLower(targetRevision), nil
	}
	repo, err := s.repository(remote)
	if err != nil {
		return "", asFailure(err)
	}
	commit, err = repo.resolve(ctx, remote, targetRevision)
	return commit, asFailure(err)
}

// RefName returns the full name of the branch or tag that targetRevision names, or "" for a
// commit or a version range. It is "" for HEAD too, since the listing does not say which branch that is.
func (s *Store) RefName(ctx context.Context, repoURL, targetRevision string) (string, error) {
	remote, err := parseRemote(repoURL)
	if err != nil || isFullCommit(targetRevision) {
		return "", err
	}
	repo, err := s.repository(remote)
	if err != nil {
		return "", asFailure(err)
	}
	refs, err := repo.knownRefs(ctx, remote)
	if err != nil {
		return "", asFailure(err)
	}
	return refs.nameOf(targetRevision), nil
}

// Open returns the files of a commit, fetching it unless it is in the cache. The
// result outlives ctx, and also implements fs.ReadDirFS, fs.ReadFileFS, fs.StatFS
// and fs.ReadLinkFS.
func (s *Store) Open(ctx context.Context, repoURL, commit string) (fs.FS, error) {
	return s.OpenAllowing(ctx, repoURL, commit, nil)
}

// OpenAllowing is Open, and lets submodules name the file:// URLs that allowsLocal accepts.
func (s *Store) OpenAllowing(
	ctx context.Context, repoURL, commit string, allowsLocal func(repoURL string) bool,
) (fs.FS, error) {
	remote, err := parseRemote(repoURL)
	if err != nil {
		return nil, err
	}
	if !isFullCommit(commit) {
		return nil, hint.With(fmt.Errorf("%q is not a full commit of %s", commit, remote), revisionHint)
	}
	root, err := s.root(ctx, remote, strings.ToLower(commit))
	if err != nil {
		return nil, asFailure(err)
	}
	return &commitFS{store: s, root: root, allowsLocal: allowsLocal}, nil
}

// root returns the top directory of a commit.
func (s *Store) root(ctx context.Context, remote address, commit string) (node, error) {
	repo, err := s.repository(remote)
	if err != nil {
		return node{}, err
	}
	tree, err := repo.tree(ctx, remote, commit)
	if err != nil {
		return node{}, err
	}
	return node{entry: tree.root, origin: &origin{repo: repo, remote: remote, tree: tree}}, nil
}

func (s *Store) repository(remote address) (*repository, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := remote.storeKey()
	if repo, ok := s.repositories[key]; ok {
		return repo, nil
	}
	cache, err := newCache(s.cacheDir, key)
	if err != nil {
		return nil, err
	}
	s.repositories[key] = newRepository(s.client, cache)
	return s.repositories[key], nil
}
