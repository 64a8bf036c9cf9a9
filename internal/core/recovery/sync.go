package recovery

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Sync is one application's passage through its hooks in one apply.
type Sync struct {
	// Hooks are those that may run. There are none if the apply only heals drift.
	Hooks []record.Hook
	// Pre and Post are the Helm events before and after the objects: those of an install or of an upgrade.
	Pre, Post object.Event
	// Done is the application's state if the sync runs to its end, and Pending its state otherwise.
	Done, Pending record.SyncState
	// IsChange reports that Done is not the state that the record has.
	IsChange bool
}

// Wanted is an object that an application renders.
type Wanted struct {
	ID object.ID
	// Shown is the object as the plan shows it.
	Shown map[string]any
	// Entry is what the record has of the object, and may be empty.
	Entry *record.Entry
	// Live is nil if the object did not exist before the apply.
	Live *unstructured.Unstructured
}

// ChooseSync decides the hooks and the next sync state of the application at path. It chooses the install
// hooks the first time and after a deletion, the upgrade hooks when an object or a hook has changed, and no
// hook when there is only drift to heal. isMoved reports a new destination or Helm release name.
func ChooseSync(rec *record.Record, path string, objects []Wanted, hooks []record.Hook, isMoved bool) Sync {
	recorded := rec.Applications[path].Synced
	done := stateAfter(objects, hooks)
	// A failed upgrade must be an upgrade again, also when it has been rolled back.
	sync := Sync{
		Hooks: hooks, Pre: object.PreUpgrade, Post: object.PostUpgrade,
		Done: done, Pending: record.Upgrading, IsChange: done != recorded,
	}
	if !sync.IsChange {
		sync.Pending = recorded
	}

	state := recorded
	if state == record.NeverSynced {
		state = inheritedState(rec.Applications, objects)
	}
	if isMoved && noneWasApplied(objects) {
		state = record.NeverSynced
	}
	switch {
	case state == done:
		sync.Hooks = nil
	case !state.IsInstalled() && !adoptsAny(rec, objects):
		sync.Pre, sync.Post = object.PreInstall, object.PostInstall
		sync.Pending = record.NeverSynced
		if recorded == record.Uninstalled {
			// What is left of the application still needs its delete hooks.
			sync.Pending = record.Uninstalled
		}
	}
	return sync
}

// RepeatSync returns a sync that runs hooks as an upgrade would, although nothing has changed.
func RepeatSync(hooks []record.Hook) Sync {
	return Sync{Hooks: hooks, Pre: object.PreUpgrade, Post: object.PostUpgrade}
}

// SyncedState returns the state of an application that has been synced with some objects and hooks, in their
// shown forms and in the order of their tree.
func SyncedState(objects, hooks []map[string]any) record.SyncState {
	return record.SyncedAt(object.Digest(slices.Concat(objects, hooks)))
}

func stateAfter(objects []Wanted, hooks []record.Hook) record.SyncState {
	var shownObjects, shownHooks []map[string]any
	for _, wanted := range objects {
		shownObjects = append(shownObjects, wanted.Shown)
	}
	for _, hook := range hooks {
		shownHooks = append(shownHooks, hook.AsShown())
	}
	return SyncedState(shownObjects, shownHooks)
}

// inheritedState returns the state of a gone application that had these objects: the same application
// before it was renamed, or moved in the tree.
func inheritedState(applications record.Applications, objects []Wanted) record.SyncState {
	for _, wanted := range objects {
		if len(wanted.Entry.Paths) != 1 {
			continue
		}
		if former := applications[wanted.Entry.Path()]; former.Gone && former.Synced != record.NeverSynced {
			return former.Synced
		}
	}
	return record.NeverSynced
}

// noneWasApplied reports that none of the namespaced objects has been applied before.
func noneWasApplied(objects []Wanted) bool {
	for _, wanted := range objects {
		if wanted.ID.Namespace != "" && wanted.Entry.UID != "" {
			return false
		}
	}
	return true
}

// adoptsAny reports that the application takes over a running one, which is installed already.
// A Namespace or a CRD that exists says nothing of that.
func adoptsAny(rec *record.Record, objects []Wanted) bool {
	for _, wanted := range objects {
		if wanted.Live == nil || prune.IsContainer(wanted.ID) {
			continue
		}
		if !rec.Names().MayWrite(wanted.Live, wanted.Entry.UID) {
			return true
		}
	}
	return false
}

// KeptHookObjects returns what hooks have left in the applications whose hooks do not run now. An object with a
// generated name is in no render, so the prune would take it otherwise. syncs are by path.
func KeptHookObjects(entries []*record.Entry, syncs map[string]Sync) []record.Item {
	var kept []record.Item
	for _, entry := range entries {
		if entry.Role != record.Hooked || entry.Superseded {
			continue
		}
		sync, isSynced := syncs[entry.Path()]
		if isSynced && !sync.IsChange && sync.Hooks == nil {
			kept = append(kept, entry.Item)
		}
	}
	return kept
}

// Moved returns the applications of before that now have another destination or Helm release name, by path.
func Moved(before, now record.Applications) map[string]bool {
	moved := map[string]bool{}
	for path, application := range before {
		moved[path] = application.Releases != now[path].Releases || application.Cluster != now[path].Cluster
	}
	return moved
}

// Continued returns the recorded applications of which an object is still wanted, by path.
// If such an application is gone, it lives on under another path, and is not uninstalled.
func Continued(rec *record.Record, wanted []record.Item) map[string]bool {
	entries := rec.EntriesByID()
	continued := map[string]bool{}
	for _, item := range wanted {
		entry := entries[item.ID]
		if entry != nil && item.Role == record.Rendered && len(entry.Paths) == 1 {
			continued[entry.Path()] = true
		}
	}
	return continued
}
