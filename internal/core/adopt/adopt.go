// Package adopt decides whether a resource may write over an object that exists.
// The plan and the apply both ask it, so that the plan refuses what the apply would.
package adopt

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Mode says which objects of other owners a resource may take over.
type Mode int

// The modes of adoption.
const (
	// Nothing refuses every object of another owner.
	Nothing Mode = iota
	// New takes every object but those that another resource has taken from this one.
	// Two resources with adopt = true would otherwise take an object from each other on every run.
	New
	// All takes those too. It is for the apply that turns adopt on.
	All
	// Bootstrap takes nothing and refuses nothing: the apply leaves out the objects that exist.
	Bootstrap
)

// Policy is what a resource may take.
type Policy struct {
	// Names are the resource's ids.
	Names owner.Names
	Mode  Mode
	// Predecessor's objects are taken whatever Mode says.
	Predecessor owner.Predecessor
	// GivenBack are the objects that the instance before this one had borrowed. They are taken whatever Mode says.
	GivenBack []object.ID
	// ControllerNames are the names under which a controller has, or has had, the resource's applications.
	ControllerNames map[string]bool
}

// ControllerNames returns the names that a controller's marks may have on the workloads of these items.
func ControllerNames(items ...[]record.Item) map[string]bool {
	names := map[string]bool{}
	for _, item := range slices.Concat(items...) {
		isNestedApplication := item.IsDelegated() && spec.IsNodeKind(item.GroupKind())
		if item.IsHandedOver() || isNestedApplication {
			names[item.Name] = true
		}
	}
	return names
}

// Check refuses to have item applied over live, whether the provider or a controller is to apply it.
// entry is what the record has of the object, and may be empty. live is nil if the object does not exist.
func (p Policy) Check(item record.Item, entry *record.Entry, live *unstructured.Unstructured) error {
	if item.IsSharedCRD() {
		// Helm refuses no such CRD. Shares says whether it is written.
		return nil
	}
	return p.checkMarks(item, entry, live)
}

func (p Policy) checkMarks(item record.Item, entry *record.Entry, live *unstructured.Unstructured) error {
	switch {
	case live == nil || p.Mode == Bootstrap || p.Predecessor.Has(live):
		return nil
	case owner.Of(live) == "" && slices.Contains(p.GivenBack, item.ID):
		return nil
	case item.IsDelegated() || entry.IsDelegated():
		return p.checkControllerMarks(item.ID, entry, live)
	case item.IsHandedOver() && owner.SetOf(live) != "":
		return generatedError(item.ID, live)
	}
	return p.checkOwnerMark(item.ID, entry, live)
}

// checkControllerMarks is Check for a controller's workload, which has no owner mark of the provider's.
func (p Policy) checkControllerMarks(id object.ID, entry *record.Entry, live *unstructured.Unstructured) error {
	_, name := owner.Deliverer(live)
	isUnclaimed := name == "" && owner.Of(live) == ""
	switch {
	case p.ControllerNames[owner.ControllerName(live)]:
		return nil
	case owner.SetOf(live) != "":
		return generatedError(id, live)
	case entry.IsDelegated() && !spec.IsNodeKind(id.GroupKind()):
		return nil
	case isUnclaimed && (prune.IsContainer(id) || entry.IsRecorded()):
		return nil
	}
	return p.checkOwnerMark(id, entry, live)
}

func (p Policy) checkOwnerMark(id object.ID, entry *record.Entry, live *unstructured.Unstructured) error {
	if p.Mode == All || p.Names.MayWrite(live, entry.UID) {
		return nil
	}
	if p.Mode == Nothing {
		return hint.With(existsError(id, live),
			"Remove the object from one of the two, or set adopt = true to take it over.")
	}
	wasTakenFromUs := live.GetUID() == entry.UID && owner.Disclaimer(live) == ""
	if wasTakenFromUs {
		return hint.With(existsError(id, live),
			"That resource has taken it from this one, and the two would take turns for ever. "+
				"Remove it from one of them. To take it back, remove its annotation %s.", owner.Key)
	}
	return nil
}

func generatedError(id object.ID, live *unstructured.Unstructured) error {
	return hint.With(existsError(id, live),
		"That set would undo any change of it. Give this one another name, or take it out of the set first.")
}

func existsError(id object.ID, live *unstructured.Unstructured) error {
	whose := owner.Describe(live)
	return hint.Alike(fmt.Errorf("%s exists and %s", id, whose), "objects exist, and each "+whose)
}

// CheckHook refuses to replace live, which may be nil, by the object of a hook.
func (p Policy) CheckHook(entry *record.Entry, live *unstructured.Unstructured) error {
	if live == nil || p.Mode != Nothing {
		return nil
	}
	if p.Predecessor.Has(live) || p.Names.MayWrite(live, entry.UID) {
		return nil
	}
	return hint.With(fmt.Errorf("it exists and %s", owner.Describe(live)),
		"Remove that object, or set adopt = true to replace it.")
}

// CheckAppeared refuses an object that another application has made since the apply began, whatever Mode
// says: a rollback would delete it as new. An object without an owner passes, since controllers make such
// objects in answer to an earlier wave, as they do a default service account.
func (p Policy) CheckAppeared(live *unstructured.Unstructured) error {
	if live == nil || !p.Names.IsForeign(live) || owner.IsFree(live) {
		return nil
	}
	return hint.With(fmt.Errorf("it was made while this apply waited, and %s", owner.Describe(live)), "Plan again.")
}

// LeavesAlone reports whether the apply passes over an object or a hook because it exists.
// Only a bootstrap does, and it still goes on with what its own unfinished apply has made.
func (p Policy) LeavesAlone(item record.Item, entry *record.Entry, live *unstructured.Unstructured) bool {
	if p.Mode != Bootstrap || live == nil || item.IsDelegated() {
		return false
	}
	if item.Role == record.Rendered && owner.Disclaimer(live) == owner.Implicit {
		return false
	}
	return !entry.IsRecorded() || owner.Disclaimer(live) != ""
}
