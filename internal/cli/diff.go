package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/spf13/pflag"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

type diffCommand struct {
	reporting        reporting
	rendering        rendering
	base, target     string
	mergeBase        bool
	repos, redirects []string
	display          plan.Display
}

func (c *diffCommand) declare(flags *pflag.FlagSet) {
	flags.StringVar(&c.base, "base", "HEAD", "the `REV` or directory before the change")
	flags.StringVar(&c.target, "target", ".", "the `REV` or directory after it; . is the working tree")
	flags.BoolVar(&c.mergeBase, "merge-base", false,
		"compare from where the target has left the base, as a pull request does")
	flags.StringArrayVar(&c.repos, "repo", nil, "a `URL` by which manifests name this repository, besides its remotes")
	flags.StringSliceVar(&c.redirects, "redirect-revision", nil,
		"redirect the sources at this `REVISION`, or with * all "+
			"(default: HEAD, the default branch and the compared branches)")
	c.reporting.declare(flags, "GitOps diff")
	flags.BoolVar(&c.display.CRDSchemas, "show-crd-schemas", false, "show the schemas of CRDs, not their digests")
	c.rendering.declare(flags)
}

func (c *diffCommand) run(ctx context.Context, p Process, args []string) (int, error) {
	run, err := c.rendering.newRun(p)
	if err = errors.Join(c.reporting.check(), err); err != nil {
		return failed, usageError("diff", err)
	}
	clone, base, target, err := c.findSides(ctx, p, args)
	if err != nil {
		return failed, err
	}
	if clone != nil {
		origin, _ := git(ctx, clone.top, "config", "--get", "remote.origin.url")
		run.Sources.SetUpstream(fileURL(clone.top), origin)
	}
	if err := p.findRoots(ctx, run, clone, base, target, args); err != nil {
		return failed, err
	}
	// A root of the target is the pull request's to write, so only the base's say what may be read from disk.
	for _, r := range base.roots {
		run.Command.Reviewed = append(run.Command.Reviewed, r.Root)
	}
	own := c.ownRepository(ctx, clone, base, target)
	var group sync.WaitGroup
	group.Go(func() {
		run := own.runAt(run, base)
		base.forest = c.rendering.grow(base.roots, func(r *root) { c.renderWhatWorks(ctx, run, r) })
	})
	targetRun := own.runAt(run, target)
	target.forest = c.rendering.growWith(ctx, targetRun, target.roots)
	group.Wait()
	if err := errors.Join(target.forest.err(), ctx.Err()); err != nil {
		return failed, err
	}
	input, err := compareSides(base, target, own, c.display)
	if err != nil {
		return failed, err
	}
	input.Warnings = append(input.Warnings, clone.gaps(ctx, base, target)...)
	return c.reporting.write(p, input)
}

// findRoots gives both sides their roots. A root from outside the repository is the same on both.
func (p Process) findRoots(
	ctx context.Context, run *plan.Run, clone *checkout, base, target *side, args []string,
) error {
	dirs := []string{target.dir, base.dir}
	if clone != nil {
		dirs = append(dirs, clone.top)
	}
	var names []string
	if len(args) == 0 {
		names = []string{"."}
	}
	for _, arg := range args {
		if name, isWithin := p.locate(arg, dirs...); isWithin && arg != "-" {
			names = append(names, name)
			continue
		}
		outside, err := p.rootsAt(arg)
		if err != nil {
			return err
		}
		for _, r := range outside {
			base.roots = append(base.roots, r)
			target.roots = append(target.roots, new(*r))
		}
	}
	baseErr := base.findRoots(ctx, run, clone, names)
	targetErr := target.findRoots(ctx, run, clone, names)
	if err := errors.Join(baseErr, targetErr, target.invalid); err != nil {
		return err
	}
	var errs []error
	for _, name := range target.missing {
		if slices.Contains(base.missing, name) {
			errs = append(errs, fmt.Errorf("%s is neither in %s nor in %s", name, base, target))
		}
	}
	// A slip in a root's file is no removal of its tree.
	for _, file := range slices.Sorted(maps.Keys(target.unreadable)) {
		if base.hasRootIn(file) && base.unreadable[file] == nil {
			errs = append(errs, target.unreadable[file])
		}
	}
	if len(errs)+len(base.roots)+len(target.roots) == 0 {
		errs = append(slices.Collect(maps.Values(target.unreadable)), hint.With(
			fmt.Errorf("found no Application and no ApplicationSet in %s or in %s", base, target),
			"Name a file that holds the root. It may be outside the repository, if Terraform states the root."))
	}
	return errors.Join(errs...)
}

// renderWhatWorks leaves out the applications that are broken, so that the change which mends them gets its report.
func (c *diffCommand) renderWhatWorks(ctx context.Context, run *plan.Run, r *root) {
	var exclude []string
	for {
		rendering, err := c.rendering.render(ctx, run, r.Root, exclude...)
		if err == nil {
			r.rendering = rendering
			return
		}
		known := slices.Clone(exclude)
		for _, one := range hint.Split(err) {
			located, isLocated := errors.AsType[*tree.Error](one)
			if !isLocated || located.Path == r.Name() || slices.Contains(known, path.Base(located.Path)) {
				r.broken = hint.Split(err)
				return
			}
			r.broken = append(r.broken, one)
			exclude = append(exclude, path.Base(located.Path))
		}
	}
}
