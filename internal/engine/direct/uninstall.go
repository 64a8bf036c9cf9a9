package direct

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// An application whose deletion stops halfway is no longer installed, so an apply that brings it back runs its install hooks.

// noteUninstalled marks the applications that go as a whole and have lost an object to decisions.
func (r *remover) noteUninstalled(decisions []prune.Decision) {
	goes := func(path string) bool {
		if r.situation.Undo != nil {
			return r.undoesAnInstall()
		}
		return r.situation.Destroy || r.record.Applications[path].Gone && !r.continued[path]
	}
	for _, decision := range decisions {
		if decision.Action == prune.Delete && decision.Role != record.Implicit && r.entry(decision.ID).Paths == nil {
			r.record.Applications.Uninstall(decision.Paths, goes)
		}
	}
}

// findUninstalled is noteUninstalled for a run that was killed, whose record still lists what it has deleted.
// before are the applications as that record had them.
func (a *applier) findUninstalled(before record.Applications) {
	wasGoing := func(path string) bool {
		// A destroy and the rollback of a create leave no good render.
		return a.record.Good == nil && (a.record.Phase() != record.Creating || a.undoesAnInstall()) || before[path].Gone && !a.record.Applications[path].Gone
	}
	for id, entry := range a.known {
		// A Job may have gone by its TTL, and people clear away the runs of hooks.
		lasts := entry.Role == record.Rendered && !health.RemovesItself(entry.Object()) || entry.Role == record.Hooked && !health.RunsOnce(entry.Object())
		if a.resumes && lasts && !entry.IsDelegated() && entry.UID != "" && a.fresh[id] {
			a.record.Applications.Uninstall(entry.Paths, wasGoing)
		}
	}
}

// undoesAnInstall reports whether a rollback is that of a first install. What was adopted stays installed.
func (o *operation) undoesAnInstall() bool {
	return o.record.Phase() == record.Creating && !o.record.HasTakenOver()
}
