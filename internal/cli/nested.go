package cli

import (
	"path"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// claims holds the parts of a place that a tree renders, each with the path of an application that does so.
type claims struct {
	// directories are those that a tool builds, and files those that a kustomization lists.
	directories, files map[string]string
}

func (r *root) claimsIn(p *place) *claims {
	if known := r.claims[p]; known != nil {
		return known
	}
	found := &claims{directories: map[string]string{}, files: map[string]string{}}
	for _, node := range slices.Backward(r.rendering.Nodes) {
		read := p.repository.Reach()
		read.AddApplication(node.Spec, p.mayBeMeantBy)
		for _, dir := range read.Built() {
			found.directories[dir] = node.Path
		}
		// What a failed kustomization lists is better compared as it is written than not at all.
		if node.Failure == nil {
			for _, file := range read.Listed() {
				found.files[file] = node.Path
			}
		}
	}
	if r.claims == nil {
		r.claims = map[*place]*claims{}
	}
	r.claims[p] = found
	return found
}

func (r *root) isInTreeOf(other *root) bool { return r.parentIn(other) != "" }

// parentIn returns the path of the application in another root's tree that renders this root, or "".
func (r *root) parentIn(other *root) string {
	switch {
	case other == r:
		return ""
	case r.Flux != nil:
		return r.fluxParentIn(other)
	case r.directory != nil:
		return other.claimsIn(r.foundIn).directories[r.file()]
	case r.isKustomized && other.claimsIn(r.foundIn).files[r.file()] != "":
		return other.claimsIn(r.foundIn).files[r.file()]
	}
	kind := object.KindOf(r.manifest.Unstructured)
	isExcluded := func(id object.ID) bool { return id.Name == r.Name() && id.GroupKind() == kind }
	if slices.ContainsFunc(other.rendering.Excluded, isExcluded) {
		return other.Name()
	}
	for _, node := range other.rendering.Nodes[1:] {
		if node.Identity.Name == r.Name() && node.Identity.GroupKind() == kind && r.isFileOf(node) {
			return path.Dir(node.Path)
		}
	}
	return ""
}

// isFileOf allows for two paths that start from different directories.
func (r *root) isFileOf(node *tree.Node) bool {
	return strings.HasSuffix("/"+r.file(), "/"+node.Origin.File) || strings.HasSuffix(node.Origin.File, "/"+r.file())
}

// withoutUnused drops the found roots that are in a tree on the other side, and that this side of the tree does
// not render. A file that a kustomization no longer lists is still there, but its Application is removed.
func (f forest) withoutUnused(otherSide forest) forest {
	pairs := pairRoots(otherSide, f)
	return slices.DeleteFunc(slices.Clone(f), func(r *root) bool {
		isRootOnBoth := slices.ContainsFunc(pairs, func(p rootPair) bool { return p.after == r && p.before != nil })
		return r.twin != nil && !isRootOnBoth && slices.ContainsFunc(pairs, func(p rootPair) bool {
			if p.before == nil || p.after == nil {
				return false
			}
			parent := r.twin.parentIn(p.before)
			return parent != "" && !p.after.failsAt(parent)
		})
	})
}

// failsAt reports whether the application at a path, or one above it, is not rendered.
func (r *root) failsAt(path string) bool {
	return slices.ContainsFunc(r.rendering.Nodes, func(node *tree.Node) bool {
		return node.Failure != nil && record.IsWithin(path, node.Path)
	})
}

// linkTwins tells each found root of the same one on the other side.
func linkTwins(base, target []*root) {
	byName := map[string]*root{}
	for _, r := range base {
		byName[r.String()] = r
	}
	for _, r := range target {
		if twin := byName[r.String()]; twin != nil && twin.foundIn != nil {
			r.twin, twin.twin = twin, r
		}
	}
}
