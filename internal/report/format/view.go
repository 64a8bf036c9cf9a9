package format

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/diff"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/fold"
)

// view is a report laid out for reading. Each format writes all of it, in this order.
type view struct {
	Title   string
	Summary []tally
	// Facts say what happens: revisions, images and restarts.
	Facts []list
	// Alerts are what must stand out.
	Alerts   []list
	Outline  []*branch
	Sections []*section
	Lists    []list
	// LeftOut is nil unless something was cut.
	LeftOut *list
}

// tally is one line of the summary.
type tally struct{ Label, Counts string }

type list struct {
	Title string
	// Tone is "danger" or "warning" in an alert.
	Tone  string
	Items []report.Item
	// Targets holds, for the items that are about a change, its Number.
	Targets map[report.Item]int
	// More counts the items that were cut.
	More int
	// counts holds how many objects each item names, where that may be more than one.
	counts []int
}

// branch is an application in the tree.
type branch struct {
	*report.Application
	Number, Depth int
	Counts        string
}

// Name is what the outline calls the application.
func (b *branch) Name() string {
	if b.Depth == 0 {
		return b.Label
	}
	return path.Base(b.Path)
}

// section is an application, or a change that several have.
type section struct {
	Number int
	// Branch is nil for a shared change, which is the one entry.
	Branch  *branch
	Members list
	Entries []*entry
	// Shared are the changes of the application that another section shows.
	Shared  []*entry
	IsNoise bool
}

// entry is a change as it is shown, and the unit that a length limit cuts.
type entry struct {
	*report.Change
	Section *section
	// Same holds every change that it stands for, its own included.
	Same []*report.Change
	// IsEdit and IsNoise are as in its fold.Block.
	IsEdit, IsNoise bool
	// These take the place of the change's own.
	Diff, DriftDiff diff.Diff
	Note            string
}

func viewOf(r *report.Report) *view {
	v := &view{Title: r.Title, Summary: summary(r), Facts: factsOf(r), Alerts: alertsOf(r)}
	v.Lists = withItems(list{Title: "Notes", Items: r.Notes})
	var shared, noise []*section
	// places holds the entries that show a change, the one with all else about it first.
	places := map[*report.Change][]*entry{}
	for _, block := range fold.Blocks(r) {
		e := newEntry(block)
		for _, change := range block.Members {
			places[change] = append(places[change], e)
		}
		switch {
		case len(block.Members) == 1:
		case block.IsNoise:
			noise = append(noise, sharedSection(e))
		default:
			shared = append(shared, sharedSection(e))
		}
	}
	slices.SortStableFunc(shared, func(a, b *section) int { return b.Entries[0].Weight() - a.Entries[0].Weight() })
	v.Sections = shared
	for _, application := range r.Applications {
		b := &branch{
			Application: application,
			Number:      -1,
			Depth:       strings.Count(application.Path, "/"),
			Counts:      countChanges(application.Changes),
		}
		v.Outline = append(v.Outline, b)
		if len(application.Changes) > 0 {
			b.Number = len(v.Sections)
			v.Sections = append(v.Sections, ownSection(b, places))
		}
	}
	v.Sections = append(v.Sections, noise...)
	for i, s := range v.Sections {
		s.Number = i
	}
	return v
}

func newEntry(block *fold.Block) *entry {
	first := block.Members[0]
	return &entry{
		Change: first, Same: block.Members, IsEdit: block.IsEdit, IsNoise: block.IsNoise,
		Diff: block.Diff.WithoutRepeats().Shortened(), DriftDiff: first.DriftDiff.Shortened(), Note: first.Note,
	}
}

func sharedSection(e *entry) *section {
	e.Section = &section{Entries: []*entry{e}, Members: membersOf(e.Same), IsNoise: e.IsNoise}
	count := plural(len(e.Same), "object")
	isOfOneApplication := func(a, b *report.Change) bool { return a.Application == b.Application }
	if len(slices.CompactFunc(slices.Clone(e.Same), isOfOneApplication)) == len(e.Same) {
		count = plural(len(e.Same), "application")
	}
	switch {
	case e.IsNoise:
		e.Section.Members.Title = "The same version labels in " + count
	case e.IsEdit:
		e.Section.Members.Title = "The same edit in " + count
	default:
		e.Section.Members.Title = "The same change in " + count
	}
	return e.Section
}

// membersOf names objects, several of one application and kind to a line.
func membersOf(changes []*report.Change) (members list) {
	const mostToALine = 8
	for i, change := range changes {
		last := len(members.Items) - 1
		isLikeLast := i > 0 && changes[i-1].Application == change.Application &&
			changes[i-1].ID.GroupKind() == change.ID.GroupKind()
		if isLikeLast && members.counts[last] < mostToALine {
			_, name, _ := strings.Cut(change.ID.String(), " ")
			members.Items[last].Text += ", " + name
			members.counts[last]++
		} else {
			members.Items = append(members.Items, report.Item{Subject: change.Application.Label, Text: change.ID.String()})
			members.counts = append(members.counts, 1)
		}
	}
	return members
}

// ownSection holds the changes that only one object of an application has, and refers to the others.
func ownSection(b *branch, places map[*report.Change][]*entry) *section {
	s := &section{Branch: b}
	for _, change := range b.Changes {
		e := places[change][0]
		if len(e.Same) > 1 {
			s.Shared = append(s.Shared, &entry{Change: change, Section: e.Section, Same: e.Same, IsNoise: e.IsNoise})
			continue
		}
		if slices.ContainsFunc(places[change][1:], func(edit *entry) bool { return !edit.IsNoise }) {
			e.Note = strings.TrimPrefix(e.Note+"; it also has an edit that is shown above, with others", "; ")
		}
		e.Section = s
		s.Entries = append(s.Entries, e)
	}
	return s
}

func driftTitle(c *report.Change) string {
	switch {
	case c.Drift == nil:
		return ""
	case c.LeavesDrift:
		return "Drift, which this plan leaves as it is"
	case c.Is(report.Deleted, report.Kept, report.Removed):
		return "Drift"
	}
	return "Drift, which the apply undoes"
}

// diffTitle is empty unless there is drift to tell the diff from.
func diffTitle(c *report.Change) string {
	switch {
	case c.Drift == nil || c.Diff == nil:
		return ""
	case c.Mixed:
		return "From the cluster to the source: the drift, and any change in the source"
	}
	return "Change in the source"
}

func withItems(lists ...list) []list {
	return slices.DeleteFunc(lists, func(l list) bool { return len(l.Items) == 0 })
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
