// Package format writes a report as Markdown, HTML or text, within a length, or whole as JSON.
package format

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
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

// fill spends the room on entries: the most important first, and among equals as many as fit. Noise gets only the
// room that nothing else wants.
func (v *view) fill(format Format, limits listLimits, maxLength, room int) string {
	var entries, chosen []*entry
	sizes := map[*entry]int{}
	headings := map[*section]int{}
	for _, s := range v.Sections {
		limited := *s
		limited.Members = s.Members.limited(limits.others)
		for _, e := range s.Entries {
			measured := *e
			measured.Section = &limited
			sizes[e], headings[s] = format.size(&measured)
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return cmp.Or(b.importance()-a.importance(), len(b.Same)-len(a.Same), sizes[a]-sizes[b])
	})
	lacksChange := false
	for _, e := range entries {
		cost := sizes[e] + headings[e.Section]
		if len(entries) <= limits.others {
			// An entry that is shown leaves the list of those that are not.
			missing := e.describeMissing()
			cost -= len(missing.Subject) + len(missing.Text)
		}
		if cost > room || e.IsNoise && lacksChange {
			lacksChange = lacksChange || !e.IsNoise
			continue
		}
		chosen = append(chosen, e)
		room -= cost
		// The section's heading is paid for only once.
		headings[e.Section] = 0
	}
	// The list of what is left out may have grown by a longer name.
	for ; ; chosen = chosen[:len(chosen)-1] {
		if text := format.write(v.cut(chosen, limits, maxLength)); len(text) <= maxLength {
			return text
		}
	}
}

func (e *entry) importance() int {
	if e.IsNoise {
		return math.MinInt32
	}
	return e.Weight()
}

// cut returns the view with only the chosen entries, and shorter lists.
func (v *view) cut(chosen []*entry, limits listLimits, maxLength int) *view {
	cut := &view{Title: v.Title, Summary: v.Summary, Outline: v.Outline}
	for _, fact := range v.Facts {
		cut.Facts = append(cut.Facts, fact.limited(min(limits.alerts, max(limits.others, 10))))
	}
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
	var missing []*entry
	for _, s := range v.Sections {
		shown := section{Number: s.Number, Branch: s.Branch, Members: s.Members.limited(limits.others), IsNoise: s.IsNoise}
		for _, e := range s.Entries {
			if isChosen[e] {
				shown.Entries = append(shown.Entries, e)
			} else {
				missing = append(missing, e)
			}
		}
		if len(shown.Entries) > 0 {
			cut.Sections = append(cut.Sections, &shown)
		}
	}
	slices.SortStableFunc(missing, func(a, b *entry) int { return b.importance() - a.importance() })
	var leftOut list
	for _, e := range missing {
		leftOut.Items = append(leftOut.Items, e.describeMissing())
	}
	what := describeCut(missing)
	if len(v.Outline) > limits.others {
		cut.Outline = nil
		what = "the tree, and " + what
	}
	leftOut = leftOut.limited(limits.others)
	leftOut.Title = fmt.Sprintf("Left out to stay within %d bytes: %s", maxLength, what)
	cut.LeftOut = &leftOut
	return cut
}

// describeCut sums up the entries that were cut, of which the first is the most important.
func describeCut(missing []*entry) string {
	switch {
	case len(missing) == 0:
		return "the ends of long lists"
	case missing[0].IsNoise:
		return "only version labels"
	}
	objects := map[*report.Change]bool{}
	for _, e := range slices.DeleteFunc(slices.Clone(missing), func(e *entry) bool { return e.IsNoise }) {
		for _, change := range e.Same {
			objects[change] = true
		}
	}
	return "the diffs of " + plural(len(objects), "object")
}

// describeMissing names an entry that was cut.
func (e *entry) describeMissing() report.Item {
	text := fmt.Sprintf("%s in %s", e.Action, e.Application.Label)
	if e.IsNoise {
		text = "version labels in " + e.Application.Label
	}
	if len(e.Same) > 1 {
		text += ", and the same in " + plural(len(e.Same)-1, "more object")
	}
	return report.Item{Subject: e.ID.String(), Text: text}
}

func (l list) limited(most int) list {
	if len(l.Items) > most {
		l.More = len(l.Items) - most
		for _, count := range l.counts[min(most, len(l.counts)):] {
			l.More += count - 1
		}
		l.Items = l.Items[:most]
	}
	return l
}
