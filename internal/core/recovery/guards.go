package recovery

import (
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// CheckReviewed refuses to delete an object that the plan did not know of. outline is what the plan knew, or nil.
func CheckReviewed(outline *record.Record, removals []prune.Decision) error {
	if outline == nil {
		return nil
	}
	reviewed := outline.EntriesByID()
	for _, removal := range removals {
		isPruned := removal.Action == prune.Delete && removal.Role == record.Rendered && !removal.IsDelegated()
		if isPruned && reviewed[removal.ID] == nil {
			err := fmt.Errorf("another run has added %s since the plan, and this one would delete it", removal.ID)
			return hint.With(err, "Nothing was changed. Plan again, with a refresh.")
		}
	}
	return nil
}

// SpareAdopted turns into orphans the objects that a prune would delete, and that were there before a create which
// has not finished. The plan that resumes a killed create has no state in which to show them leave.
func SpareAdopted(rec *record.Record, removals []prune.Decision) []prune.Decision {
	if rec.Phase() != record.Creating {
		return removals
	}
	entries := rec.EntriesByID()
	spared := slices.Clone(removals)
	for i, removal := range spared {
		isOwnDeletion := removal.Action == prune.Delete && !removal.IsDelegated()
		if isOwnDeletion && removal.Role != record.Hooked && !entries[removal.ID].Added {
			spared[i].Action = prune.Orphan
			spared[i].Reason = "it was there before the first apply, which did not finish"
		}
	}
	return spared
}

// CheckUnrecorded refuses a first create whose objects already have its owner mark. Their record is lost, and the
// state that made them may still have them. Other clusters may keep such objects when the home cluster is re-created.
func CheckUnrecorded(id string, wanted []record.Item, historyOf Histories) error {
	for _, item := range wanted {
		isOwnAtHome := item.Cluster == "" && !item.IsDelegated()
		live := historyOf(item.ID).Live
		if isOwnAtHome && live != nil && owner.IsMarked(live, id) {
			err := fmt.Errorf("%s belongs to an application %s of another state, whose record is gone", item.ID, id)
			return hint.With(err, "Nothing was changed. An apply in that state makes the record again. "+
				"If that state is lost too, set adopt = true to take the objects over.")
		}
	}
	return nil
}
