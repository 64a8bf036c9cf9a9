package format

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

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

// risksOf gives a risk that many objects have once.
func risksOf(r *report.Report) list {
	const mostApart = 3
	counts := map[string]int{}
	isOfObject := func(risk report.Risk) bool { return risk.Change != nil && risk.Subject == risk.Change.ID.String() }
	for _, risk := range r.Risks {
		if isOfObject(risk) {
			counts[risk.Text]++
		}
	}
	isGiven := map[string]bool{}
	risks := list{Title: fmt.Sprintf("Risks (%d)", len(r.Risks)), Tone: "danger", Targets: map[report.Item]int{}}
	for _, risk := range r.Risks {
		switch n := counts[risk.Text]; {
		case n <= mostApart:
			risks.add(risk.Item, risk.Change)
		case !isGiven[risk.Text]:
			isGiven[risk.Text] = true
			risk.Text += fmt.Sprintf("; the same holds for %d more objects", n-1)
			risks.add(risk.Item, risk.Change)
		}
	}
	return risks
}
