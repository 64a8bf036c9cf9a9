// Package prune decides what becomes of objects that leave an application. The plan
// and the apply both ask it, so that the plan can say what will stay.
package prune

import (
	"iter"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Situation is all that the decisions depend on.
type Situation struct {
	// Recorded is what the resource has.
	Recorded []record.Item
	// Wanted is what the resource is to have. It is empty under Destroy.
	Wanted       []record.Item
	Destroy      bool
	Applications record.Applications
	// Unwritten are Argo CD's objects that the tree has and no longer writes. Deleting such
	// an object would have Argo CD delete all that it manages.
	Unwritten []object.ID
	// ControlNamespace holds records, and is never deleted.
	ControlNamespace string
	// Undo is set when a failed apply is taken back. It holds the objects that can have no
	// data from before that apply, which go whatever the policy says of data.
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
		goesWithNamespace := decision.GivesBack && owner.IsNamespaceDefault(item.ID)
		if decision.Action != Delete && !goesWithNamespace {
			staying = append(staying, item)
		}
		decisions = append(decisions, decision)
	}
	for i, decision := range decisions {
		if decision.Action != Delete || !IsContainer(decision.ID) || decision.IsDelegated() {
			continue
		}
		inside := slices.IndexFunc(staying, func(item record.Item) bool { return contains(decision.Item, item.ID) })
		if inside >= 0 {
			decisions[i].Action = Orphan
			decisions[i].Reason = "it holds " + staying[inside].String() + ", which stays"
		}
	}
	s.sparePasswords(decisions)
	return decisions
}

// IsContainer reports whether deleting the object deletes others with it.
func IsContainer(id object.ID) bool {
	return id.GroupKind() == object.Namespace || id.GroupKind() == object.CRD
}

func contains(container record.Item, id object.ID) bool {
	if container.Cluster != id.Cluster {
		return false
	}
	if container.GroupKind() == object.Namespace {
		return id.Namespace == container.Name
	}
	return id.GroupKind().String() == container.Defines
}

// DecideOne decides on one object, without regard to the objects that it contains.
// It takes the most careful answer that any of the object's applications gives.
func (s Situation) DecideOne(item record.Item) Decision {
	if item.IsDelegated() {
		return s.byController(item)
	}
	if slices.Contains(s.Unwritten, item.ID) {
		return Decision{Item: item, Action: Orphan, Reason: "the tree still has it, and no longer writes it"}
	}
	decision := Decision{Item: item, Action: Delete}
	for _, path := range item.Paths {
		if s.Undo != nil {
			s.considerUndo(&decision, path)
		} else {
			s.considerRemoval(&decision, path)
		}
	}
	if item.Borrowed && decision.Action == Delete {
		decision.consider(Orphan, "it is only partly this resource's, whose fields go back to their earlier values, if known")
		decision.GivesBack = true
	}
	return decision
}

// considerRemoval applies the rules of the application at path for a prune or a destroy.
func (s Situation) considerRemoval(d *Decision, path string) {
	if reason := s.orphanedWith(path); reason != "" {
		d.consider(Orphan, reason)
		return
	}
	policy := s.Applications.Nearest(path).Policy
	if d.Role == record.Hooked {
		// What a hook has left is no part of the source, so it goes even if pruning is off.
		policy.Prune = true
	}
	d.consider(byMarkers("it", d.Markers, policy, s.Destroy))
	d.consider(s.byKind(d.Item, policy))
	for child := range s.leaving(path) {
		d.consider(s.byApplicationMarkers(child))
	}
}

// considerUndo applies the rules of the application at path for a rollback. Only the
// object's own markers and the guards on data hold then.
func (s Situation) considerUndo(d *Decision, path string) {
	stated := s.Applications.Nearest(path).Policy
	isNew := s.Undo[d.ID]
	policy := spec.Policy{DeleteData: stated.DeleteData || isNew, DeleteCRDs: stated.DeleteCRDs || isNew}
	d.consider(byMarkers("it", d.Markers, policy, true))
	d.consider(s.byKind(d.Item, policy))
}

// leaving yields the nested applications, from path upwards, that go as a whole.
func (s Situation) leaving(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for ; record.Parent(path) != ""; path = record.Parent(path) {
			goes := s.Destroy || s.Applications[path].Gone
			if !goes || !yield(path) {
				return
			}
		}
	}
}

// orphanedWith says why the objects of the application at path outlive the application, or returns "".
func (s Situation) orphanedWith(path string) string {
	for child := range s.leaving(path) {
		if s.Applications[child].Spared {
			return "its application " + child + " is excluded, or no longer expanded"
		}
		if reason := s.whyPolicyForbidsDelete(child); reason != "" {
			return reason
		}
		if set := record.Parent(child); s.Applications[set].Preserves {
			return "the set " + set + " preserves resources on deletion"
		}
	}
	return ""
}

// whyPolicyForbidsDelete names the sync option by which the application at path keeps its objects, or returns "".
func (s Situation) whyPolicyForbidsDelete(path string) string {
	if option := refusal("Delete", s.Applications[path].Policy.SyncOptions, nil); option != "" {
		return "its application " + path + " has the sync option " + option
	}
	return ""
}

// byApplicationMarkers applies the markers on the manifest of a nested application that goes.
func (s Situation) byApplicationMarkers(path string) (Action, string) {
	parent := s.Applications.Nearest(record.Parent(path))
	return byMarkers("its application "+path, s.Applications[path].Markers, parent.Policy, s.Destroy)
}

const mayHoldData = "it may hold data (sync_policy.delete_data)"

// byKind spares the control namespace, and the kinds that may hold data.
func (s Situation) byKind(item record.Item, policy spec.Policy) (Action, string) {
	switch {
	case item.Borrowed:
		// DecideOne gives it back, which spares it too.
		return Delete, ""
	case item.ID == object.NamespaceID("", s.ControlNamespace):
		return Orphan, "it is the control namespace"
	case !IsGuarded(item, policy):
		return Delete, ""
	case item.GroupKind() == object.CRD:
		return Orphan, "its instances would go with it (sync_policy.delete_crds)"
	}
	return Orphan, mayHoldData
}

// IsGuarded reports whether an object is of a kind that the policy does not allow to delete.
func IsGuarded(item record.Item, policy spec.Policy) bool {
	switch item.GroupKind() {
	case object.Namespace, object.Claim, object.PersistentVolume:
		return !policy.DeleteData
	case object.CRD:
		return !policy.DeleteCRDs
	}
	return false
}
