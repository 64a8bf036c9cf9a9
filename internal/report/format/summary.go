package format

import (
	"fmt"
	"strings"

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
	if r.HasFailed {
		tallies = []tally{{"Planning failed", "this report is partial"}}
	}
	if len(r.Applications) > 0 {
		tallies = append(tallies, tally{"Applications", countApplications(r)}, tally{"Objects", countObjects(r)})
	} else if !r.HasFailed {
		verdict := "No changes"
		if r.IsInDoubt() {
			verdict = "No known changes"
		}
		tallies = append(tallies, tally{verdict, plural(r.Unchanged, "application") + " compared"})
	}
	if len(r.NotCompared) > 0 {
		touched, _ := gapItems(r.NotCompared)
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
