package plan

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Unshown returns the part of an object's drift that a plan from this state has not shown, since it came later.
// An apply has no permission to heal that. Conceded fields are not part of it, since the plan warns of them.
func (s State) Unshown(entry *record.Entry, observed record.Observed) record.Observed {
	if _, isInState := s.Rendered[s.Memory.shownMask().ShownID(entry.ID).Key(entry.Path())]; !isInState {
		// The plan has shown the whole object as new.
		return record.Observed{}
	}
	unshown := record.Observed{Missing: observed.Missing}
	for _, change := range observed.Changes {
		isConceded := slices.ContainsFunc(s.Memory.Fights, func(fight Fight) bool {
			return fight.Conceded && fight.Object == entry.ID && slices.Equal(fight.Path, change.Path)
		})
		if !isConceded && !s.showsChange(entry, change) {
			unshown.Changes = append(unshown.Changes, change)
		}
	}
	return unshown
}

// showsChange looks for a change in the attribute drift, whoever has last made it. Private state would not do:
// after an apply it also knows of drift that the attributes leave for the next refresh.
func (s State) showsChange(entry *record.Entry, change drift.Change) bool {
	names := []drift.Change{{Verb: change.Verb, Path: change.Path}}
	// A path that holds a hidden value is shown as a change of one of its parents.
	for path := change.Path; len(path) > 0; path = path.Parent() {
		names = append(names, drift.Change{Verb: drift.Changed, Path: path})
	}
	return slices.ContainsFunc(shownDrift(s.Memory, entry, record.Observed{Changes: names}), func(start string) bool {
		// State has each sentence on one line, and normalised.
		start = norm.NFC.String(strings.ReplaceAll(start, "\n", `\n`))
		return slices.ContainsFunc(s.Drift, func(sentence string) bool { return strings.HasPrefix(sentence, start) })
	})
}
