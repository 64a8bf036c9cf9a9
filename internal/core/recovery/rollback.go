package recovery

import (
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Rollback asks for the last good render to be restored. The record has that render's applications by now.
type Rollback struct {
	// Good are the entries of the last good render.
	Good map[object.ID]*record.Entry
	// Failed are the applications as the failed apply had them.
	Failed record.Applications
	// Awaited asks for the restored objects to be ready.
	Awaited bool
}

// Restoration is what a rollback does for one object of the last good render.
type Restoration int

// The restorations.
const (
	// Pass does nothing, since the object has left the record or its applications are held.
	Pass Restoration = iota
	// RestoreDescription puts back the entry, but for its UID. The object has no manifest, or
	// writing that would run a hook.
	RestoreDescription
	// RestoreEntry puts back the whole entry of an object that was not written.
	RestoreEntry
	// RestoreObject applies the good manifest.
	RestoreObject
)

// RestorationOf decides on one object. good is its entry in the last good render, and now its present one, which
// may be empty. mayBeWritten reports that this apply, or an unfinished one, may have changed the object.
func RestorationOf(applications record.Applications, good, now *record.Entry, mayBeWritten bool) Restoration {
	wouldRunHook := good.Role == record.Hooked && (health.RunsOnce(good.Object()) || now.UID == "")
	switch {
	case !now.IsRecorded() || applications.IsHeld(good.Item):
		return Pass
	case good.Manifest == nil || wouldRunHook:
		return RestoreDescription
	case !mayBeWritten:
		return RestoreEntry
	}
	return RestoreObject
}

// Takeovers returns the entries of the objects that were there before the apply, and that the provider has begun to
// write for the first time. A rollback puts them back as they were found. good is nil for a first create.
func Takeovers(rec *record.Record, good map[object.ID]*record.Entry, historyOf Histories) []*record.Entry {
	return slices.DeleteFunc(slices.Clone(rec.Entries), func(entry *record.Entry) bool {
		return good[entry.ID] != nil || !isTakeover(entry, historyOf(entry.ID))
	})
}

func isTakeover(entry *record.Entry, history History) bool {
	isNewlyWritten := history.Entry == nil && history.Live != nil && history.Touched
	isControllers := (entry.IsDelegated() || entry.IsHandedOver()) && !history.Withdrawn
	return isNewlyWritten && !isControllers && entry.Role != record.Implicit
}

// Additions is what a rollback does with the objects that the last good render lacks.
type Additions struct {
	Situation prune.Situation
	Decisions []prune.Decision
	// Unwritten are the objects that the apply has only recorded. Their entries are dropped.
	Unwritten []object.ID
}

// RemoveAdditions decides on the objects of rec that are not among good, which is nil for a first create. What an
// unfinished apply has made is removed; a first create removes only what this attempt has made. It spares the
// Takeovers. Any other orphan that the apply has taken back is orphaned again.
func RemoveAdditions(rec *record.Record, good map[object.ID]*record.Entry, historyOf Histories) Additions {
	situation := prune.Situation{
		Applications: rec.Applications, ControlNamespace: rec.ControlNamespace(), Undo: map[object.ID]bool{},
	}
	var unwritten []object.ID
	var orphans []prune.Decision
	for _, entry := range rec.Entries {
		history := historyOf(entry.ID)
		isMadeNow := history.Missing || entry.IsDelegated() && history.Live == nil
		isMadeEarlier := entry.Added && good != nil
		isNewlyRecorded := history.Entry == nil
		switch {
		case good[entry.ID] != nil || isTakeover(entry, history):
			situation.Wanted = append(situation.Wanted, entry.Item)
		case isMadeNow || isMadeEarlier:
			situation.Recorded = append(situation.Recorded, entry.Item)
			situation.Undo[entry.ID] = history.Missing && !mayHoldOldData(rec.Good, entry)
		case isNewlyRecorded && !history.Touched:
			unwritten = append(unwritten, entry.ID)
		case isNewlyRecorded && history.Live != nil && owner.Disclaimer(history.Live) != "":
			orphan := prune.Decision{Item: entry.Item, Action: prune.Orphan, Reason: "it was there before"}
			orphans = append(orphans, orphan)
			situation.Wanted = append(situation.Wanted, entry.Item)
		default:
			situation.Wanted = append(situation.Wanted, entry.Item)
		}
	}
	return Additions{Situation: situation, Decisions: append(prune.Decide(situation), orphans...), Unwritten: unwritten}
}

// mayHoldOldData reports whether a new volume or claim names storage that exists, or belongs to an
// application that was running and may have moved its data there. good may be nil.
func mayHoldOldData(good *record.Record, entry *record.Entry) bool {
	if entry.GroupKind() != object.Claim {
		return entry.GroupKind() == object.PersistentVolume
	}
	claim := object.Map(entry.Manifest, "spec")
	namesStorage := !field.IsEmpty(claim["volumeName"]) || claim["selector"] != nil || claim["storageClassName"] == ""
	wasRunning := good != nil && good.Applications[entry.Path()].Synced != record.NeverSynced
	return namesStorage || wasRunning
}

// DiffersFromGood reports whether the failed apply of rec was of another render than the last good one.
func DiffersFromGood(rec *record.Record) bool {
	for path, application := range rec.Applications {
		if application.Synced != rec.Good.Applications[path].Synced {
			return true
		}
	}
	return rec.Spec != rec.Good.Spec
}

// Restored describes a record after the rollback of an update. isUndone reports that all is as it was before
// the apply. Otherwise the record stays unfinished, so that the next plan is not empty. finished are the
// applications of a set that were not rolled back, and differed is what DiffersFromGood said before the rollback.
func Restored(rec *record.Record, finished []string, differed bool) (aftermath string, isUndone bool) {
	good := rec.Good.EntriesByID()
	hasAdopted := slices.ContainsFunc(rec.Entries, func(entry *record.Entry) bool { return good[entry.ID] == nil })
	switch {
	case len(finished) > 0:
		return "These applications had finished, and stay: " + strings.Join(finished, ", ") +
			". The others are as they were.", false
	case hasAdopted:
		return "The last successful apply was restored. What had been adopted stays, as it was applied.", false
	case !differed:
		return "The objects are those of the last successful apply, so there was nothing to roll back.", false
	case len(rec.FormerIDs) > 0:
		return "The last successful apply was restored, under the new name.", false
	}
	return "The last successful apply was restored.", true
}
