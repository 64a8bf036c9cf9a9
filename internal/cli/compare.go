package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// compareSides turns two rendered sides into what a report is made from.
func compareSides(c coverage, display plan.Display) (report.Input, error) {
	base, target, own := c.base, c.target, c.own
	c.isUnrecognised = !own.isFollowedIn(slices.Concat(base.forest, target.forest))
	gaps := c.gaps()
	input := report.Input{NotCompared: gaps, Notes: append(notesOn(base, target), target.found.notes()...)}
	if unread := c.unread(gaps); len(unread) > 0 {
		input.Notes = append(input.Notes, report.Item{
			Text: "No application that was found is known to read these changed files: " + some(unread) + ".",
		})
	}
	addConflicts(&input, base, target)
	printer := newMaskedPrinter(base.forest, display)
	for _, pair := range pairRoots(base.forest, target.forest) {
		before, beforeErr := printer.print(pair.before)
		after, afterErr := printer.print(pair.after)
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

// maskedPrinter prints both sides under one mask, whose key is made here and thrown away.
type maskedPrinter struct {
	display plan.Display
	mask    object.Mask
	// tag matches the mask of a value that the base does not have.
	tag *regexp.Regexp
}

func newMaskedPrinter(base forest, display plan.Display) *maskedPrinter {
	var known []*tree.Tree
	for _, r := range base {
		known = append(known, r.rendering.Tree)
	}
	manifests := hidden.ManifestsOf(known...)
	for _, r := range base {
		manifests[""] = append(manifests[""], r.manifest.Unstructured)
	}
	return &maskedPrinter{
		display: display,
		mask:    object.NewMask(manifests),
		tag:     regexp.MustCompile(`\(sensitive [0-9a-f]{16}\)`),
	}
}

// print returns a root's rendered map, with the root's own manifest in it.
func (p *maskedPrinter) print(r *root) (map[string]string, error) {
	if r == nil {
		return nil, nil
	}
	rendered, err := plan.ShowMasked(r.rendering.Tree, p.display, p.mask)
	if err != nil {
		return nil, err
	}
	if r.directory == nil && r.Flux == nil && !r.managesItself() {
		own := r.manifest.DeepCopy()
		p.mask.Conceal("", own)
		rendered[object.IDOf("", own).Key(r.Name())] = object.Printable(own.Object)
	}
	// A digest would differ in every run, and say no more.
	return report.ReplaceEntries(rendered, func(text string) string {
		return strings.ReplaceAll(p.tag.ReplaceAllLiteralString(text, report.NewValue), newSecretMask, report.NewValue)
	}), nil
}

func (r *root) managesItself() bool {
	return slices.ContainsFunc(r.rendering.Declarations, func(d record.Declaration) bool {
		return d.Path == r.Name() && d.ID.Name == r.manifest.GetName() && d.ID.Kind == r.manifest.GetKind()
	})
}
