package record

import (
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// KeepGood sets aside the record's render as the one to go back to, if its last apply finished.
func (r *Record) KeepGood() {
	if r.Unfinished || r.Phase() == Creating {
		return
	}
	good := *r
	good.Applications = maps.Clone(r.Applications)
	good.Entries = nil
	// Generated values are only ever added to, so the record itself has those of both.
	good.Vault.Generated = nil
	for _, entry := range r.Entries {
		good.Entries = append(good.Entries, new(*entry))
	}
	r.Good = &good
}

// Promote makes good what the record now has of the applications at and below paths.
// hooks and declarations are those of the render that it was applied from.
func (r *Record) Promote(paths []string, hooks []Hook, declarations []Declaration) {
	promoted := map[string]bool{}
	for _, path := range paths {
		promoted[path] = true
	}
	isPromoted := func(path string) bool {
		for path != "" && !promoted[path] {
			path = Parent(path)
		}
		return path != ""
	}
	good := r.Good
	for path, application := range r.Applications {
		if isPromoted(path) {
			good.Applications[path] = application
		}
	}
	now := map[object.ID]*Entry{}
	for _, entry := range good.Entries {
		if !slices.ContainsFunc(entry.Paths, isPromoted) {
			now[entry.ID] = entry
		}
	}
	before := good.EntriesByID()
	for _, entry := range r.Entries {
		if slices.ContainsFunc(entry.Paths, isPromoted) {
			now[entry.ID] = new(*entry)
			now[entry.ID].Added = false
		} else if before[entry.ID] != nil {
			now[entry.ID] = before[entry.ID]
		}
	}
	good.Entries = Sorted(now)
	good.Hooks = Replace(good.Hooks, hooks, func(hook Hook) bool {
		return isPromoted(hook.Path()) && !r.Applications[hook.Path()].Gone
	})
	good.Declarations = Replace(good.Declarations, declarations, func(d Declaration) bool {
		return isPromoted(d.Path) || isPromoted(d.Path+"/"+d.ID.Name)
	})
}

// Replace returns old with the items that match exchanged for those of next that do.
func Replace[T any](old, next []T, matches func(T) bool) []T {
	replaced := slices.DeleteFunc(slices.Clone(old), matches)
	for _, item := range next {
		if matches(item) {
			replaced = append(replaced, item)
		}
	}
	return replaced
}

// Restore goes back to the last good render in all but the entries, which follow their
// objects. An application that it did not have stays, as gone, for what is left of it.
func (r *Record) Restore() {
	good := r.Good
	applications := maps.Clone(good.Applications)
	for path, application := range r.Applications {
		if _, had := applications[path]; !had {
			application.Gone, application.Held = true, false
			application.Synced = NeverSynced
			applications[path] = application
		}
	}
	r.Applications = applications
	r.Spec = good.Spec
	r.Arguments = good.Arguments
	r.Hooks = good.Hooks
	r.Declarations = good.Declarations
	r.HealthChecks = good.HealthChecks
	r.Ledger = good.Ledger
	r.Vault.WriteOnly = good.Vault.WriteOnly
	r.Vault.Applications = good.Vault.Applications
}

// Settle makes the record's render the good one.
func (r *Record) Settle() {
	r.Unfinished = false
	r.Good = nil
	r.Entries = slices.Clone(r.Entries)
	for i, entry := range r.Entries {
		r.Entries[i] = new(*entry)
		r.Entries[i].Added = false
	}
}
