package format

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

// counter writes counts such as "2 added, 1 changed".
type counter []string

func newCounter(added, changed, removed int) counter {
	return counter{fmt.Sprintf("%d added, %d changed, %d removed", added, changed, removed)}
}

func (c *counter) add(n int, what string) {
	if n > 0 {
		*c = append(*c, fmt.Sprintf("%d %s", n, what))
	}
}

func (c counter) String() string { return strings.Join(c, ", ") }

func summary(r *report.Report) []tally {
	var tallies []tally
	if len(r.Applications) == 0 {
		verdict := "No changes"
		if r.HasChanges() {
			verdict = "No known changes"
		}
		tallies = []tally{{verdict, plural(r.Unchanged, "application") + " compared"}}
	} else {
		tallies = []tally{{"Applications", countApplications(r)}, {"Objects", countObjects(r)}}
	}
	if touched, _ := gapItems(r.NotCompared); len(r.NotCompared) > 0 {
		counts := fmt.Sprintf("%d, of which the change touches %d", len(r.NotCompared), len(touched))
		tallies = append(tallies, tally{"Not compared", counts})
	}
	if r.Hidden > 0 {
		tallies = append(tallies, tally{"Not selected or ignored", plural(r.Hidden, "change")})
	}
	return tallies
}

func countApplications(r *report.Report) string {
	n := map[report.Action]int{}
	for _, application := range r.Applications {
		if application.Kind == "" {
			n[application.Action]++
		}
	}
	counts := newCounter(n[report.Added], n[report.Changed], n[report.Removed])
	counts.add(n[report.Renamed], "renamed")
	counts.add(r.Unchanged, "unchanged")
	return counts.String()
}

func countObjects(r *report.Report) string {
	n, drifted := countActions(r.Changes())
	removed := n[report.Deleted] + n[report.Kept] + n[report.Removed]
	counts := newCounter(n[report.Added], n[report.Changed], removed)
	counts.add(n[report.Recreated], "re-created")
	counts.add(n[report.Rerun], "run again")
	counts.add(n[report.Moved], "moved")
	counts.add(n[report.Adopted], "adopted unchanged")
	counts.add(drifted, "drifted")
	return counts.String()
}

func countActions(changes []*report.Change) (n map[report.Action]int, drifted int) {
	n = map[report.Action]int{}
	for _, change := range changes {
		n[change.Action]++
		if change.Drift != nil {
			drifted++
		}
	}
	return n, drifted
}

func countChanges(changes []*report.Change) string {
	n, drifted := countActions(changes)
	var counts counter
	for _, action := range []report.Action{
		report.Deleted, report.Recreated, report.Added, report.Changed,
		report.Removed, report.Kept, report.Moved, report.Adopted,
	} {
		counts.add(n[action], string(action))
	}
	counts.add(n[report.Rerun], "run again")
	counts.add(drifted, "drifted")
	return counts.String()
}

func alertsOf(r *report.Report) []list {
	var conflicts, removed, renamed, drift, overwritten []report.Item
	for _, conflict := range r.Conflicts {
		conflicts = append(conflicts, report.Item{Text: conflict})
	}
	targets := map[report.Item]int{}
	about := func(subject, text string, changes ...*report.Change) report.Item {
		item := report.Item{Subject: subject, Text: text}
		if len(changes) > 0 {
			targets[item] = changes[0].Number
		}
		return item
	}
	for _, a := range r.Applications {
		switch a.Action {
		case report.Removed:
			removed = append(removed, about(a.Label, countChanges(a.Changes), a.Changes...))
		case report.Renamed:
			renamed = append(renamed, about(a.Label, "was "+a.Former, a.Changes...))
		}
	}
	byAction := map[report.Action][]report.Item{}
	for _, c := range r.Changes() {
		where := "in " + c.Application.Label
		item := about(c.ID.String(), strings.TrimSuffix(where+", "+c.Note, ", "), c)
		byAction[c.Action] = append(byAction[c.Action], item)
		if c.Overwrites > 0 {
			overwritten = append(overwritten, about(c.ID.String(), where+": "+plural(c.Overwrites, "field"), c))
		}
		if c.Drift != nil {
			drift = append(drift, about(c.ID.String(), where+": "+strings.Join(c.Drift, "; "), c))
		}
	}
	touched, untouched := gapItems(r.NotCompared)
	alerts := withItems(
		list{Title: "Not compared, although the change touches it", Tone: "danger", Items: touched},
		list{Title: "Warnings", Tone: "danger", Items: slices.Concat(r.Unknown, r.Warnings)},
		list{Title: "Conflicts", Tone: "danger", Items: conflicts},
		list{Title: "Removed applications", Tone: "danger", Items: removed},
		list{Title: "Deleted", Tone: "danger", Items: byAction[report.Deleted]},
		list{Title: "Re-created", Tone: "danger", Items: byAction[report.Recreated]},
		list{Title: "Adopted and overwritten", Tone: "danger", Items: overwritten},
		list{Title: "Drift in the cluster", Tone: "warning", Items: drift},
		list{Title: "Removed from the source, kept in the cluster", Tone: "warning", Items: byAction[report.Kept]},
		list{Title: "Hooks that run again", Tone: "warning", Items: byAction[report.Rerun]},
		list{Title: "Renamed applications", Tone: "warning", Items: renamed},
		list{Title: "Not compared, and the change touches none of its files", Tone: "warning", Items: untouched},
	)
	alerts = append(alerts, loggedAlerts(r)...)
	// Dangers come first.
	slices.SortStableFunc(alerts, func(a, b list) int { return strings.Compare(a.Tone, b.Tone) })
	for i := range alerts {
		alerts[i].Title += fmt.Sprintf(" (%d)", len(alerts[i].Items))
		alerts[i].Targets = targets
	}
	return append(withItems(risksOf(r)), alerts...)
}

// status says what happens to an application, as in "renamed from root/a; 1 changed".
func (b *branch) status() string {
	var parts []string
	switch b.Action {
	case report.Renamed:
		parts = append(parts, "renamed from "+b.Former)
	case report.Added, report.Removed:
		parts = append(parts, string(b.Action))
	}
	if b.Counts != "" {
		parts = append(parts, b.Counts)
	}
	return strings.Join(parts, "; ")
}

// sign is the mark of an action, as in a plan.
func sign(a report.Action) string {
	switch a {
	case report.Added:
		return "+"
	case report.Removed, report.Deleted, report.Kept:
		return "-"
	case report.Unchanged:
		return " "
	case report.Recreated, report.Drifted:
		return "!"
	}
	return "~"
}

// loggedAlerts returns a list for each code of the plan's warnings.
// What may not be ignored, and a refusal, is a danger.
func loggedAlerts(r *report.Report) (alerts []list) {
	for _, code := range slices.Sorted(maps.Keys(r.Logged)) {
		alert := list{Title: code.Label(code.Summary()), Tone: "danger", Items: r.Logged[code]}
		if code.IsAcceptable() && code != warncode.ServerRefusal {
			alert.Tone = "warning"
		}
		alerts = append(alerts, alert)
	}
	return alerts
}
