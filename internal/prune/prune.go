// Package prune decides what becomes of objects that leave an application. The plan
// and the apply both ask it, so that the plan can say what will stay.
package prune

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

// Action is what is done with an object.
type Action int

// The actions, from the most careful.
const (
	// Leave keeps the object in the cluster and in the record.
	Leave Action = iota
	// Release keeps the object in the cluster, and drops it from the record.
	Release
	// Delete removes the object.
	Delete
)

// Decision is the fate of one object.
type Decision struct {
	record.Item
	Action Action
	// Reason says why an object is not deleted.
	Reason string
}

// String is a sentence about an object that is not deleted.
func (d Decision) String() string {
	if d.Action == Leave {
		return d.ID.String() + " has left the source and is not pruned: " + d.Reason + "."
	}
	return d.ID.String() + " is released, not deleted: " + d.Reason + "."
}

// Situation is all that the decisions depend on.
type Situation struct {
	// Recorded is what the resource has.
	Recorded []record.Item
	// Wanted is what it is to have. Under Destroy that is nothing.
	Wanted       []record.Item
	Destroy      bool
	Applications record.Applications
	// ControlNamespace holds records, and is never deleted.
	ControlNamespace string
}

// Decide returns a decision for each recorded object that is not wanted.
func Decide(s Situation) []Decision {
	wanted := make(map[object.ID]bool, len(s.Wanted))
	for _, item := range s.Wanted {
		wanted[item.ID] = true
	}
	var decisions []Decision
	staying := slices.Clone(s.Wanted)
	for _, item := range s.Recorded {
		if wanted[item.ID] {
			continue
		}
		decision := s.decide(item)
		if decision.Action != Delete {
			staying = append(staying, item)
		}
		decisions = append(decisions, decision)
	}
	for i, decision := range decisions {
		if decision.Action != Delete || !IsContainer(decision.ID) {
			continue
		}
		if held := slices.IndexFunc(staying, func(item record.Item) bool { return holds(decision.Item, item.ID) }); held >= 0 {
			decisions[i].Action, decisions[i].Reason = Release, "it holds "+staying[held].String()+", which stays"
		}
	}
	return decisions
}

// IsContainer reports whether deleting the object deletes others with it.
func IsContainer(id object.ID) bool {
	return id.GroupKind() == object.Namespace || id.GroupKind() == object.CRD
}

func holds(container record.Item, id object.ID) bool {
	if container.Cluster != id.Cluster {
		return false
	}
	if container.GroupKind() == object.Namespace {
		return id.Namespace == container.Name
	}
	return id.GroupKind().String() == container.Defines
}

func (s Situation) decide(item record.Item) Decision {
	decision := Decision{Item: item, Action: Delete}
	for _, path := range item.Paths {
		if action, reason := s.guard(item, s.Applications.Nearest(path).Policy); action < decision.Action {
			decision.Action, decision.Reason = action, reason
		}
	}
	return decision
}

func (s Situation) guard(item record.Item, policy spec.Policy) (Action, string) {
	if !s.Destroy {
		if !policy.Prune {
			return Leave, "pruning is off (sync_policy.prune)"
		}
		if option := refusal("Prune", item.Markers.SyncOptions, policy.SyncOptions); option != "" {
			return Leave, "it has the sync option " + option
		}
	} else if option := refusal("Delete", item.Markers.SyncOptions, policy.SyncOptions); option != "" {
		return Release, "it has the sync option " + option
	}
	switch kind := item.GroupKind(); {
	case item.Markers.Keep:
		return Release, "it has the annotation helm.sh/resource-policy: keep"
	case item.ID == object.NamespaceID("", s.ControlNamespace):
		return Release, "it is the control namespace"
	case (kind == object.Namespace || kind == object.Claim || kind == object.PersistentVolume) && !policy.DeleteData:
		return Release, "it may hold data (sync_policy.delete_data)"
	case kind == object.CRD && !policy.DeleteCRDs:
		return Release, "its instances would go with it (sync_policy.delete_crds)"
	}
	return Delete, ""
}

// refusal returns the option that forbids the verb, if any. An object's own option
// beats its application's, and there is nobody to give a confirmation.
func refusal(verb string, own, inherited []string) string {
	for _, option := range slices.Concat(own, inherited) {
		switch option {
		case verb + "=false", verb + "=confirm":
			return option
		case verb + "=true":
			return ""
		}
	}
	return ""
}

// IsKept reports whether an object's markers ask for it to outlive its application.
func IsKept(markers object.Markers) bool {
	return markers.Keep || refusal("Delete", markers.SyncOptions, nil) != ""
}
