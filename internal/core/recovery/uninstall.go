package recovery

import (
	"cmp"
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Removal is a prune, a destroy or the removal of what a failed apply has added.
type Removal struct {
	Record    *record.Record
	Situation prune.Situation
	// Continued holds the applications of which an object is still wanted, by path.
	Continued map[string]bool
}

// Uninstall is the deletion of a whole application that has hooks.
type Uninstall struct {
	Path  string
	Hooks []record.Hook
	// first and last are the tiers in which the objects of the application and of its children go.
	first, last int
}

// IsDue reports whether the hooks of an event run at a tier: before it for PreDelete, and after it for PostDelete.
func (u Uninstall) IsDue(event object.Event, tier int) bool {
	if event == object.PreDelete {
		return tier == u.first
	}
	return tier == max(u.first, u.last)
}

// Uninstalls returns the applications whose delete hooks run, parents first. tiers are the decisions in their
// order, without the Namespaces and CRDs. An application whose objects are all orphaned is not deleted, and one
// that was never installed has no need of its hooks. Hooks on a cluster that isUnknown cannot run.
func (r Removal) Uninstalls(
	decisions []prune.Decision, tiers [][]prune.Decision, isUnknown func(cluster string) bool,
) []Uninstall {
	deleted := r.deletedApplications(decisions)
	byPath := map[string]Uninstall{}
	for _, hook := range r.Record.Hooks {
		path := hook.Path()
		canRun := !hook.IsDelegated() && !isUnknown(hook.Cluster)
		if canRun && deleted[path] && !r.Continued[path] {
			byPath[path] = Uninstall{Path: path, Hooks: append(byPath[path].Hooks, hook), first: len(tiers) - 1}
		}
	}
	for i, tier := range tiers {
		for _, path := range pathsAndAncestors(tier) {
			if uninstall, found := byPath[path]; found {
				uninstall.first, uninstall.last = min(uninstall.first, i), i
				byPath[path] = uninstall
			}
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b Uninstall) int { return cmp.Compare(a.Path, b.Path) })
}

// deletedApplications returns the applications that go as a whole, and have been installed at some time.
func (r Removal) deletedApplications(decisions []prune.Decision) map[string]bool {
	deleted := map[string]bool{}
	if r.Situation.Undo != nil {
		return deleted
	}
	for _, decision := range decisions {
		if !deletesContent(decision) {
			continue
		}
		for _, path := range decision.Paths {
			// An application that has only children goes with them.
			for ; path != "" && r.leaves(path); path = record.Parent(path) {
				deleted[path] = r.Record.Applications[path].Synced != record.NeverSynced
			}
		}
	}
	return deleted
}

func (r Removal) leaves(path string) bool {
	return r.Situation.Destroy || r.Record.Applications[path].Gone
}

// deletesContent tells the deletion of an object of the application from that of a namespace made to hold it.
func deletesContent(decision prune.Decision) bool {
	return decision.Action == prune.Delete && decision.Role != record.Implicit
}

func pathsAndAncestors(decisions []prune.Decision) []string {
	var paths []string
	for _, decision := range decisions {
		for _, path := range decision.Paths {
			for ; path != ""; path = record.Parent(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// MarkUninstalled notes in the record that a decision has been carried out. An application whose deletion
// stops halfway is no longer installed, so an apply that brings it back runs its install hooks.
func (r Removal) MarkUninstalled(done prune.Decision) {
	if !deletesContent(done) {
		return
	}
	r.Record.Applications.Uninstall(done.Paths, func(path string) bool {
		if r.Situation.Undo != nil {
			return undoesAnInstall(r.Record)
		}
		return r.Situation.Destroy || r.Record.Applications[path].Gone && !r.Continued[path]
	})
}

// MarkInterruptedUninstalls is MarkUninstalled for a run that was killed, whose unfinished record still lists
// what it has deleted. rec has the applications of the new apply by now, and before are those that it had.
func MarkInterruptedUninstalls(rec *record.Record, before record.Applications, historyOf Histories) {
	// A destroy and the rollback of a create leave no good render.
	wasRemovingAll := rec.Good == nil && (rec.Phase() != record.Creating || undoesAnInstall(rec))
	wasLeaving := func(path string) bool {
		comesBack := before[path].Gone && !rec.Applications[path].Gone
		return wasRemovingAll || comesBack
	}
	for _, entry := range rec.Entries {
		wasApplied := entry.UID != "" && !entry.IsDelegated()
		if wasApplied && goesOnlyByDeletion(entry) && historyOf(entry.ID).Missing {
			rec.Applications.Uninstall(entry.Paths, wasLeaving)
		}
	}
}

// goesOnlyByDeletion reports whether only a deletion explains the absence of an object. A Job may have gone by its TTL,
// and people clear away the runs of hooks.
func goesOnlyByDeletion(entry *record.Entry) bool {
	switch entry.Role {
	case record.Rendered:
		return !health.RemovesItself(entry.Object())
	case record.Hooked:
		return !health.RunsOnce(entry.Object())
	}
	return false
}

// undoesAnInstall reports whether a rollback is that of a first install. What was adopted stays installed.
func undoesAnInstall(rec *record.Record) bool {
	return rec.Phase() == record.Creating && !rec.HasAdopted()
}
