// Package fold finds what many objects of a report have in common, so that it is shown once. It drops nothing: each
// changed line is in exactly one Block, which names every object that has it.
package fold

import (
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/diff"
)

// Block is a diff that is shown once.
type Block struct {
	// Members are the changes that have it, in the report's order.
	Members []*report.Change
	Diff    diff.Diff
	// IsEdit marks some lines out of its members' diffs. Any other block is all else that there is to say of them.
	IsEdit bool
	// IsNoise reports that only version labels change.
	IsNoise bool
}

// The least numbers of diffs from which an edit is taken out. One that matters is better read where it is, unless
// it is in many.
const (
	leastForVersions = 2
	leastForOthers   = 4
)

// Blocks returns the changes of a report, and then the edits that were taken out of them. A change that
// consists of such edits alone is a member of theirs only.
func Blocks(r *report.Report) []*Block {
	var blocks []*Block
	for _, change := range r.Changes() {
		blocks = append(blocks, &Block{Members: []*report.Change{change}, Diff: change.Diff})
	}
	isVersion := func(edit diff.Edit) bool { return edit.IsVersion }
	blocks, versions := takeOut(blocks, isVersion, leastForVersions, r.Context)
	standsAlone := func(edit diff.Edit) bool { return !edit.IsInText }
	blocks, others := takeOut(merge(blocks), standsAlone, leastForOthers, r.Context)
	blocks = slices.Concat(blocks, others, versions)
	for _, block := range blocks {
		isOther := func(edit diff.Edit) bool { return !edit.IsVersion }
		isOnlyDiff := block.IsEdit || block.isBare()
		block.IsNoise = isOnlyDiff && block.Diff != nil && !slices.ContainsFunc(block.Diff.Edits(), isOther)
	}
	return blocks
}

// isBare reports whether a block's diff is all that it says.
func (b *Block) isBare() bool {
	first := b.Members[0]
	return first.Is(report.Changed) && first.Note == "" && first.Drift == nil
}

// editsOf returns nothing for a diff that is a whole object, or that starts from the cluster.
func editsOf(block *Block) []diff.Edit {
	first := block.Members[0]
	hasHunks := len(block.Diff) > 0 && block.Diff[0].Op == '@'
	if !hasHunks || first.Overwrites > 0 || first.Drift != nil {
		return nil
	}
	return block.Diff.Edits()
}

// takeOut moves the edits that enough blocks have into blocks of their own: one for each set of members.
func takeOut(blocks []*Block, isWanted func(diff.Edit) bool, least, context int) (rest, shared []*Block) {
	edits := make([][]diff.Edit, len(blocks))
	holders := map[string][]int{}
	for i, block := range blocks {
		edits[i] = slices.DeleteFunc(editsOf(block), func(edit diff.Edit) bool { return !isWanted(edit) })
		for _, edit := range edits[i] {
			holders[edit.Key] = append(holders[edit.Key], i)
		}
	}
	for key, positions := range holders {
		// An edit that one diff has twice could not be shown once.
		if len(positions) < least || len(slices.Compact(slices.Clone(positions))) < len(positions) {
			delete(holders, key)
		}
	}
	for i, block := range blocks {
		taken := slices.DeleteFunc(edits[i], func(edit diff.Edit) bool { return holders[edit.Key] == nil })
		shared = append(shared, firstHeldBy(i, taken, holders, blocks)...)
		if len(taken) > 0 {
			block.Diff = block.Diff.Without(taken, context)
		}
		if len(taken) == 0 || block.Diff != nil || !block.isBare() {
			rest = append(rest, block)
		}
	}
	return rest, shared
}

// firstHeldBy returns the blocks for those edits that the block at position is the first to have.
func firstHeldBy(position int, edits []diff.Edit, holders map[string][]int, blocks []*Block) (shared []*Block) {
	edits = slices.DeleteFunc(slices.Clone(edits), func(edit diff.Edit) bool { return holders[edit.Key][0] != position })
	for len(edits) > 0 {
		positions := holders[edits[0].Key]
		var together, others []diff.Edit
		for _, edit := range edits {
			if slices.Equal(holders[edit.Key], positions) {
				together = append(together, edit)
			} else {
				others = append(others, edit)
			}
		}
		block := &Block{Diff: blocks[position].Diff.Only(together...), IsEdit: true}
		for _, i := range positions {
			block.Members = append(block.Members, blocks[i].Members...)
		}
		slices.SortFunc(block.Members, func(a, b *report.Change) int { return a.Number - b.Number })
		shared = append(shared, block)
		edits = others
	}
	return shared
}

// merge joins the blocks of one kind of object that say the same.
func merge(blocks []*Block) (merged []*Block) {
	byKey := map[string]*Block{}
	for _, block := range blocks {
		c := block.Members[0]
		key := fmt.Sprintf("%q %v", []any{
			c.ID.GroupKind().String(), c.Action, c.Note, block.Diff.Essence(), c.Drift, c.DriftDiff.Essence(),
		}, c.LeavesDrift)
		if block.Diff == nil && c.DriftDiff == nil {
			key += c.ID.Name
		}
		if first := byKey[key]; first != nil {
			first.Members = append(first.Members, c)
		} else {
			byKey[key] = block
			merged = append(merged, block)
		}
	}
	return merged
}
