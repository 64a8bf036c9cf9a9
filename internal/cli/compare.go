package cli

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// compareSides turns two rendered sides into what a report is made from.
func compareSides(c coverage, display plan.Display) (report.Input, error) {
	base, target, own := c.base, c.target, c.own
	c.isUnrecognised = !own.isFollowedIn(slices.Concat(base.forest, target.forest))
	gaps := c.gaps()
	input := report.Input{NotCompared: gaps, Notes: append(notesOn(base, target), target.argoCD.notes()...)}
	if unread := c.unread(gaps); len(unread) > 0 {
		input.Notes = append(input.Notes, report.Item{
			Text: "No application that was found is known to read these changed files: " + some(unread) + ".",
		})
	}
	input.Unapplied = unbuiltCharts(c.pairs)
	addConflicts(&input, base, target)
	printer := newMaskedPrinter(base.forest, display)
	for _, pair := range pairRoots(base.forest, target.forest) {
		var before map[string]string
		var beforeErr error
		var group sync.WaitGroup
		group.Go(func() { before, beforeErr = printer.print(pair.before) })
		after, afterErr := printer.print(pair.after)
		group.Wait()
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return report.Input{}, err
		}
		last := cmp.Or(pair.after, pair.before)
		input.Trees = append(input.Trees, report.Tree{
			Address:      last.file(),
			Root:         last.rendering.Root,
			Unconfigured: true,
			Adopts:       true,
			Destroys:     pair.after == nil,
			Before:       before,
			After:        after,
		})
	}
	own.addRevisions(&input, base.forest, target.forest)
	return input, nil
}

// addConflicts lists the target's conflicts. One between roots that the base has too is only a note if it involves
// a root that comes of a directory or of Flux, since those are mostly one for each cluster.
func addConflicts(input *report.Input, base, target *side) {
	known := map[object.ID]int{}
	for _, conflict := range base.forest.conflictsBetween() {
		known[conflict.Second.ID]++
	}
	var old []tree.Conflict
	isStatedTwice := map[tree.Claim]bool{}
	for _, conflict := range target.statedRoots().conflictsBetween() {
		isStatedTwice[conflict.Second] = true
	}
	conflicts := target.forest.conflictsWithin()
	for _, conflict := range target.forest.conflictsBetween() {
		known[conflict.Second.ID]--
		if known[conflict.Second.ID] >= 0 && !isStatedTwice[conflict.Second] {
			old = append(old, conflict)
		} else {
			conflicts = append(conflicts, conflict)
		}
	}
	for _, conflict := range conflicts {
		input.Conflicts = append(input.Conflicts, conflict.String())
	}
	if len(old) > 0 {
		input.Notes = append(input.Notes, report.Item{Text: fmt.Sprintf(
			"The roots overlap on both sides (%d in all): %s. If they are for different clusters, name one cluster's.",
			len(old), old[0])})
	}
}

// statedRoots returns the Applications and sets of the forest that are read from a file as they are written.
func (s *side) statedRoots() forest {
	return slices.DeleteFunc(slices.Clone(s.forest), func(r *root) bool {
		return r.directory != nil || r.Flux != nil || !slices.Contains(s.roots, r)
	})
}

// notesOn says what is compared, and gives the warnings that the target's trees have and the base's do not.
func notesOn(base, target *side) []report.Item {
	notes := []report.Item{{
		Text: fmt.Sprintf("From %s to %s, with no cluster: lookups find nothing, and drift is not seen.", base, target),
	}}
	var roots, clusters []string
	for _, r := range target.forest {
		roots = append(roots, r.String())
	}
	if len(roots) > 0 {
		notes = append(notes, report.Item{Text: "Roots: " + some(roots) + "."})
	}
	for _, cluster := range target.knownClusters {
		clusters = append(clusters, cluster.Name)
	}
	if len(clusters) > 0 {
		notes = append(notes, report.Item{Text: "Clusters, by their Secrets: " + some(clusters) + "."})
	}
	skipped := slices.DeleteFunc(target.forest.members(), func(m member) bool { return m.Skipped == "" })
	if len(skipped) > 0 {
		notes = append(notes, report.Item{Text: fmt.Sprintf("%d applications read no changed file, and are not rendered. "+
			"To see the faults and conflicts that they already have, give --all.", len(skipped))})
	}
	known := base.forest.warnings(warncode.NotCompared)
	for _, warning := range target.forest.warnings(warncode.NotCompared) {
		if !slices.Contains(known, warning) {
			notes = append(notes, warning)
		}
	}
	for _, r := range target.forest {
		note := report.Item{
			Subject: r.file(),
			Text:    "is read without the kustomization that lists it, so what that changes is not shown.",
		}
		if r.isKustomized && !r.managesItself() && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}
