package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// checkout is the user's clone. It is only ever read.
type checkout struct {
	// top is its top directory, with symbolic links resolved, and spelt that directory as the user reached it.
	top, spelt string
	// refs returns what listRefs has found at its first call.
	refs func() []ref
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	output, err := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...).Output()
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return strings.TrimSuffix(string(output), "\n"), err
}

func checkoutAt(ctx context.Context, dir string) (*checkout, error) {
	output, err := git(ctx, dir, "rev-parse", "--show-toplevel", "--show-cdup")
	if err != nil {
		return nil, hint.With(fmt.Errorf("%s is not in a git checkout: %w", dir, err),
			"Run this in a clone of the repository, or give two directories and --repo.")
	}
	top, up, _ := strings.Cut(output, "\n")
	c := &checkout{top: filepath.FromSlash(top), spelt: filepath.Join(dir, up)}
	if resolved(c.spelt) != c.top {
		c.spelt = c.top
	}
	c.refs = sync.OnceValue(func() []ref { return c.listRefs(ctx) })
	return c, nil
}

// topOf returns the top of the checkout that a directory is in, or else the directory.
func topOf(ctx context.Context, dir string) string {
	if clone, err := checkoutAt(ctx, dir); err == nil {
		return clone.top
	}
	return dir
}

// resolved resolves the symbolic links in as much of a path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(resolved(dir), filepath.Base(path))
	}
	return path
}

// lines returns the lines that a git command prints. A failure counts as no lines.
func (c *checkout) lines(ctx context.Context, args ...string) []string {
	output, _ := git(ctx, c.top, args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == '\n' || r == 0 })
}

// commit returns "" for a revision that the checkout lacks. CI often has a branch only as origin's.
func (c *checkout) commit(ctx context.Context, revision string) string {
	if c == nil || strings.HasPrefix(revision, "-") {
		return ""
	}
	for _, name := range []string{revision, "refs/remotes/origin/" + revision} {
		if commit, err := git(ctx, c.top, "rev-parse", "--verify", "--quiet", name+"^{commit}"); err == nil {
			return commit
		}
	}
	return ""
}

func fileURL(dir string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}).String()
}

// urls are those by which a manifest may name this repository.
func (c *checkout) urls(ctx context.Context) []string {
	urls := []string{fileURL(c.top), fileURL(c.spelt), c.top, c.spelt, "."}
	for _, setting := range c.lines(ctx, "config", "--get-regexp", `^remote\..*\.(url|pushurl)$`) {
		_, remote, _ := strings.Cut(setting, " ")
		urls = append(urls, remote)
		if filepath.IsAbs(remote) {
			urls = append(urls, fileURL(remote))
		}
	}
	return urls
}

// ref is a branch or a tag, by the name that a manifest would use.
type ref struct {
	name, commit string
	isTag        bool
	// target is the branch that a remote's HEAD stands for.
	target string
}

// listRefs has the remotes' branches first, since those are what a cluster would get.
func (c *checkout) listRefs(ctx context.Context) []ref {
	var refs []ref
	const format = "--format=%(objectname) %(refname) %(symref)"
	lines := c.lines(ctx, "for-each-ref", "--sort=-refname", format, "refs/heads", "refs/remotes", "refs/tags")
	for _, line := range lines {
		commit, names, _ := strings.Cut(line, " ")
		name, target, _ := strings.Cut(names, " ")
		refs = append(refs, ref{
			name:   branchName(name),
			commit: commit,
			isTag:  strings.HasPrefix(name, "refs/tags/"),
			target: branchName(target),
		})
	}
	return refs
}

func branchName(ref string) string {
	if rest, isRemote := strings.CutPrefix(ref, "refs/remotes/"); isRemote {
		_, name, _ := strings.Cut(rest, "/")
		return name
	}
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/tags/")
}

// defaults returns the names that stand for the default branch.
func (c *checkout) defaults() []string {
	names := []string{"HEAD", "main", "master"}
	if c == nil {
		return names
	}
	for _, ref := range c.refs() {
		if ref.target != "" {
			names = append(names, ref.target)
		}
	}
	return names
}

// followed returns the revisions that mean "this repository as it moves": the default branch, and the
// branches that are compared. A source at any other revision is pinned, and a merge does not move it.
func (c *checkout) followed(ctx context.Context, base, target *side) []string {
	names := c.defaults()
	if branch := c.branchOf(ctx, target); branch != "" {
		names = append(names, branch)
	}
	if branch := c.branchOf(ctx, base); branch != "" {
		names = append(names, branch)
	} else {
		// The base names no branch, so it stands for every branch that is at its commit.
		for _, ref := range c.refs() {
			if !ref.isTag && ref.commit == base.commit {
				names = append(names, ref.name)
			}
		}
	}
	for _, name := range slices.Clone(names) {
		names = append(names, "refs/heads/"+name)
	}
	return names
}

// branchOf returns the branch that a side names, as main~1 names main, or "". A directory names the current branch.
func (c *checkout) branchOf(ctx context.Context, s *side) string {
	revision := "HEAD"
	if s.commit != "" {
		revision = s.name
		if end := strings.IndexAny(s.name, "~^"); end >= 0 {
			revision = s.name[:max(1, end)]
		}
	}
	fullNames := func(name string) []string {
		return c.lines(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", name)
	}
	refs := fullNames(revision)
	if len(refs) == 0 {
		refs = fullNames("refs/remotes/origin/" + revision)
	}
	if len(refs) != 1 || refs[0] == "HEAD" || strings.HasPrefix(refs[0], "refs/tags/") {
		return ""
	}
	return branchName(refs[0])
}

// mirrors read the repository's pinned revisions from the checkout, which needs no login.
// What a shallow clone lacks comes from the remote.
func (c *checkout) mirrors(ctx context.Context) []pin.Override {
	var mirrors []pin.Override
	var tags []string
	for _, ref := range c.refs() {
		if ref.isTag {
			tags = append(tags, ref.name)
		} else {
			mirrors = append(mirrors, pin.Override{
				TargetRevisions: []string{ref.name}, URL: fileURL(c.top), Revision: ref.commit,
			})
		}
	}
	if !slices.Equal(c.lines(ctx, "rev-parse", "--is-shallow-repository"), []string{"true"}) {
		return append(mirrors, pin.Override{URL: fileURL(c.top)})
	}
	if len(tags) > 0 {
		return append(mirrors, pin.Override{TargetRevisions: tags, URL: fileURL(c.top)})
	}
	return mirrors
}

// ignored returns a test for the files that git ignores in the working tree.
func (c *checkout) ignored(ctx context.Context) func(name string) bool {
	names := map[string]bool{}
	for _, name := range c.lines(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory") {
		names[strings.TrimSuffix(name, "/")] = true
	}
	return func(name string) bool { return names[name] }
}

// gaps warns of what a sparse checkout or a submodule leaves out of the working tree, if that is a side.
func (c *checkout) gaps(ctx context.Context, base, target *side) []report.Item {
	if c == nil || base.dir != c.top && target.dir != c.top {
		return nil
	}
	var absent []string
	for _, line := range c.lines(ctx, "ls-files", "-z", "-t", "--stage") {
		state, name, _ := strings.Cut(line, "\t")
		path := filepath.Join(c.top, name)
		isOutsideSparse := strings.HasPrefix(state, "S ")
		isSubmodule := strings.Contains(state, " 160000 ")
		if isOutsideSparse {
			if _, err := os.Lstat(path); err != nil {
				absent = append(absent, name)
			}
		} else if isSubmodule {
			if entries, err := os.ReadDir(path); err == nil && len(entries) == 0 {
				absent = append(absent, name)
			}
		}
	}
	if len(absent) == 0 {
		return nil
	}
	text := "is not checked out"
	if len(absent) > 1 {
		text += fmt.Sprintf(" (%d such paths in all)", len(absent))
	}
	text += ". What is absent counts as deleted: check it out, or compare two revisions."
	return []report.Item{{Subject: absent[0], Text: text}}
}

// explain adds the next step to a failure to read a commit of a partial clone.
func (c *checkout) explain(ctx context.Context, err error) error {
	if err == nil || len(c.lines(ctx, "config", "--get-regexp", `^remote\..*\.partialclonefilter$`)) == 0 {
		return err
	}
	// The hint in err is about a remote, so only its text is kept.
	return hint.With(errors.New(err.Error()), "This is a partial clone, which lacks files of the commit. "+
		"Clone it without --filter, or check both sides out and give their directories.")
}
