// Package prune decides what becomes of objects that leave an application. The plan
// and the apply both ask it, so that the plan can say what will stay.
package prune

import (
	"iter"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Action is what is done with an object.
type Action int

// The actions, from the most careful.
const (
	// Leave keeps the object in the cluster and in the record.
	Leave Action = iota
	// Orphan keeps the object in the cluster, and drops it from the record.
	Orphan
	// Delete removes the object.
	Delete
)

// Decision is the fate of one object.
type Decision struct {
	record.Item
	Action Action
	// Reason says why an object is not deleted, or why one that the policy guards is.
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
	// Unwritten are Argo CD's objects that the tree has and no longer writes. Deleting one
	// would have Argo CD delete all that it manages.
	Unwritten []object.ID
	// ControlNamespace holds records, and is never deleted.
	ControlNamespace string
	// Undo is set when a failed apply is taken back. It holds the objects that can have no
	// data from before it, which go whatever the policy says of data.
	Undo map[object.ID]bool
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
		decision := s.DecideOne(item)
		if decision.Action != Delete {
			staying = append(staying, item)
		}
		decisions = append(decisions, decision)
	}
	for i, decision := range decisions {
		if decision.Action != Delete || !IsContainer(decision.ID) || decision.IsDelegated() {
			continue
		}
		if held := slices.IndexFunc(staying, func(item record.Item) bool { return holds(decision.Item, item.ID) }); held >= 0 {
			decisions[i].Action, decisions[i].Reason = Orphan, "it holds "+staying[held].String()+", which stays"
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

// DecideOne decides on an object whatever it holds. It takes the most careful answer that any of its applications gives.
func (s Situation) DecideOne(item record.Item) Decision {
	if item.IsDelegated() {
		return s.byController(item)
	}
	decision := Decision{Item: item, Action: Delete}
	if slices.Contains(s.Unwritten, item.ID) {
		return Decision{Item: item, Action: Orphan, Reason: "the tree still has it, and no longer writes it"}
	}
	consider := func(action Action, reason string) {
		if action < decision.Action {
			decision.Action, decision.Reason = action, reason
		}
	}
	for _, path := range item.Paths {
		if s.Undo != nil {
			policy := s.Applications.Nearest(path).Policy
			policy = spec.Policy{DeleteData: policy.DeleteData || s.Undo[item.ID], DeleteCRDs: policy.DeleteCRDs || s.Undo[item.ID]}
			consider(Situation{Destroy: true}.markers("it", item.Markers, policy))
			consider(s.data(item, policy))
			continue
		}
		if reason := s.releasedWith(path); reason != "" {
			consider(Orphan, reason)
			continue
		}
		policy := s.Applications.Nearest(path).Policy
		// What a hook has left is no part of the source, whose pruning may be off.
		policy.Prune = policy.Prune || item.Role == record.Hooked
		consider(s.markers("it", item.Markers, policy))
		consider(s.data(item, policy))
		for child := range s.leaving(path) {
			consider(s.markers("its application "+child, s.Applications[child].Markers, s.Applications.Nearest(record.Parent(child)).Policy))
		}
	}
	return decision
}

// leaving yields the nested applications, from path upwards, that go as a whole.
func (s Situation) leaving(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for record.Parent(path) != "" && (s.Destroy || s.Applications[path].Gone) && yield(path) {
			path = record.Parent(path)
		}
	}
}

// releasedWith says why an application's objects outlive it, if they do.
func (s Situation) releasedWith(path string) string {
	for child := range s.leaving(path) {
		if s.Applications[child].Spared {
			return "its application " + child + " is excluded, or no longer expanded"
		}
		if option := refusal("Delete", s.Applications[child].Policy.SyncOptions, nil); option != "" {
			return "its application " + child + " has the sync option " + option
		}
		if set := record.Parent(child); s.Applications[set].Preserves {
			return "the set " + set + " preserves resources on deletion"
		}
	}
	return ""
}

// markers applies the policy and the markers of an object, or of the application that it goes with.
func (s Situation) markers(subject string, markers object.Markers, policy spec.Policy) (Action, string) {
	if !s.Destroy {
		if !policy.Prune {
			return Leave, "pruning is off (sync_policy.prune, or a set's applicationsSync)"
		}
		if option := refusal("Prune", markers.SyncOptions, policy.SyncOptions); option != "" {
			return Leave, subject + " has the sync option " + option
		}
	}
	// An object's own marker holds for a prune too. Its application's is about destroying that.
	var inherited []string
	if s.Destroy {
		inherited = policy.SyncOptions
	}
	if option := refusal("Delete", markers.SyncOptions, inherited); option != "" {
		return Orphan, subject + " has the sync option " + option
	}
	if markers.Keep {
		return Orphan, subject + " has the annotation helm.sh/resource-policy: keep"
	}
	return Delete, ""
}

func (s Situation) data(item record.Item, policy spec.Policy) (Action, string) {
	switch {
	case item.ID == object.NamespaceID("", s.ControlNamespace):
		return Orphan, "it is the control namespace"
	case !IsGuarded(item, policy):
		return Delete, ""
	case item.GroupKind() == object.CRD:
		return Orphan, "its instances would go with it (sync_policy.delete_crds)"
	}
	return Orphan, "it may hold data (sync_policy.delete_data)"
}

// IsGuarded reports whether an object is of a kind that the policy does not allow to delete.
func IsGuarded(item record.Item, policy spec.Policy) bool {
	kind := item.GroupKind()
	return (kind == object.Namespace || kind == object.Claim || kind == object.PersistentVolume) && !policy.DeleteData ||
		kind == object.CRD && !policy.DeleteCRDs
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
