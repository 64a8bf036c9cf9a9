package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/spf13/pflag"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

type diffCommand struct {
	reporting        reporting
	rendering        rendering
	base, target     string
	mergeBase, all   bool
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
	flags.BoolVar(&c.all, "all", false, "also render the applications that read no changed file, however many they are")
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
	own := c.ownRepository(ctx, clone, base, target)
	run.Sources.AllowAskPass(own.urls...)
	if err := errors.Join(base.open(ctx, run, own), target.open(ctx, run, own)); err != nil {
		return failed, err
	}
	if err := p.findRoots(ctx, clone, base, target, args); err != nil {
		return failed, err
	}
	allowAskPass(run, base.roots)
	if run.Installation.Settings == nil {
		findSettings(base, target)
	}
	changed, err := changedFiles(ctx, clone, base, target)
	if err != nil {
		return failed, err
	}
	// A root of the target is the pull request's to write, so only the base's say what may be read from disk.
	for _, r := range base.roots {
		run.Command.AddReviewed(r.Root)
	}
	pairs := c.renderSides(ctx, run, own, base, target, changed)
	if err := cmp.Or(ctx.Err(), c.checkHasRoots(base, target)); err != nil {
		return failed, err
	}
	input, err := compareSides(coverage{base: base, target: target, own: own, pairs: pairs, changed: changed}, c.display)
	if err != nil {
		return failed, err
	}
	input.Warnings = append(input.Warnings, clone.gaps(ctx, base, target)...)
	c.addFacts(&input, base, target)
	code, err := c.reporting.write(p, input)
	var broken []member
	for _, pair := range pairs {
		if pair.isBrokenByChange() {
			broken = append(broken, pair.after)
		}
	}
	return code, errors.Join(errorOf(broken), err)
}

// findRoots gives both sides their roots. A root from outside the repository is the same on both.
func (p Process) findRoots(ctx context.Context, clone *checkout, base, target *side, args []string) error {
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
		outside, err := p.searchDisk(ctx, arg)
		if err != nil {
			return err
		}
		base.add(outside)
		// Each side renders a copy of its own.
		for i, r := range outside.roots {
			outside.roots[i] = new(*r)
		}
		target.add(outside)
	}
	var group sync.WaitGroup
	group.Go(func() { base.findRoots(ctx, names) })
	target.findRoots(ctx, names)
	group.Wait()
	var errs []error
	for _, name := range names {
		if slices.Contains(base.missing, name) && slices.Contains(target.missing, name) {
			errs = append(errs, fmt.Errorf("%s is neither in %s nor in %s", name, base, target))
		} else if !base.hasRootIn(name) {
			errs = append(errs, target.unreadable[name])
		}
	}
	nameFluxRootsAlike(base.roots, target.roots)
	target.keepBrokenRoots(base)
	linkTwins(base.roots, target.roots)
	return errors.Join(errs...)
}

// renderSides gives both sides their forests, and returns their nodes in pairs.
func (c *diffCommand) renderSides(
	ctx context.Context, run *plan.Run, own ownRepository, base, target *side, changed []string,
) []memberPair {
	baseGrower := &grower{options: &c.rendering, run: own.runAt(run, base), search: base.search}
	targetGrower := &grower{options: &c.rendering, run: own.runAt(run, target), search: target.search}
	masks := &secretMasks{baseDone: make(chan struct{})}
	baseGrower.maskSecret, targetGrower.maskSecret = masks.ofBase, masks.ofTarget
	spared := &untouched{own: own, changed: changed, needed: map[string]bool{}}
	// A plugin may discover any directory, and other settings change any render.
	hasSameSettings := reflect.DeepEqual(base.argoCD.data, target.argoCD.data)
	if !c.all && hasSameSettings && len(run.Installation.Plugins) == 0 {
		baseGrower.skip, targetGrower.skip = spared.skipOn(base.place), spared.skipOn(target.place)
	}
	var before forest
	go func() {
		defer close(masks.baseDone)
		before = baseGrower.grow(ctx)
	}()
	after := targetGrower.grow(ctx)
	<-masks.baseDone
	target.knownClusters = targetGrower.run.Command.Clusters
	for {
		base.forest, target.forest = before.withoutUnused(after), after.withoutUnused(before)
		pairs := pairMembers(base, target)
		if ctx.Err() != nil {
			return pairs
		}
		needsRender := withhold(pairs)
		if !needsRender {
			needsRender = spared.needMore(pairs)
		}
		if !needsRender {
			return pairs
		}
		var group sync.WaitGroup
		group.Go(func() { before = baseGrower.grow(ctx) })
		after = targetGrower.grow(ctx)
		group.Wait()
	}
}

// checkHasRoots refuses a comparison of nothing, unless that is what --exclude has left.
func (c *diffCommand) checkHasRoots(base, target *side) error {
	if len(base.forest)+len(target.forest)+len(c.rendering.exclude) > 0 {
		return nil
	}
	var errs []error
	for _, file := range slices.Sorted(maps.Keys(target.unreadable)) {
		errs = append(errs, target.unreadable[file])
	}
	return errors.Join(append(errs, hint.With(
		fmt.Errorf("found no Application, no ApplicationSet and no Flux Kustomization in %s or in %s", base, target),
		"diff does not read .tf files. Describe the application as an Argo CD Application in a file, which may be "+
			"outside the repository, and name that file. The guide \"Review in pull requests\" has an example."))...)
}
