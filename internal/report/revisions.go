package report

import (
	"maps"
	"slices"
)

// AddRevisions adds the sources of after that before has at another revision, or lacks.
func (in *Input) AddRevisions(before, after map[string]string) {
	for _, source := range slices.Sorted(maps.Keys(after)) {
		revision := Revision{source, before[source], after[source]}
		if revision.Before != revision.After && !slices.Contains(in.Revisions, revision) {
			in.Revisions = append(in.Revisions, revision)
		}
	}
}

// RevisionsBetween lists the sources of after that before has at another revision, or lacks.
func RevisionsBetween(before, after map[string]string) []Revision {
	var in Input
	in.AddRevisions(before, after)
	return in.Revisions
}
