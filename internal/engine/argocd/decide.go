package argocd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
)

// syncFor returns the sync that an idle, refreshed Application needs, or nil.
func syncFor(s state, d delegate.Delivery, wanted []string) *syncRequest {
	ignoresDifferences := len(s.Spec.IgnoreDifferences) > 0
	sync := &syncRequest{Prune: d.Policy.Prune, SyncOptions: d.Policy.EffectiveSyncOptions(ignoresDifferences)}
	if len(s.Spec.Sources) > 0 {
		sync.Revisions = wanted
	} else if len(wanted) > 0 {
		sync.Revision = wanted[0]
	}
	last := s.Status.OperationState
	hasFailed := s.isOperationAt(wanted) && last.Phase != succeeded
	isDone := s.isAutomated() && s.isAt(wanted) && s.hasSynced(wanted)
	switch {
	case d.Work == delegate.Restore:
		sync.SyncStrategy = map[string]struct{}{"apply": {}}
		return sync
	case d.Work == delegate.Repeat, d.Work == delegate.Change && !isDone, hasFailed:
		return sync
	}
	// A sync of some resources runs no hook.
	for _, id := range d.Drifted {
		name := resourceName{Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
		sync.Resources = append(sync.Resources, name)
	}
	for _, name := range s.unsynced() {
		if s.isAt(wanted) && !slices.Contains(sync.Resources, name) {
			sync.Resources = append(sync.Resources, name)
		}
	}
	// An automated sync may not have pruned what the plan showed to go, or pruning has been off until now.
	sync.Resources = append(sync.Resources, leaving(s, d)...)
	if sync.Resources == nil {
		return nil
	}
	return sync
}

// leaving returns the resources that the plan removes and the Application still has.
func leaving(s state, d delegate.Delivery) (names []resourceName) {
	if !d.Policy.Prune {
		return nil
	}
	// The status is about the head of the branch, which may still have what the reviewed revision lacks.
	isAboutOtherRevision := !s.isAt(d.Revisions) && !s.isAutomated()
	for _, r := range s.Status.Resources {
		if slices.Contains(d.Leaving, r.id()) && (r.RequiresPruning || isAboutOtherRevision) {
			names = append(names, r.resourceName)
		}
	}
	return names
}

// sparing splits a sync that would prune more than the plan has shown into two: a sync that prunes nothing,
// and a sync of only what is leaving. spared are the resources that it keeps from the prune.
func sparing(s state, d delegate.Delivery, sync syncRequest) (syncs []syncRequest, spared []resourceName) {
	prunesAll := sync.Prune && sync.Resources == nil
	for _, r := range s.Status.Resources {
		wouldBePruned := prunesAll && r.RequiresPruning && r.Status == outOfSync
		if wouldBePruned && !d.Has(r.id()) {
			spared = append(spared, r.resourceName)
		}
	}
	if spared == nil {
		return []syncRequest{sync}, nil
	}
	applying, pruning := sync, sync
	applying.Prune = false
	pruning.Resources = leaving(s, d)
	if pruning.Resources == nil {
		return []syncRequest{applying}, spared
	}
	return []syncRequest{applying, pruning}, spared
}

// judge reads a refreshed status. A settled result may have a warning for its reason.
func judge(s state, d delegate.Delivery, wanted []string, hasSynced bool) health.Result {
	if message := s.fault(invalidSpec, comparisonError); message != "" {
		// The status is about the head of the branch, and that may have broken since the plan.
		isAboutLaterCommit := !s.Status.Sync.are(wanted) && s.fault(invalidSpec) == ""
		needsArgoCDsHealth := d.Wait && !d.Watched
		if hasSynced && isAboutLaterCommit && !needsArgoCDsHealth {
			const warning = "the reviewed revision is synced, and Argo CD cannot compare it with the source as that is now: "
			return health.Result{Status: health.Healthy, Reason: warning + message}
		}
		return health.Result{Status: health.Degraded, Reason: message}
	}
	if !s.isCompared() {
		return health.Result{Status: health.Degraded, Reason: "Argo CD's status is about another spec"}
	}
	if unsynced := s.unsynced(); s.isAt(wanted) && len(unsynced) > 0 {
		var names []string
		for _, name := range unsynced {
			names = append(names, name.id().String())
		}
		return health.Result{Status: health.Degraded, Reason: "Argo CD still finds out of sync: " + strings.Join(names, ", ")}
	}
	switch status := health.Status(s.Status.Health.Status); {
	case !d.Wait || status.IsSettled():
		return health.Result{Status: health.Healthy}
	case status == health.Degraded:
		return health.Result{Status: status, Reason: "Argo CD finds it Degraded"}
	default:
		return health.Result{Status: health.Progressing, Reason: "Argo CD finds it " + cmp.Or(string(status), "Unknown")}
	}
}

// standing tells how far an Application is with the reviewed revisions.
func (s state) standing(reviewed []string) record.Standing {
	standing := record.Standing{Health: health.Status(s.Status.Health.Status), Arrived: s.hasSynced(reviewed)}
	if last := s.Status.OperationState; last != nil && s.hasSynced(last.SyncResult.list()) {
		standing.At = last.SyncResult.list()
	}
	if s.isAt(reviewed) {
		standing.Arrived = standing.Arrived || s.Status.Sync.Status == synced
		for _, name := range s.unsynced() {
			standing.Drifted = append(standing.Drifted, name.id())
		}
	}
	return standing
}
