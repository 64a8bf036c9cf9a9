package recovery

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// IsSynced reports an object that a controller syncs: an Application, a set, a HelmRelease or a Kustomization.
func IsSynced(item record.Item) bool {
	isNested := item.AppliedBy.Nests() && spec.IsNodeKind(item.GroupKind())
	isHanded := item.IsHandedOver() && (spec.IsNodeKind(item.GroupKind()) || spec.IsFluxConsumer(item.GroupKind()))
	return isNested || isHanded
}

// CanWithdraw reports whether a first apply under a controller takes running objects over, and could give them back.
// A new application is deleted without cascade. A running one gets its former spec, and its controller then deletes
// whatever it loses. So all that it syncs must have been a running application's, or be a new workload.
func CanWithdraw(items []record.Item, applications record.Applications, historyOf Histories) bool {
	var running []record.Item
	var takesWorkloads, hasNewSet bool
	for _, item := range items {
		history := historyOf(item.ID)
		switch {
		case history.Entry != nil || history.Live == nil && !history.Missing:
			// Nothing tells what the object was before the resource.
			return false
		case history.Missing:
			hasNewSet = hasNewSet || IsSynced(item) && item.GroupKind() == spec.SetKind
		case IsSynced(item):
			running = append(running, item)
		case item.IsDelegated() && !isKeptByController(item):
			takesWorkloads = true
		}
	}
	if running == nil {
		return takesWorkloads
	}
	isBelowRunning := func(path string) bool {
		return slices.ContainsFunc(running, func(synced record.Item) bool {
			return record.IsWithin(path, pathSyncedBy(synced, applications))
		})
	}
	// What a set writes into a running Application has another field manager, and would not be taken back.
	return !hasNewSet && !slices.ContainsFunc(items, func(item record.Item) bool {
		isSyncedByRunning := item.IsDelegated() && slices.ContainsFunc(item.Paths, isBelowRunning)
		return isSyncedByRunning && isLostWithFormerSpec(item, historyOf(item.ID), running)
	})
}

// pathSyncedBy returns the application whose objects a controller applies for item. In doubt it is item's parent.
func pathSyncedBy(item record.Item, applications record.Applications) string {
	path := item.Path() + "/" + item.Name
	if _, isExpanded := applications[path]; isExpanded && item.IsDelegated() {
		return path
	}
	return item.Path()
}

// isLostWithFormerSpec reports an object below a running application that must not be left for that to prune.
func isLostWithFormerSpec(item record.Item, history History, running []record.Item) bool {
	if history.Missing {
		return IsSynced(item)
	}
	tracker := owner.ControllerName(history.Live)
	wasTracked := slices.ContainsFunc(running, func(synced record.Item) bool { return synced.Name == tracker })
	return !wasTracked && !isKeptByController(item)
}

// IsLostWithItsData reports an object that cannot be made again as it was, once it has been deleted.
func IsLostWithItsData(id object.ID) bool {
	return id.GroupKind() == object.Claim || id.GroupKind() == object.PersistentVolume
}
