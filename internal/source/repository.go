package source

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/internal/memo"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// repository is what one Store knows about one repository, however its URL is spelt.
type repository struct {
	client *client
	cache  *cache

	refs          answer[refList]
	abbreviations memo.Table[string, answer[string]]
	trees         memo.Table[string, answer[*tree]]

	wanted wantedCommits

	// These are guarded by the cache's lock.
	fetchedAll     *answer[struct{}]
	contentFetches int
	// contentFailures holds the error of a remote that would not give a commit's files.
	contentFailures map[contentSource]error
}

// contentSource is a commit, and the URL that its files are fetched from as that is spelt.
type contentSource struct{ url, commit string }

func newRepository(client *client, cache *cache) *repository {
	return &repository{
		client: client, cache: cache, fetchedAll: &answer[struct{}]{}, contentFailures: map[contentSource]error{},
	}
}

func (r *repository) resolve(ctx context.Context, remote address, revision string) (string, error) {
	refs, err := r.knownRefs(ctx, remote)
	if err != nil {
		return "", err
	}
	if commit, found := refs.choose(revision); found {
		return commit, nil
	}
	if !abbreviatedCommit.MatchString(revision) {
		return "", refs.unknownRevision(remote, revision)
	}

	digits := strings.ToLower(revision)
	commits := refs.tipsStartingWith(digits)
	if len(commits) == 1 {
		return commits[0], nil
	}
	return r.abbreviations.Of(digits).get(ctx, remote, func() (string, error) {
		if len(commits) == 0 {
			if commits, err = r.commitsStartingWith(ctx, remote, digits); err != nil {
				return "", err
			}
		}
		switch len(commits) {
		case 0:
			return "", refs.unknownRevision(remote, revision)
		case 1:
			return commits[0], nil
		default:
			return "", hint.With(fmt.Errorf("revision %q is ambiguous in %s: it may be %s",
				revision, remote, strings.Join(commits, " or ")),
				"Give the full commit as `target_revision`.")
		}
	})
}

// knownRefs lists the refs once in a run.
func (r *repository) knownRefs(ctx context.Context, remote address) (refList, error) {
	return r.refs.get(ctx, remote, func() (refList, error) { return r.listRefs(ctx, remote) })
}

func (r *repository) listRefs(ctx context.Context, remote address) (refList, error) {
	listing, err := r.client.talk(ctx, remote, func(s session) ([]byte, error) {
		return s.run(ctx, outsideRepositories(), "ls-remote", "--", s.url)
	})
	if err != nil {
		return nil, err
	}
	refs := parseRefs(string(listing))
	if len(refs) > 0 && !isFullCommit(refs[0].commit) {
		return nil, hint.With(fmt.Errorf("%s names its commits by SHA-256, which is not supported", remote),
			"Set `repo_url` to a repository in git's default format, SHA-1.")
	}
	return refs, nil
}

func (r *repository) commitsStartingWith(ctx context.Context, remote address, digits string) ([]string, error) {
	commits, err := r.cache.commitsStartingWith(ctx, digits)
	if err == nil && len(commits) > 0 {
		return commits, nil
	}
	err = r.update(ctx, remote, func() error {
		if err := r.fetchAll(ctx, remote); err != nil {
			return err
		}
		commits, err = r.cache.commitsStartingWith(ctx, digits)
		return err
	})
	return commits, err
}

func (r *repository) tree(ctx context.Context, remote address, commit string) (*tree, error) {
	return r.trees.Of(commit).get(ctx, remote, func() (t *tree, err error) {
		read := func() (err error) {
			t, err = r.cache.tree(ctx, commit)
			return err
		}
		MarkUsed(r.cache.dir)
		if err := read(); isSettled(err) {
			return t, err
		}
		r.wanted.add(commit)
		err = r.update(ctx, remote, func() error {
			return r.obtain(ctx, remote, commit, read, func() error { return r.fetchSnapshot(ctx, remote, commit) })
		})
		return t, err
	})
}

// content returns the content of one of a tree's files.
func (r *repository) content(ctx context.Context, remote address, t *tree, file *entry) (content []byte, err error) {
	read := func() (err error) {
		content, err = r.cache.blobs.read(file)
		return err
	}
	if err := read(); isSettled(err) {
		return content, err
	}
	from := contentSource{remote.written, t.commit}
	err = r.update(ctx, remote, func() error {
		// Asking again for each file would wait out a timeout each time, or lock the login out.
		if err := r.contentFailures[from]; err != nil && !isSettled(read()) {
			return err
		}
		err := r.obtain(ctx, remote, t.commit, read, func() error { return r.fetchContents(ctx, remote, t, file) })
		if isRemoteFault(err) {
			r.contentFailures[from] = err
		}
		return err
	})
	return content, err
}

// isSettled reports whether no download would change the outcome of a read from the cache.
func isSettled(err error) bool { return err == nil || errors.Is(err, limit.ErrExceeded) }

// obtain downloads no more than it takes to make a read of commit succeed. It starts with fetchLittle. Some servers
// give out neither a shallow commit nor an object by its name, and from those it takes all that they have.
// The caller holds the lock.
func (r *repository) obtain(ctx context.Context, remote address, commit string, read, fetchLittle func() error) error {
	if err := read(); isSettled(err) {
		return err // the lock's last holder has fetched it
	}
	err := fetchLittle()
	if isServerOutOfReach(err) || errors.Is(err, errUnreadable) {
		return err
	}
	if err := read(); isSettled(err) {
		return err
	}
	if err := r.fetchAll(ctx, remote); err != nil {
		return err
	}
	if err := read(); isSettled(err) {
		return err
	}
	if err := r.fetchCommit(ctx, remote, commit); err != nil {
		return err
	}
	return read()
}

// update runs change under the cache's lock. If it fails because the cache is damaged,
// it runs once more on an empty one.
func (r *repository) update(ctx context.Context, remote address, change func() error) error {
	unlock, err := r.cache.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()

	err = change()
	mayBeTheCache := err != nil && !errors.Is(err, limit.ErrExceeded) && !isRemoteFault(err)
	if mayBeTheCache && r.cache.isDamaged(ctx) {
		if err := r.cache.discard(); err != nil {
			return err
		}
		r.fetchedAll = &answer[struct{}]{}
		err = change()
	}
	if err == nil || hint.Of(err) != "" || errors.Is(err, ctx.Err()) {
		return err
	}
	return hint.With(fmt.Errorf("cannot read %s: %w", remote, err),
		"Check that `target_revision` names a commit, and that `cache_dir` has free space.")
}

func (r *repository) fetchAll(ctx context.Context, remote address) error {
	_, err := r.fetchedAll.get(ctx, remote, func() (struct{}, error) {
		// Unlike fetch, clone writes all refs to one file, so names that differ only
		// in case work on every file system.
		return struct{}{}, r.download(ctx, remote, func(s session, incoming string) ([]byte, error) {
			return s.run(ctx, "clone", "--bare", "--progress", "--template=", "--reference", r.cache.dir, "--", s.url, incoming)
		})
	})
	return err
}

func (r *repository) fetchCommit(ctx context.Context, remote address, commit string) error {
	err := r.download(ctx, remote, func(s session, incoming string) ([]byte, error) {
		if err := r.cache.lendObjects(incoming); err != nil {
			return nil, err
		}
		return s.run(ctx, "--git-dir="+incoming, "fetch", "--progress", "--no-tags", "--no-recurse-submodules",
			"--no-write-fetch-head", "--update-shallow", "--", s.url, commit+":refs/wanted")
	})
	if causeOf(err) == causeNoSuchCommit {
		return hint.With(fmt.Errorf("cannot read %s at %s: %w", remote, commit, ErrCommitGone),
			"The commit may have been lost to a force push. Plan again, and check `target_revision` if it names this commit.")
	}
	return err
}

// download lets fetch fill a repository of its own, and moves the result into the cache.
func (r *repository) download(
	ctx context.Context, remote address, fetch func(s session, incoming string) ([]byte, error),
) error {
	_, err := r.client.talk(ctx, remote, func(s session) ([]byte, error) {
		return nil, r.cache.receive(ctx, func(incoming string) error {
			_, err := fetch(s, incoming)
			return err
		})
	})
	return err
}
