package cli

import (
	"errors"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// member is a node, and the root of its tree. The zero value is no node.
type member struct {
	root *root
	*tree.Node
}

// members may be called on nil.
func (r *root) members() (members []member) {
	if r == nil {
		return nil
	}
	for _, node := range r.rendering.Nodes {
		members = append(members, member{r, node})
	}
	return members
}

func (f forest) members() (members []member) {
	for _, r := range f {
		members = append(members, r.members()...)
	}
	return members
}

func (m member) hasFailed() bool { return m.Node != nil && m.Failure != nil }

// isGuess reports whether the node is a directory that only looks as if it renders roots.
func (m member) isGuess() bool {
	return m.root.directory != nil && !m.root.directory.isNamed && m.Path == m.root.Name()
}

// manifest returns the node's Application or set as it is stated.
func (m member) manifest() map[string]any {
	if m.Path == m.root.Name() {
		return m.root.manifest.Object
	}
	for _, declaration := range m.root.rendering.Declarations {
		if declaration.Path+"/"+declaration.ID.Name == m.Path && declaration.ID.Kind == m.Identity.Kind {
			return declaration.Manifest
		}
	}
	return nil
}

// memberPair is one application or set on both sides, either of which may lack it.
type memberPair struct{ before, after member }

// pairMembers pairs the nodes of one path in one root, and then those that are left by their identity.
func pairMembers(base, target *side) (pairs []memberPair) {
	// A directory whose Applications have taken its place is still what the target's directory is compared with.
	succeeded := slices.DeleteFunc(slices.Clone(base.roots), func(r *root) bool {
		isFailingNow := r.twin != nil && slices.Contains(target.forest, r.twin) && r.twin.failure() != nil
		return len(r.successors) == 0 || !isFailingNow
	})
	var gone []member
	for _, roots := range pairRoots(slices.Concat(base.forest, succeeded), target.forest) {
		before, after := roots.before.members(), roots.after.members()
		byPath := map[string]member{}
		for _, m := range before {
			byPath[m.Path] = m
		}
		stays := map[string]bool{}
		for _, m := range after {
			pairs = append(pairs, memberPair{byPath[m.Path], m})
			stays[m.Path] = true
		}
		gone = append(gone, slices.DeleteFunc(before, func(m member) bool { return stays[m.Path] })...)
	}
	for _, m := range gone {
		moved := slices.IndexFunc(pairs, func(p memberPair) bool {
			return p.before.Node == nil && p.after.Identity == m.Identity
		})
		if moved >= 0 {
			pairs[moved].before = m
		} else {
			pairs = append(pairs, memberPair{before: m})
		}
	}
	return pairs
}

// withhold has the base leave out what the target cannot render, which would otherwise look deleted.
// It reports whether the base has to be rendered again.
func withhold(pairs []memberPair) (isNew bool) {
	for _, p := range pairs {
		if p.after.hasFailed() && p.before.Node != nil && !p.before.hasFailed() {
			p.before.root.withheld = append(p.before.root.withheld, p.before.Path)
			p.before.root.forget()
			isNew = true
		}
	}
	return isNew
}

// isBrokenByChange reports whether the target has a fault in its sources that the base does not have.
func (p memberPair) isBrokenByChange() bool {
	if !p.after.hasFailed() || gap.IsUnavailable(p.after.Failure) {
		return false
	}
	if p.before.Node == nil {
		return !p.after.isGuess()
	}
	return errors.Is(p.before.Failure, tree.ErrWithheld)
}

// errorOf joins the failures of some nodes. It has each fault once: the children of a broken
// root are roots themselves, and one of them may be what has broken it.
func errorOf(members []member) error {
	var all []error
	seen := map[string]bool{}
	for _, m := range members {
		if m.hasFailed() && !seen[m.Failure.Error()] {
			seen[m.Failure.Error()] = true
			all = append(all, m.err())
		}
	}
	return errors.Join(all...)
}

func (m member) err() error {
	if located, isLocated := errors.AsType[*tree.Error](m.Failure); isLocated {
		return located
	}
	return &tree.Error{Path: m.Path, Err: m.Failure}
}
