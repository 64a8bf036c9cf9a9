package cli

import (
	"errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/gap"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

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
