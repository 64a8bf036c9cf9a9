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
// A controller deletes whatever it loses. So either all that it syncs is new, and can be deleted without cascade, or
// all of that was there and had the workloads already, and loses none of them with its former spec.
func CanWithdraw(items []record.Item, historyOf Histories) bool {
	var formerNames []string
	var hasNewSynced bool
	var taken []History
	for _, item := range items {
		history := historyOf(item.ID)
		switch {
		case history.Entry != nil || history.Live == nil && !history.Missing:
			// Nothing tells what the object was before the resource.
			return false
		case IsSynced(item) && history.Missing:
			hasNewSynced = true
		case IsSynced(item):
			formerNames = append(formerNames, item.Name)
		case item.IsDelegated() && history.Live != nil && !isKeptByController(item):
			taken = append(taken, history)
		}
	}
	if formerNames == nil {
		return len(taken) > 0
	}
	return !hasNewSynced && !slices.ContainsFunc(taken, func(history History) bool {
		return !slices.Contains(formerNames, owner.ControllerName(history.Live))
	})
}

// IsLostWithItsData reports an object that cannot be made again as it was, once it has been deleted.
func IsLostWithItsData(id object.ID) bool {
	return id.GroupKind() == object.Claim || id.GroupKind() == object.PersistentVolume
}
