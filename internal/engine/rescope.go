package engine

import (
	"context"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
)

// rescope takes the namespace from the entries and hooks of finished whose kind has turned out to have none.
// A kind that arrives during the apply is taken to be namespaced, and the next plan knows better.
func rescope(ctx context.Context, s *session.Session, finished *record.Record) {
	isMisplaced := func(item record.Item) bool {
		if item.Namespace == "" || object.IsBuiltIn(item.Group) || s.Live.IsUnknownCluster(item.Cluster) {
			return false
		}
		// If this fails, the next plan shows the object under its right key, and its apply keeps the object.
		at, isServed, _ := s.Reader.EndpointOf(ctx, item)
		return isServed && !at.Resource.Namespaced
	}
	entries := finished.EntriesByID()
	for _, entry := range finished.Entries {
		if !isMisplaced(entry.Item) {
			continue
		}
		moved := *entry
		moved.Namespace = ""
		moved.Forms = withoutNamespace(entry.Forms)
		s.Live.Set(moved.ID, s.Live.Get(entry.ID))
		delete(entries, entry.ID)
		entries[moved.ID] = &moved
	}
	finished.Entries = record.Sorted(entries)
	finished.Hooks = slices.Clone(finished.Hooks)
	for i, hook := range finished.Hooks {
		if isMisplaced(hook.Item) {
			finished.Hooks[i].Namespace = ""
			finished.Hooks[i].Forms = withoutNamespace(hook.Forms)
		}
	}
}

func withoutNamespace(forms record.Forms) record.Forms {
	without := func(fields map[string]any) map[string]any {
		if fields == nil {
			return nil
		}
		obj := record.Forms{Manifest: fields}.Object().DeepCopy()
		obj.SetNamespace("")
		return obj.Object
	}
	return record.Forms{Manifest: without(forms.Manifest), Shown: without(forms.Shown)}
}
