package cli

import (
	"context"
	"errors"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// forest is the rendered trees of some roots.
type forest []*root

// growWith is grow for roots that fail as a whole if any of their applications does.
func (r *rendering) growWith(ctx context.Context, run *plan.Run, candidates []*root) forest {
	return r.grow(candidates, func(c *root) { c.rendering, c.err = r.render(ctx, run, c.Root) })
}

// grow renders the candidates, and returns those that are in no other candidate's tree. A candidate in a directory
// that another names as a source is rendered after that other, so that hardly anything is rendered twice.
func (r *rendering) grow(candidates []*root, render func(*root)) forest {
	var grown forest
	for _, c := range candidates {
		c.peers = candidates
	}
	waiting := slices.DeleteFunc(slices.Clone(candidates), func(c *root) bool {
		return slices.ContainsFunc(r.exclude, func(glob string) bool {
			matched, _ := path.Match(glob, c.Name())
			return matched
		})
	})
	for len(waiting) > 0 {
		now := slices.DeleteFunc(slices.Clone(waiting), func(c *root) bool {
			return slices.ContainsFunc(waiting, c.liesInSourceOf)
		})
		if len(now) == 0 {
			now = slices.Clone(waiting)
		}
		var group errgroup.Group
		group.SetLimit(2 * runtime.GOMAXPROCS(0))
		for _, c := range now {
			group.Go(func() error { render(c); return nil })
		}
		_ = group.Wait() // Each root keeps its own error.
		grown = append(grown, now...)
		waiting = slices.DeleteFunc(waiting, func(c *root) bool {
			return slices.Contains(now, c) || slices.ContainsFunc(grown, c.isInTreeOf)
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

// liesInSourceOf is only a guess, which decides no more than the order.
func (r *root) liesInSourceOf(other *root) bool {
	if other == r || other.Application == nil {
		return false
	}
	for _, source := range other.Application.Sources {
		dir := path.Clean(source.Path)
		if source.Path != "" && (dir == "." || strings.Contains("/"+r.file(), "/"+dir+"/")) {
			return true
		}
	}
	return false
}

func (r *root) isInTreeOf(other *root) bool {
	if other == r || other.rendering == nil {
		return false
	}
	kind := object.KindOf(r.manifest.Unstructured)
	isExcluded := func(id object.ID) bool { return id.Name == r.Name() && id.GroupKind() == kind }
	nested := other.rendering.Nodes[1:]
	return slices.ContainsFunc(other.rendering.Excluded, isExcluded) || slices.ContainsFunc(nested, r.states)
}

// states reports whether the root's manifest is the one from which a node of another tree was made.
func (r *root) states(node *tree.Node) bool {
	if node.Identity.GroupKind() != object.KindOf(r.manifest.Unstructured) {
		return false
	}
	// What a kustomization puts out has no line, and does not say which file it comes from.
	if r.isKustomized && node.Origin.Line == 0 {
		likeness := r.likenessTo(node)
		isMoreAlike := func(peer *root) bool { return peer.likenessTo(node) > likeness }
		return likeness > 0 && !slices.ContainsFunc(r.peers, isMoreAlike)
	}
	// The two paths may start from different directories.
	isSameFile := strings.HasSuffix("/"+r.file(), "/"+node.Origin.File) ||
		strings.HasSuffix(node.Origin.File, "/"+r.file())
	return isSameFile && node.Identity.Name == r.Name()
}

// likenessTo is 0 unless a kustomization may have made the node from this root, by a prefix, a suffix and
// patches. It is highest for a root with the node's name or paths, and then for the root with the longest name.
func (r *root) likenessTo(node *tree.Node) int {
	isSameKind := object.KindOf(r.manifest.Unstructured) == node.Identity.GroupKind()
	if !r.isKustomized || !isSameKind || !strings.Contains(node.Identity.Name, r.Name()) {
		return 0
	}
	samePath := func(a, b spec.Source) bool { return a.Path == b.Path && a.Chart == b.Chart }
	hasSamePaths := r.Application != nil && slices.EqualFunc(r.Application.Sources, node.Spec.Sources, samePath)
	likeness := len(r.Name())
	if r.Name() == node.Identity.Name || hasSamePaths {
		likeness += len(node.Identity.Name)
	}
	return likeness
}

// err has each fault once: the children of a broken root are roots themselves, and fail as they did below it.
func (f forest) err() error {
	var all []error
	seen := map[string]bool{}
	for _, r := range f {
		if r.err == nil {
			continue
		}
		for _, one := range hint.Split(r.err) {
			fault := one.Error()
			if located, isLocated := errors.AsType[*tree.Error](one); isLocated {
				fault = path.Base(located.Path) + located.Err.Error()
			}
			if !seen[fault] {
				all = append(all, one)
				seen[fault] = true
			}
		}
	}
	return errors.Join(all...)
}

// conflicts are those within each tree, and between them, where nothing is shared.
func (f forest) conflicts() []string {
	var sentences []string
	first := map[object.ID]tree.Claim{}
	for _, r := range f {
		for _, conflict := range r.rendering.Conflicts {
			sentences = append(sentences, conflict.String())
		}
		var claims []tree.Claim
		for _, node := range r.rendering.Nodes {
			claims = append(claims, node.Claim())
		}
		claims[0].File = r.manifest.Origin.String()
		for _, obj := range r.rendering.Objects {
			claims = append(claims, obj.Claim())
		}
		for i, claim := range claims {
			other, isTaken := first[claim.ID]
			if !isTaken {
				continue
			}
			sentences = append(sentences, tree.Conflict{First: other, Second: claim}.String())
			if i == 0 {
				// Two roots of one name are meant for two clusters, or else cause all their other conflicts.
				break
			}
		}
		for _, claim := range slices.Backward(claims) {
			first[claim.ID] = claim
		}
	}
	return sentences
}

func (f forest) warnings() []report.Item {
	var items []report.Item
	for _, r := range f {
		if r.rendering == nil {
			continue
		}
		for _, warning := range r.rendering.Warnings {
			code, detail := warning.Code.Refine(warning.Detail)
			text := code.Label(code.Summary()) + ": " + strings.ReplaceAll(detail, "\n", " ")
			items = append(items, report.Item{Subject: warning.Path, Text: object.WithoutHashes(text)})
		}
		for _, skipped := range r.rendering.Skipped {
			text := "A file is skipped: " + skipped.Cause.Error()
			items = append(items, report.Item{Subject: skipped.Path, Text: text})
		}
	}
	return items
}
