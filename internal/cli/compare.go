package cli

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// compareSides turns two rendered sides into what a report is made from.
func compareSides(base, target *side, own ownRepository, display plan.Display) (input report.Input, err error) {
	s := newShower(base.forest, display)
	unpaired := slices.Clone(base.forest)
	take := func(fits func(*root) bool) (found *root) {
		if i := slices.IndexFunc(unpaired, fits); i >= 0 {
			found = unpaired[i]
			unpaired = slices.Delete(unpaired, i, i+1)
		}
		return found
	}
	former := map[*root]*root{}
	for _, sameFile := range []bool{true, false} {
		for _, r := range target.forest {
			if former[r] == nil {
				former[r] = take(func(old *root) bool { return old.Name() == r.Name() && (!sameFile || old.file() == r.file()) })
			}
		}
	}
	add := func(old, r *root) {
		last := cmp.Or(r, old)
		input.Trees = append(input.Trees, report.Tree{
			Address: last.file(), Root: last.Root, Unconfigured: true, Adopts: true, Destroys: r == nil, Before: s.show(old), After: s.show(r),
		})
	}
	for _, r := range target.forest {
		add(former[r], r)
	}
	for _, old := range unpaired {
		add(old, nil)
	}
	input.Conflicts, input.Warnings = target.forest.conflicts(), baseWarnings(base, target)
	input.Notes = []report.Item{{Text: "From " + base.String() + " to " + target.String() + ", with no cluster: lookups find nothing, and drift is not seen."}}
	for _, file := range slices.Sorted(maps.Keys(target.unreadable)) {
		if old := base.unreadable[file]; old == nil {
			input.Warnings = append(input.Warnings, report.Item{Text: "This looks like an Application and cannot be read: " + target.unreadable[file].Error()})
		}
	}
	known := base.forest.warnings()
	for _, warning := range target.forest.warnings() {
		if !slices.Contains(known, warning) {
			input.Notes = append(input.Notes, warning)
		}
	}
	for _, r := range target.forest {
		note := report.Item{Subject: r.file(), Text: "is read without the kustomization beside it, so what that changes is not shown. Give a root whose source is the kustomization."}
		if r.isKustomized && !r.managesItself() && !slices.Contains(input.Notes, note) {
			input.Notes = append(input.Notes, note)
		}
	}
	own.addRevisions(&input, base.forest, target.forest)
	return input, s.err
}

func baseWarnings(base, target *side) []report.Item {
	var faults []error
	if base.invalid != nil {
		faults = hint.Split(base.invalid)
	}
	for _, file := range slices.Sorted(maps.Keys(base.unreadable)) {
		if target.hasRootIn(file) && target.unreadable[file] == nil {
			faults = append(faults, base.unreadable[file])
		}
	}
	for _, r := range base.forest {
		faults = append(faults, r.broken...)
	}
	var items []report.Item
	for _, fault := range faults {
		items = append(items, report.Item{Text: "The base is broken here, so this part shows as new and its deletions are not known: " + fault.Error()})
	}
	return items
}

// shower shows both sides under one mask, whose key is made here and thrown away.
type shower struct {
	display plan.Display
	mask    object.Mask
	tag     *regexp.Regexp
	err     error
}

func newShower(base forest, display plan.Display) *shower {
	var known []*tree.Tree
	for _, r := range base {
		if r.rendering != nil {
			known = append(known, r.rendering.Tree)
		}
	}
	return &shower{display: display, mask: object.NewMask(hidden.ManifestsOf(known...)), tag: regexp.MustCompile(`"\(sensitive [0-9a-f]{16}\)"`)}
}

// show returns a root's rendered map, with the root's own manifest in it.
func (s *shower) show(r *root) map[string]string {
	if r == nil || r.rendering == nil {
		return nil
	}
	rendered, err := plan.ShowMasked(r.rendering.Tree, s.display, s.mask)
	s.err = cmp.Or(s.err, err)
	for key, text := range rendered {
		// A digest would differ in every run, and say no more.
		if strings.Contains(text, `"(sensitive `) {
			rendered[key] = s.tag.ReplaceAllLiteralString(text, `"`+report.NewValue+`"`)
		}
	}
	if !r.managesItself() {
		rendered[object.IDOf("", r.manifest.Unstructured).Key(r.Name())] = object.Printable(r.manifest.Object)
	}
	return rendered
}

func (r *root) managesItself() bool {
	return slices.ContainsFunc(r.rendering.Declarations, func(d record.Declaration) bool {
		return d.Path == r.Name() && d.ID.Name == r.manifest.GetName() && d.ID.Kind == r.manifest.GetKind()
	})
}
