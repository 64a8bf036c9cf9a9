package recovery

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Start is what an apply knows of its resource before it reads a record.
type Start struct {
	ID string
	// PriorID is empty for a create, and differs from ID for a rename.
	PriorID string
	// Instance is the resource instance in Terraform's state.
	Instance string
	// Outline stands in for a record that is lost. It may be nil.
	Outline *record.Record
}

// IsCreate reports whether Terraform's state lacks the resource.
func (s Start) IsCreate() bool { return s.PriorID == "" }

// IsRename reports whether the resource has another id in Terraform's state.
func (s Start) IsRename() bool { return !s.IsCreate() && s.PriorID != s.ID }

// Resume chooses the record of an apply. existing is stored under the id, and former under the prior id of a
// rename. Either may be nil, and Resume may change them.
//
// A create goes on only with a create that has not finished. A finished one may be another state's: nothing tells
// that from a run that was killed before Terraform had stored its result.
func Resume(start Start, existing, former *record.Record) (*record.Record, error) {
	if existing != nil && existing.Instance != start.Instance {
		if !start.IsCreate() || existing.Phase() != record.Creating {
			return nil, record.ExistsError(start.ID)
		}
	}
	Reconcile(existing, start.Outline)
	Reconcile(former, start.Outline)
	rec := chooseRecord(start, existing, former)
	rec.Instance = start.Instance
	followOutline(rec, start.Outline)
	return rec, nil
}

func chooseRecord(start Start, existing, former *record.Record) *record.Record {
	if former != nil && former.Instance == start.Instance {
		// A record under the new id is that of this rename, interrupted, unless this rename undoes an earlier one.
		if existing == nil || slices.Contains(former.FormerIDs, start.ID) {
			return former.Renamed(start.ID, existing)
		}
	}
	switch {
	case existing != nil:
		return existing
	case start.Outline != nil:
		return start.Outline.Renamed(start.ID, nil)
	}
	return &record.Record{ID: start.ID, KnowsLoans: true}
}

// followOutline takes over the revisions that the plan has found a controller to have delivered by itself
// since the last apply. A rollback goes back to those.
func followOutline(rec, outline *record.Record) {
	if outline == nil || !rec.Engine.Delegates() || rec.Unfinished {
		return
	}
	for path, application := range rec.Applications {
		if seen := outline.Applications[path].Reviewed; seen.Revisions != nil {
			application.Reviewed = seen
			rec.Applications[path] = application
		}
	}
}

// IsRenamedTo reports whether other continues rec under another id. Terraform's state does not know of
// such a record if the run of the rename was killed.
func IsRenamedTo(rec, other *record.Record) bool {
	if other.Instance != rec.Instance {
		return false
	}
	return rec.Lost || other.Applies > rec.Applies || slices.Contains(other.FormerIDs, rec.ID)
}
