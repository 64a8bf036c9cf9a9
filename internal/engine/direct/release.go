package direct

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// release is an application's passage through its hooks in one apply.
type release struct {
	hooks     []record.Hook
	pre, post object.Event
	// content identifies the application's objects and hooks.
	content record.SyncState
}

// releaseOf chooses the hooks to run: the install hooks the first time and after a deletion, the upgrade hooks
// when an object or a hook has changed, and none when there is only drift to heal.
func (w *walk) releaseOf(path string, hooks []record.Hook) release {
	r := release{hooks: hooks, pre: object.PreUpgrade, post: object.PostUpgrade}
	var shown []map[string]any
	synced, adopted, isNew := w.record.Applications[path].Synced, false, true
	for _, s := range w.byPath[path] {
		if s.Role != record.Rendered {
			continue
		}
		shown = append(shown, s.AsShown())
		// An application that was renamed or moved, or is taken over, is installed already.
		if entry := w.entry(s.ID); len(entry.Paths) == 1 && synced == "" && w.record.Applications[entry.Paths[0]].Gone {
			synced = w.record.Applications[entry.Paths[0]].Synced
		}
		adopted = adopted || w.found[s.ID] != nil && !prune.IsContainer(s.ID) && !w.record.Names().MayWrite(w.found[s.ID], w.entry(s.ID).UID)
		isNew = isNew && (s.Namespace == "" || w.entry(s.ID).UID == "")
	}
	// In another namespace or cluster, or under another release name, it starts again.
	if isNew && w.moved[path] {
		synced = ""
	}
	for _, hook := range hooks {
		shown = append(shown, hook.AsShown())
	}
	if r.content = record.SyncedAt(object.Digest(shown)); r.content == synced {
		r.hooks = nil
	} else if (synced == "" || synced == record.Uninstalled) && !adopted {
		r.pre, r.post = object.PreInstall, object.PostInstall
	}
	return r
}

// synced returns what the record says of the application until its hooks have run.
// An upgrade that fails must be one again, also when it is taken back.
func (r release) synced(before record.SyncState) record.SyncState {
	switch {
	case r.pre == object.PreInstall && before != record.Uninstalled:
		return ""
	case r.pre == object.PreInstall, r.content == before:
		return before
	}
	return "upgrading"
}

// keepHookObjects keeps from the prune what hooks with generated names have left, until they run again.
func (w *walk) keepHookObjects() {
	for _, entry := range w.known {
		if r, isWalked := w.releases[entry.Paths[0]]; entry.Role == record.Hooked && !entry.Superseded && isWalked && r.content == w.record.Applications[entry.Paths[0]].Synced && r.hooks == nil {
			w.keepItem(entry.Item)
		}
	}
}

// supersedeHookObjects marks what the hooks of the synced applications have left before this run. If
// no prune follows now, the next apply runs no hook, and could not tell it from what they have left in it.
func (w *walk) supersedeHookObjects() {
	current := map[object.ID]bool{}
	for _, item := range w.target.Items {
		current[item.ID] = true
	}
	for id := range w.known {
		if entry := *w.entry(id); entry.Role == record.Hooked && w.synced[entry.Paths[0]] && !current[id] {
			entry.Superseded = true
			w.setEntry(entry)
		}
	}
}

// keepItem keeps the object of a hook from the prune. Its name may be new each time.
func (w *walk) keepItem(item record.Item) {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.target.Items = append(w.target.Items, item)
}
