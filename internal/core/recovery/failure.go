package recovery

import (
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Response is what is done about a failed apply.
type Response int

// The responses to a failure.
const (
	// Keep leaves everything as it is.
	Keep Response = iota
	// UndoCreate removes what the apply has made.
	UndoCreate
	// UndoUpdate restores the last good render, and removes what has been added since.
	UndoUpdate
)

// Kept is the aftermath of a failure that is not rolled back.
const Kept = "What was applied stays, and the next apply goes on from there."

// Failure is an apply that has failed.
type Failure struct {
	Record *record.Record
	// FormerEngine is the engine that the record had before the apply.
	FormerEngine spec.Engine
	// AskedToKeep is on_failure = "keep".
	AskedToKeep bool
	// Obstacle says why a controller must not be asked to roll back, or is empty.
	Obstacle string
}

// Respond chooses the response to a failure. With Keep it returns the aftermath, in sentences for the user.
func Respond(f Failure) (response Response, aftermath string) {
	rec := f.Record
	switch {
	case f.AskedToKeep:
		return Keep, Kept
	case f.changesEngine():
		return Keep, "The engine has changed, so nothing was rolled back. " + Kept
	case f.Obstacle != "":
		return Keep, f.Obstacle + " " + Kept
	case rec.Phase() == record.Creating:
		return UndoCreate, ""
	case rec.Good == nil:
		return Keep, "The record has no successful apply to go back to. " + Kept
	}
	return UndoUpdate, ""
}

// changesEngine reports that what a rollback would go back to was applied by another engine.
func (f Failure) changesEngine() bool {
	rec := f.Record
	if rec.Good != nil && rec.Good.Engine != rec.Engine {
		return true
	}
	return rec.Phase() != record.Creating && f.FormerEngine != rec.Engine
}

// Obstacle says, in a sentence, why a controller must not be asked to roll back, or returns "". A controller
// deletes all that an application loses, and cannot be told to spare what was there before the apply.
// workloads are those of the applications that the controller may have started to change. good may be nil.
func Obstacle(good *record.Record, workloads []record.Item, historyOf Histories) string {
	goodEntries := good.EntriesByID()
	for _, item := range workloads {
		history := historyOf(item.ID)
		isNewApplication := good == nil || good.Applications[item.Path()].Synced == record.NeverSynced
		if isKeptByController(item) || !isNewApplication && staysWithApplication(item, goodEntries[item.ID], history) {
			continue
		}
		controller := item.AppliedBy.Title()
		if history.Live != nil {
			return fmt.Sprintf("%s was there before, and %s would delete it with the rest, so nothing was rolled back.",
				item.ID, controller)
		}
		if history.Unseen && (isNewApplication || prune.IsGuarded(item, spec.Policy{})) {
			return fmt.Sprintf("The provider cannot see whether %s was there before, and %s would delete it, "+
				"so nothing was rolled back.", item.ID, controller)
		}
	}
	return ""
}

// isKeptByController reports a CRD that its controller never deletes.
func isKeptByController(item record.Item) bool {
	if item.GroupKind() != object.CRD {
		return false
	}
	return item.AppliedBy.Capabilities().KeepsCRDs || item.Release.Object != "" && prune.IsKeptByHelm(item)
}

// staysWithApplication reports that the application has the workload after a rollback too, or that an unfinished
// apply of it has made the workload. good is its entry in the last good render, or nil.
func staysWithApplication(item record.Item, good *record.Entry, history History) bool {
	if item.Role == record.Hooked || history.Entry != nil && history.Entry.Added {
		return true
	}
	return good != nil && good.Role == record.Rendered && slices.Contains(good.Paths, item.Path())
}
