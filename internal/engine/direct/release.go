package direct

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// release is an application's passage through its hooks in one apply.
type release struct {
	hooks     []record.Hook
	pre, post object.Event
	// content identifies the application's objects and hooks.
	content string
}

// releaseOf chooses the hooks to run: the install hooks the first time, the upgrade hooks
// when an object or a hook has changed, and none when there is only drift to heal.
func (w *walk) releaseOf(node *tree.Node) release {
	r := release{pre: object.PreUpgrade, post: object.PostUpgrade}
	var shown []map[string]any
	synced, adopted, isNew := w.record.Applications[node.Path].Synced, false, true
	for _, s := range w.byPath[node.Path] {
		if s.Role != record.Rendered {
			continue
		}
		shown = append(shown, s.AsShown())
		// An application that was renamed or moved, or is taken over, is installed already.
		if entry := w.entry(s.ID); len(entry.Paths) == 1 && synced == "" && w.record.Applications[entry.Paths[0]].Gone {
			synced = w.record.Applications[entry.Paths[0]].Synced
		}
		adopted = adopted || s.before != nil && !prune.IsContainer(s.ID) && !w.record.Names().MayWrite(s.before, w.entry(s.ID).UID)
		isNew = isNew && (s.Namespace == "" || w.entry(s.ID).UID == "")
	}
	// In another namespace or cluster, or under another release name, it starts again.
	if isNew && w.moved[node.Path] {
		synced = ""
	}
	for _, hook := range w.target.Hooks {
		if hook.Paths[0] == node.Path {
			r.hooks, shown = append(r.hooks, hook), append(shown, hook.AsShown())
		}
	}
	if r.content = object.Digest(shown); r.content == synced {
		r.hooks = nil
	} else if synced == "" && !adopted {
		r.pre, r.post = object.PreInstall, object.PostInstall
	}
	return r
}

// synced returns what the record says of the application until its hooks have run.
// An upgrade that fails must be one again, also when it is taken back.
func (r release) synced(before string) string {
	switch {
	case r.pre == object.PreInstall:
		return ""
	case r.content == before:
		return before
	}
	return "upgrading"
}

func (r release) hasPostHooks() bool {
	return slices.ContainsFunc(r.hooks, func(hook record.Hook) bool { return object.RunsAt(hook.Object(), r.post) })
}

// runHooks runs the hooks of an event. As in Helm, a chart's CRDs come before its first
// hook, which may be there to fill or to migrate them.
func (w *walk) runHooks(ctx context.Context, node *tree.Node, r release, event object.Event) error {
	crds := slices.DeleteFunc(slices.Clone(w.byPath[node.Path]), func(s *step) bool {
		return s.GroupKind() != object.CRD || !strings.Contains("/"+s.File, "/crds/") || event != object.PreInstall
	})
	runner := hookRunner{
		Engine: w.Engine, record: w.record, adopt: w.request.Adopt, track: w.trackHook,
		prepare: func(ctx context.Context, item record.Item) error {
			return forEach(slices.Concat(crds, w.needsOf(item)), func(s *step) error { return w.ensure(ctx, s) })
		},
	}
	// Applications may have a hook of one name, and then take turns with it.
	var names []string
	for _, hook := range r.hooks {
		names = append(names, hook.ID.String())
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		turn, _ := w.turns.LoadOrStore(name, &sync.Mutex{})
		turn.(*sync.Mutex).Lock()
		defer turn.(*sync.Mutex).Unlock()
	}
	return runner.run(ctx, r.hooks, event)
}

// trackHook records the object of a hook that has run. Its name may be new each time.
func (w *walk) trackHook(id object.ID, entry *record.Entry) {
	w.setEntry(id, entry)
	w.applier.lock.Lock()
	defer w.applier.lock.Unlock()
	if entry != nil {
		w.target.Items = append(w.target.Items, entry.Item)
	}
}
