package cli

import (
	"context"
	"maps"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// grower renders what a search has found, and keeps the roots that are in no other's tree.
type grower struct {
	options *rendering
	// run is the grower's own, since it sets the run's clusters.
	run *plan.Run
	search
	// maskSecret is that of each Review.
	maskSecret flux.Masker
	// skip is that of each Review too, and nil to render everything.
	skip func(*tree.Node) string
}

// grow renders the roots that have no rendering yet. Unless the user has given clusters, sets get those of the
// repository. One tree may render the Secrets that another's set needs, so that takes a second pass.
func (g *grower) grow(ctx context.Context) forest {
	command := g.run.Command
	if len(g.options.clusterFiles) > 0 {
		return g.pass(ctx)
	}
	if command.Clusters == nil {
		command.Clusters = lastByName(g.clusters)
	}
	grown := g.pass(ctx)
	noRoots := slices.DeleteFunc(slices.Clone(g.roots), func(r *root) bool { return !r.isNoRoot })
	all := lastByName(slices.Concat(g.clusters, renderedClusters(noRoots), renderedClusters(grown)))
	isSame := len(all)+len(command.Clusters) == 0 || reflect.DeepEqual(all, command.Clusters)
	command.Clusters = all
	if isSame || len(grown)+len(noRoots) == 1 {
		return grown
	}
	for _, r := range g.roots {
		r.forget()
	}
	return g.pass(ctx)
}

// pass renders a root after those that are likely to have it in their tree, so that hardly anything is rendered twice.
func (g *grower) pass(ctx context.Context) forest {
	var grown forest
	waiting := slices.DeleteFunc(slices.Clone(g.roots), g.excludes)
	for len(waiting) > 0 {
		now := nextOf(waiting)
		var group errgroup.Group
		group.SetLimit(2 * runtime.GOMAXPROCS(0))
		for _, r := range now {
			group.Go(func() error { g.render(ctx, r); return nil })
		}
		_ = group.Wait() // Each root keeps its own failures.
		for _, r := range now {
			waiting = append(waiting, r.successors...)
			if !r.isNoRoot {
				grown = append(grown, r)
			}
		}
		waiting = slices.DeleteFunc(waiting, func(r *root) bool {
			return slices.Contains(now, r) || g.excludes(r) || slices.ContainsFunc(grown, r.isInTreeOf)
		})
	}
	for i := len(grown) - 1; i >= 0; i-- {
		if slices.ContainsFunc(grown, grown[i].isInTreeOf) {
			grown = slices.Delete(grown, i, i+1)
		}
	}
	slices.SortStableFunc(grown, func(a, b *root) int { return strings.Compare(a.Name(), b.Name()) })
	return grown
}

func (g *grower) excludes(r *root) bool {
	return slices.ContainsFunc(g.options.exclude, func(glob string) bool {
		matched, _ := path.Match(glob, r.Name())
		return matched
	})
}

// nextOf returns the roots to render next.
func nextOf(waiting []*root) []*root {
	readers := map[string][]*root{}
	for _, r := range waiting {
		if r.Application == nil || r.directory != nil {
			continue
		}
		for _, source := range r.Application.Sources {
			if source.Path != "" {
				readers[path.Clean(source.Path)] = append(readers[path.Clean(source.Path)], r)
			}
		}
	}
	next := slices.DeleteFunc(slices.Clone(waiting), func(r *root) bool { return r.waitsForAny(readers) })
	if len(next) == 0 {
		next = slices.Clone(waiting)
	}
	first := slices.MinFunc(next, func(a, b *root) int { return a.turn() - b.turn() }).turn()
	return slices.DeleteFunc(next, func(r *root) bool { return r.turn() != first })
}

// turn puts a directory after the manifests that may have it as a source, and before the manifests that it lists.
func (r *root) turn() int {
	switch {
	case r.isKustomized:
		return 2
	case r.directory != nil:
		return 1
	}
	return 0
}

// waitsForAny reports whether the root lies in the source of another. readers holds those by the source's path.
// It is only a guess, which decides no more than the order.
func (r *root) waitsForAny(readers map[string][]*root) bool {
	goesFirst := func(other *root) bool { return other != r && (r.directory == nil || !other.isKustomized) }
	for dir := r.file(); ; dir = path.Dir(dir) {
		if slices.ContainsFunc(readers[dir], goesFirst) {
			return true
		}
		if dir == path.Dir(dir) {
			return false
		}
	}
}

// render gives a root its rendering, unless it has one. Whatever goes wrong is the Failure of one of its nodes.
func (g *grower) render(ctx context.Context, r *root) {
	if r.rendering != nil && !r.isIncomplete {
		return
	}
	if r.rendering == nil {
		r.memo = &tree.Memo{}
	}
	r.isIncomplete = false
	render := func(top tree.Root) {
		earlier := r.rendering
		top.Review = &tree.Review{
			Withheld: r.withheld, KnowsAllClusters: len(g.options.clusterFiles) > 0, MaskSecret: g.maskSecret,
			Skip: g.skip, Memo: r.memo,
		}
		top.ExpandsFlux = top.Nesting != tree.Opaque
		err := r.invalid
		if err == nil {
			r.rendering, err = g.options.render(ctx, g.run, top)
		}
		if err != nil {
			r.rendering = failedRendering(r, err)
		} else if earlier != nil {
			// What the memo has spared was fetched only the first time.
			maps.Copy(r.rendering.Revisions, earlier.Revisions)
			r.rendering.Previews = append(r.rendering.Previews, earlier.Previews...)
		}
	}
	if r.directory != nil {
		r.renderDirectory(render)
	} else {
		render(r.Root)
	}
}

// failedRendering is a tree of only the root, which has failed.
func failedRendering(r *root, err error) *plan.Rendering {
	node := &tree.Node{Path: r.Name(), Set: r.Set, Failure: err}
	node.Identity = object.IDOf("", r.manifest.Unstructured)
	node.Identity.Name = r.Name()
	if node.Identity.Namespace == spec.ArgoCDNamespace {
		node.Identity.Namespace = ""
	}
	if r.Application != nil {
		node.Spec = *r.Application
	}
	return &plan.Rendering{Tree: &tree.Tree{Root: r.Root, Nodes: []*tree.Node{node}}}
}
