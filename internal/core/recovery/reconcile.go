package recovery

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Reconciliation is what Terraform's state has had to add to a record.
type Reconciliation struct {
	// Added are the objects that only state had.
	Added []object.ID
	// WasOlder reports that state had seen a later apply than the record, as after a restore from a backup.
	WasOlder bool
}

// Reconcile gives rec the objects that only its outline has, so that none drops out of sight. Such an object has no
// UID, and counts as the resource's only while it has the owner mark. If the record is the older of the two, the
// outline also decides which objects and applications there are, and by which policies. Either may be nil.
func Reconcile(rec, outline *record.Record) Reconciliation {
	if rec == nil || outline == nil {
		return Reconciliation{}
	}
	if rec.ID != outline.ID || rec.Instance != outline.Instance {
		return Reconciliation{}
	}
	// An outline counts at least one apply, also for a create that has not finished.
	result := Reconciliation{WasOlder: outline.Applies > max(rec.Applies, 1)}
	recorded, entries := rec.EntriesByID(), rec.EntriesByID()
	applications := record.Applications{}
	maps.Copy(applications, outline.Applications)
	if result.WasOlder {
		clear(entries)
		rec.Engine = outline.Engine
		rec.Applies = outline.Applies
		// The record's render is not the last good one, and no rollback may go back to it.
		rec.Unfinished = true
		rec.Good = nil
		dropHiddenValues(rec, outline)
	} else {
		maps.Copy(applications, rec.Applications)
	}
	for _, remembered := range outline.Entries {
		entry := recorded[remembered.ID]
		switch {
		case entry != nil && result.WasOlder:
			entry.Item = remembered.Item
			entries[entry.ID] = entry
		case entry != nil && entry.Loan != nil:
			// Whether an object is still borrowed depends on its live fields, and the plan has gone by the refresh.
			entry.Borrowed = remembered.Borrowed
		case entry != nil:
		case remembered.IsDelegated() && !result.WasOlder:
			// State follows what a controller delivers by itself, and the record does not.
		default:
			entries[remembered.ID] = &record.Entry{Item: remembered.Item}
			result.Added = append(result.Added, remembered.ID)
		}
	}
	if result.WasOlder || len(result.Added) > 0 {
		rec.Entries = record.Sorted(entries)
		rec.Applications = applications
		rec.Clusters = record.Merged(outline.Clusters, rec.Clusters)
	}
	return result
}

// dropHiddenValues has an older record count as lost for its generated values, which may have changed since.
// The apply then takes them from the live objects.
func dropHiddenValues(rec, outline *record.Record) {
	if len(outline.Ledger.Calls) == 0 || rec.Engine.Delegates() {
		return
	}
	rec.Ledger = outline.Ledger
	rec.Lost = true
	for _, entry := range rec.Entries {
		if entry.Shown != nil {
			entry.Forms = record.Forms{}
			entry.Baseline = nil
		}
	}
}

// DropDeparted takes out of rec again the added objects that a later run has deleted, orphaned or lost to another
// owner. liveOf returns nil for an object that does not exist.
func (r Reconciliation) DropDeparted(rec *record.Record, liveOf func(object.ID) *unstructured.Unstructured) {
	rec.Entries = slices.DeleteFunc(rec.Entries, func(entry *record.Entry) bool {
		if r.WasOlder || !slices.Contains(r.Added, entry.ID) {
			return false
		}
		live := liveOf(entry.ID)
		return live == nil || !rec.Names().MayDelete(live, "")
	})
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
// state that made them may still have them. Other clusters may keep such objects when the home cluster is made anew.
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
