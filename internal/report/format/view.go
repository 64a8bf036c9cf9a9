package format

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

// view is a report laid out for reading. Each format writes all of it, in this order.
type view struct {
	Title   string
	Summary []tally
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
	Shared []*entry
}

// entry is a change as it is shown, and the unit that a length limit cuts.
type entry struct {
	*report.Change
	Section *section
	// Same holds every change that it stands for, its own included.
	Same []*report.Change
}

func viewOf(r *report.Report) *view {
	v := &view{Title: r.Title, Summary: summary(r), Alerts: alertsOf(r)}
	shared := map[*report.Change]*entry{}
	for _, same := range groupsOf(r) {
		s := &section{Number: len(v.Sections)}
		s.Entries = []*entry{{same[0], s, same}}
		for _, change := range same {
			shared[change] = s.Entries[0]
			s.Members.Items = append(s.Members.Items, report.Item{Subject: change.Application.Label, Text: change.ID.String()})
		}
		s.Members.Title = "The same change in " + plural(len(same), "application")
		v.Sections = append(v.Sections, s)
	}
	for _, application := range r.Applications {
		b := &branch{
			Application: application,
			Number:      -1,
			Depth:       strings.Count(application.Path, "/"),
			Counts:      countChanges(application.Changes),
		}
		v.Outline = append(v.Outline, b)
		if len(application.Changes) == 0 {
			continue
		}
		b.Number = len(v.Sections)
		s := &section{Number: b.Number, Branch: b}
		for _, change := range application.Changes {
			if shown := shared[change]; shown != nil {
				s.Shared = append(s.Shared, &entry{change, shown.Section, shown.Same})
			} else {
				s.Entries = append(s.Entries, &entry{change, s, []*report.Change{change}})
			}
		}
		v.Sections = append(v.Sections, s)
	}
	revisions := list{Title: "Revisions"}
	for _, revision := range r.Revisions {
		move := strings.TrimPrefix(short(revision.Before)+" to "+short(revision.After), " to ")
		revisions.Items = append(revisions.Items, report.Item{Subject: revision.Source, Text: move})
	}
	v.Lists = withItems(list{Title: "Notes", Items: r.Notes}, revisions)
	return v
}

// groups returns the changes that several applications make alike, at most one of each.
func groupsOf(r *report.Report) [][]*report.Change {
	var groups [][]*report.Change
	positions := map[string]int{}
	for _, c := range r.Changes() {
		key := fmt.Sprintf("%q", []any{
			c.ID.GroupKind().String(), c.Action, c.Note, c.Diff.Essence(),
			c.Drift, c.DriftDiff.Essence(), driftTitle(c),
		})
		if c.Diff == nil && c.DriftDiff == nil {
			key += c.ID.Name
		}
		// Two objects of one application that change alike are in two groups.
		i, found := positions[key]
		for found && groups[i][len(groups[i])-1].Application == c.Application {
			key += "'"
			i, found = positions[key]
		}
		if found {
			groups[i] = append(groups[i], c)
		} else {
			positions[key] = len(groups)
			groups = append(groups, []*report.Change{c})
		}
	}
	groups = slices.DeleteFunc(groups, func(same []*report.Change) bool { return len(same) < 2 })
	slices.SortStableFunc(groups, func(a, b []*report.Change) int { return b[0].Weight() - a[0].Weight() })
	return groups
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

func short(revision string) string {
	if len(revision) == 40 && strings.Trim(revision, "0123456789abcdef") == "" {
		return revision[:10]
	}
	return revision
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
