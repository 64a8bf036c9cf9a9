package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// side is the repository as the base or the target has it: a commit, or a directory.
type side struct {
	// name is what the user has called it.
	name        string
	commit, dir string

	place *place
	search
	// missing are the roots that the user has named and this side lacks.
	missing []string
	forest  forest
	// argoCD holds the settings that its files state. It is empty if the user has given others.
	argoCD foundSettings
	// knownClusters are those that its sets were given.
	knownClusters []spec.Cluster
}

func (s *side) String() string {
	switch {
	case s.commit == "" && s.name == ".":
		return "the working tree"
	case s.commit == "":
		return "the directory " + s.name
	case strings.HasPrefix(s.commit, s.name):
		return s.commit[:10]
	}
	return s.name + " (" + s.commit[:10] + ")"
}

// findSides looks for the checkout where the sides are, then where the roots are, then in the working directory.
func (c *diffCommand) findSides(
	ctx context.Context, p Process, roots []string,
) (clone *checkout, base, target *side, err error) {
	places := []string{p.path(c.target), p.path(c.base)}
	for _, name := range roots {
		places = append(places, filepath.Dir(p.path(name)))
	}
	for _, dir := range append(places, p.Dir) {
		if !isDirectory(dir) {
			continue
		}
		clone, notFound := checkoutAt(ctx, dir)
		base, baseErr := p.sideOf(ctx, clone, "--base", c.base)
		target, targetErr := p.sideOf(ctx, clone, "--target", c.target)
		if baseErr == nil && targetErr == nil {
			return clone, base, target, c.toMergeBase(ctx, clone, base, target)
		}
		err = cmp.Or(notFound, baseErr, targetErr)
	}
	return nil, nil, nil, err
}

func (p Process) sideOf(ctx context.Context, clone *checkout, flag, name string) (*side, error) {
	s := &side{name: name, commit: clone.commit(ctx, name)}
	switch isDir := isDirectory(p.path(name)); {
	case isDir && s.commit != "":
		return nil, hint.With(fmt.Errorf("%s %s is both a revision and a directory", flag, name),
			"Write ./%s for the directory, or %s~0 for the revision.", name, name)
	case isDir && clone != nil && p.path(name) == p.Dir:
		s.dir = clone.top
	case isDir:
		s.dir = resolved(p.path(name))
	case s.commit == "":
		return nil, hint.With(fmt.Errorf("%s %s is neither a revision of this checkout nor a directory", flag, name),
			"Check the spelling, and fetch it if this is a shallow clone: actions/checkout needs fetch-depth: 0.")
	}
	return s, nil
}

func (c *diffCommand) toMergeBase(ctx context.Context, clone *checkout, base, target *side) (err error) {
	if !c.mergeBase {
		return nil
	}
	if base.commit == "" {
		return errors.New("--merge-base needs a revision as --base")
	}
	base.commit, err = git(ctx, clone.top, "merge-base", base.commit, cmp.Or(target.commit, "HEAD"))
	if err != nil {
		return hint.With(fmt.Errorf("%s and %s have no common ancestor in this checkout", base.name, target.name),
			"Fetch more of their history.")
	}
	return nil
}

// redirect is the override that reads the repository from this side.
func (s *side) redirect(clone *checkout, revisions []string) pin.Override {
	if s.commit == "" {
		return pin.Override{TargetRevisions: revisions, Path: s.dir}
	}
	return pin.Override{TargetRevisions: revisions, URL: fileURL(clone.top), Revision: s.commit}
}

// open gives the side its files.
func (s *side) open(ctx context.Context, run *plan.Run, own ownRepository) (err error) {
	var files fs.FS
	if s.commit != "" {
		files, err = run.Sources.Open(ctx, fileURL(own.clone.top), s.commit)
		err = own.clone.explain(ctx, err)
	} else {
		files, err = source.OpenDirectory(s.dir)
	}
	s.place = newPlace(files, thisSide)
	s.place.fluxURL = fileURL(s.dir)
	if own.clone != nil {
		s.place.fluxURL = fileURL(own.clone.top)
	}
	s.place.mayBeMeantBy = own.mayBeMeantBy
	if own.clone != nil && s.dir == own.clone.top {
		s.place.skips = own.clone.ignored(ctx)
	}
	return err
}

// findRoots reads the roots that have these names within the repository.
func (s *side) findRoots(ctx context.Context, names []string) {
	for _, name := range names {
		var found search
		info, err := fs.Stat(s.place.files, name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			s.missing = append(s.missing, name)
			continue
		case err == nil && info.IsDir():
			found, err = s.place.search(ctx, name)
		case err == nil:
			found, err = s.place.searchFile(ctx, name)
		}
		s.add(found)
		if err != nil {
			s.unreadable[name] = err
		}
	}
}

// keepBrokenRoots gives the side each root of the base whose file it cannot read. A slip there is no removal of a tree.
func (s *side) keepBrokenRoots(base *side) {
	for _, r := range base.roots {
		err := s.unreadable[r.file()]
		if err == nil || base.unreadable[r.file()] != nil {
			continue
		}
		if !slices.ContainsFunc(s.roots, func(own *root) bool { return own.String() == r.String() }) {
			s.roots = append(s.roots, &root{Root: r.Root, manifest: r.manifest, invalid: err})
		}
	}
}

func (s *side) hasRootIn(file string) bool {
	return slices.ContainsFunc(s.roots, func(r *root) bool { return r.file() == file })
}

// locate returns a root's name within the repository, or false for a file outside it.
func (p Process) locate(name string, dirs ...string) (string, bool) {
	path := filepath.Join(resolved(filepath.Dir(p.path(name))), filepath.Base(p.path(name)))
	for _, dir := range dirs {
		if relative, err := filepath.Rel(dir, path); dir != "" && err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative), true
		}
	}
	if _, err := os.Stat(path); err != nil && filepath.IsLocal(name) {
		return filepath.ToSlash(filepath.Clean(name)), true
	}
	return "", false
}
