package cli

import (
	"slices"
)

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

func (p memberPair) on(isBase bool) member {
	if isBase {
		return p.before
	}
	return p.after
}

// rootPair is one root on both sides. It has nil for a side that lacks the root.
type rootPair struct{ before, after *root }

// pairRoots pairs the roots of one name, and among those first the roots of one file.
func pairRoots(base, target forest) []rootPair {
	pairs := make([]rootPair, len(target))
	unpaired := slices.Clone(base)
	for _, needsSameFile := range []bool{true, false} {
		for i, r := range target {
			pairs[i].after = r
			match := slices.IndexFunc(unpaired, func(old *root) bool {
				return old.Name() == r.Name() && (!needsSameFile || old.file() == r.file())
			})
			if pairs[i].before == nil && match >= 0 {
				pairs[i].before = unpaired[match]
				unpaired = slices.Delete(unpaired, match, match+1)
			}
		}
	}
	for _, old := range unpaired {
		pairs = append(pairs, rootPair{before: old})
	}
	return pairs
}
