// Package format writes a report as Markdown, HTML or text, within a length.
package format

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

// Format is a way to write a report.
type Format interface {
	write(v *view) string
	// size is what an entry adds to a report, and heading what its section does.
	size(e *entry) (size, heading int)
}

// Write returns the report in at most maxLength bytes, or whole if that is 0.
func Write(r *report.Report, format Format, maxLength int) (string, error) {
	v := viewOf(r)
	whole := format.write(v)
	if maxLength == 0 || len(whole) <= maxLength {
		return whole, nil
	}
	var frame string
	for _, limits := range shorterLists {
		frame = format.write(v.cut(nil, limits, maxLength))
		leavesHalf := len(frame) <= maxLength/2
		isShortEnough := len(frame) <= maxLength && limits.others <= 10
		if leavesHalf || isShortEnough {
			return v.fill(format, limits, maxLength, maxLength-len(frame)), nil
		}
	}
	return "", hint.With(fmt.Errorf("the summary alone takes %d bytes, and the limit is %d", len(frame), maxLength),
		"Raise --max-length, or set it to 0 for no limit.")
}

// listLimits are the most items in an alert, and in any other list.
type listLimits struct{ alerts, others int }

const unlimited = math.MaxInt

// shorterLists are the limits that are tried in turn. Long lists give way to diffs, and diffs to alerts.
var shorterLists = []listLimits{
	{unlimited, unlimited}, {unlimited, 100}, {unlimited, 30}, {unlimited, 10}, {unlimited, 3},
	{300, 3}, {100, 3}, {30, 3}, {10, 3}, {3, 1}, {1, 0}, {0, 0},
}

// fill spends the room on entries: the most important first, and among equals as many as fit.
func (v *view) fill(format Format, limits listLimits, maxLength, room int) string {
	var entries, chosen []*entry
	sizes := map[*entry]int{}
	headings := map[*section]int{}
	for _, s := range v.Sections {
		limited := *s
		limited.Members = s.Members.limited(limits.others)
		for _, e := range s.Entries {
			sizes[e], headings[s] = format.size(&entry{e.Change, &limited, e.Same})
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return cmp.Or(b.Weight()-a.Weight(), len(b.Same)-len(a.Same), sizes[a]-sizes[b])
	})
	for _, e := range entries {
		if cost := sizes[e] + headings[e.Section]; cost <= room {
			chosen = append(chosen, e)
			room -= cost
			// The section's heading is paid for only once.
			headings[e.Section] = 0
		}
	}
	// The list of what is left out may have grown by a longer name.
	for ; ; chosen = chosen[:len(chosen)-1] {
		if text := format.write(v.cut(chosen, limits, maxLength)); len(text) <= maxLength {
			return text
		}
	}
}

// cut returns the view with only the chosen entries, and shorter lists.
func (v *view) cut(chosen []*entry, limits listLimits, maxLength int) *view {
	cut := &view{Title: v.Title, Summary: v.Summary, Outline: v.Outline}
	for _, alert := range v.Alerts {
		cut.Alerts = append(cut.Alerts, alert.limited(limits.alerts))
	}
	for _, l := range v.Lists {
		cut.Lists = append(cut.Lists, l.limited(limits.others))
	}
	isChosen := map[*entry]bool{}
	for _, e := range chosen {
		isChosen[e] = true
	}
	var leftOut list
	objects := 0
	for _, s := range v.Sections {
		shown := section{Number: s.Number, Branch: s.Branch, Members: s.Members.limited(limits.others)}
		var missing []*report.Change
		for _, e := range s.Entries {
			if isChosen[e] {
				shown.Entries = append(shown.Entries, e)
			} else {
				missing = append(missing, e.Same...)
			}
		}
		if len(shown.Entries) > 0 {
			cut.Sections = append(cut.Sections, &shown)
		}
		objects += len(missing)
		if len(missing) > 0 {
			leftOut.Items = append(leftOut.Items, s.describeMissing(missing))
		}
	}
	what := "the diffs of " + plural(objects, "object")
	if objects == 0 {
		what = "the ends of long lists"
	}
	if len(v.Outline) > limits.others {
		cut.Outline = nil
		what = "the tree, and " + what
	}
	leftOut = leftOut.limited(limits.others)
	leftOut.Title = fmt.Sprintf("Left out to stay within %d bytes: %s", maxLength, what)
	cut.LeftOut = &leftOut
	return cut
}

// describeMissing names the changes that were cut from a section.
func (s *section) describeMissing(missing []*report.Change) report.Item {
	first := missing[0]
	switch {
	case s.Branch == nil:
		text := fmt.Sprintf("%s in %s and %d more", first.Action, first.Application.Label, len(missing)-1)
		return report.Item{Subject: first.ID.String(), Text: text}
	case len(missing) == 1:
		return report.Item{Subject: s.Branch.Label, Text: first.ID.String() + ", " + string(first.Action)}
	}
	return report.Item{Subject: s.Branch.Label, Text: countChanges(missing)}
}

func (l list) limited(most int) list {
	if len(l.Items) > most {
		l.More = len(l.Items) - most
		l.Items = l.Items[:most]
	}
	return l
}
