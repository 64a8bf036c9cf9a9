package recovery

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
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
