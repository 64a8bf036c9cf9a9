package report

import (
	"fmt"
	"slices"
	"strings"
)

// counter writes counts such as "2 added, 1 changed".
type counter []string

func (c *counter) add(n int, what string) {
	if n > 0 {
		*c = append(*c, fmt.Sprintf("%d %s", n, what))
	}
}

func (c counter) String() string { return strings.Join(c, ", ") }

func (r *Report) summary() []tally {
	var tallies []tally
	if len(r.Applications) == 0 {
		verdict := "No changes"
		if r.HasChanges() {
			verdict = "No known changes"
		}
		tallies = []tally{{verdict, plural(r.Unchanged, "application") + " compared"}}
	} else {
		tallies = []tally{{"Applications", r.countApplications()}, {"Objects", r.countObjects()}}
	}
	if r.Hidden > 0 {
		tallies = append(tallies, tally{"Not selected or ignored", plural(r.Hidden, "change")})
	}
	return tallies
}

func (r *Report) countApplications() string {
	n := map[Action]int{}
	for _, application := range r.Applications {
		if application.Kind == "" {
			n[application.Action]++
		}
	}
	counts := counter{fmt.Sprintf("%d added, %d changed, %d removed", n[Added], n[Changed], n[Removed])}
	counts.add(n[Renamed], "renamed")
	counts.add(r.Unchanged, "unchanged")
	return counts.String()
}

func (r *Report) countObjects() string {
	n, drifted := countActions(r.changes())
	removed := n[Deleted] + n[Kept] + n[Removed]
	counts := counter{fmt.Sprintf("%d added, %d changed, %d removed", n[Added], n[Changed], removed)}
	counts.add(n[Recreated], "re-created")
	counts.add(n[Rerun], "run again")
	counts.add(n[Moved], "moved")
	counts.add(n[Adopted], "adopted unchanged")
	counts.add(drifted, "drifted")
	return counts.String()
}

func countActions(changes []*Change) (n map[Action]int, drifted int) {
	n = map[Action]int{}
	for _, change := range changes {
		n[change.Action]++
		if change.Drift != nil {
			drifted++
		}
	}
	return n, drifted
}

func countChanges(changes []*Change) string {
	n, drifted := countActions(changes)
	var counts counter
	for _, action := range []Action{Deleted, Recreated, Added, Changed, Removed, Kept, Moved, Adopted} {
		counts.add(n[action], string(action))
	}
	counts.add(n[Rerun], "run again")
	counts.add(drifted, "drifted")
	return counts.String()
}

func (r *Report) alerts() []list {
	var conflicts, removed, renamed, drift, overwritten []Item
	for _, conflict := range r.Conflicts {
		conflicts = append(conflicts, Item{Text: conflict})
	}
	targets := map[Item]int{}
	about := func(item Item, changes ...*Change) Item {
		if len(changes) > 0 {
			targets[item] = changes[0].Number
		}
		return item
	}
	for _, a := range r.Applications {
		switch a.Action {
		case Removed:
			removed = append(removed, about(Item{a.Label, countChanges(a.Changes)}, a.Changes...))
		case Renamed:
			renamed = append(renamed, about(Item{a.Label, "was " + a.Former}, a.Changes...))
		}
	}
	byAction := map[Action][]Item{}
	for _, c := range r.changes() {
		where := "in " + c.Application.Label
		item := Item{c.ID.String(), strings.TrimSuffix(where+", "+c.Note, ", ")}
		byAction[c.Action] = append(byAction[c.Action], about(item, c))
		if c.Overwrites > 0 {
			overwritten = append(overwritten, about(Item{c.ID.String(), where + ": " + plural(c.Overwrites, "field")}, c))
		}
		if c.Drift != nil {
			drift = append(drift, about(Item{c.ID.String(), where + ": " + strings.Join(c.Drift, "; ")}, c))
		}
	}
	alerts := withItems(
		list{Title: "Warnings", Tone: "danger", Items: r.Warnings},
		list{Title: "Conflicts", Tone: "danger", Items: conflicts},
		list{Title: "Removed applications", Tone: "danger", Items: removed},
		list{Title: "Deleted", Tone: "danger", Items: byAction[Deleted]},
		list{Title: "Re-created", Tone: "danger", Items: byAction[Recreated]},
		list{Title: "Adopted and overwritten", Tone: "danger", Items: overwritten},
		list{Title: "Drift in the cluster", Tone: "warning", Items: drift},
		list{Title: "Removed from the source, kept in the cluster", Tone: "warning", Items: byAction[Kept]},
		list{Title: "Hooks that run again", Tone: "warning", Items: byAction[Rerun]},
		list{Title: "Renamed applications", Tone: "warning", Items: renamed},
	)
	alerts = append(alerts, r.loggedAlerts()...)
	// Dangers come first.
	slices.SortStableFunc(alerts, func(a, b list) int { return strings.Compare(a.Tone, b.Tone) })
	for i := range alerts {
		alerts[i].Title += fmt.Sprintf(" (%d)", len(alerts[i].Items))
		alerts[i].Targets = targets
	}
	return alerts
}

// status says what happens to an application, as in "renamed from root/a; 1 changed".
func (b *branch) status() string {
	var parts []string
	switch b.Action {
	case Renamed:
		parts = append(parts, "renamed from "+b.Former)
	case Added, Removed:
		parts = append(parts, string(b.Action))
	}
	if b.Counts != "" {
		parts = append(parts, b.Counts)
	}
	return strings.Join(parts, "; ")
}

// sign is the mark of an action, as in a plan.
func (a Action) sign() string {
	switch a {
	case Added:
		return "+"
	case Removed, Deleted, Kept:
		return "-"
	case Unchanged:
		return " "
	case Recreated, Drifted:
		return "!"
	}
	return "~"
}
