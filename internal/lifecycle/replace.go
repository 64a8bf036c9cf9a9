package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Terraform replaces an instance in four steps: it plans the create of the successor, destroys the old instance,
// plans the create again, and applies it. The first plan reaches the destroy through private state. Nothing reaches
// the second plan that way, so the destroy leaves a legacy in the run.
//
// A create that has failed is tainted, and so the next apply replaces it. That successor resumes the failed create:
// the destroy leaves the record and the objects, and the create goes on with them.

// legacy is what a replaced instance leaves to its successor.
type legacy struct {
	// pins are those of the successor's first plan.
	pins pin.Pins
	// generated are the values that charts have generated. The successor's plan has shown no change of them.
	generated hidden.Generated
	// borrowed are the objects that the destroy gives back, and the successor takes again.
	borrowed []object.ID
	// resumedID and resumedInstance name a failed create that the successor resumes under another id.
	resumedID, resumedInstance string
}

// replacements holds the legacies of a run, by the id of the successor.
type replacements struct{ legacies sync.Map }

// leftFor returns the legacy for a create, and whether the create is a replacement whose destroy has run.
func (r *replacements) leftFor(successor string) (legacy, bool) {
	stored, found := r.legacies.Load(successor)
	left, _ := stored.(legacy)
	return left, found
}

// successorMemory returns what the plan of a create tells the destroy of the instance that it may replace.
// id is empty if it is not known, and rendering is nil if the objects are not. mayPreview reports that the provider
// has an override which may not be applied.
func successorMemory(id string, engine spec.Engine, rendering *plan.Rendering, mayPreview bool) plan.Memory {
	// Until a rendering shows that it uses no preview, it may use one.
	memory := plan.Memory{Replaced: true, Engine: engine, Successor: id, Preview: id != "" && mayPreview}
	if rendering != nil {
		memory.Pins = rendering.Pins
		memory.Preview = rendering.CheckApplicable() != nil
	}
	return memory
}

// withInventoryOf adds to a successor's memory the objects of the instance that it replaces. Their destroy gets no
// other memory, and needs them if the record is lost or older. An outline has one engine, so both must have the same.
func withInventoryOf(replaced, successor plan.Memory) plan.Memory {
	if replaced.Engine == successor.Engine {
		successor.Applies = replaced.Applies
		successor.Items = replaced.Items
		successor.Applications = replaced.Applications
		successor.Clusters = replaced.Clusters
	}
	successor.Lost = replaced.Lost
	successor.HashedNames = replaced.HashedNames
	return successor
}

// guardReplacedData keeps a controller from deleting data for a replacement without a word. Terraform shows the
// warnings of the create only if the instance is tainted. Otherwise it drops all but errors.
func guardReplacedData(replaced Instance, isTainted bool, out *Messages) {
	losses := slices.DeleteFunc(plan.DestroyWarnings(replaced.ID, replaced.State.Memory), func(warning tree.Warning) bool {
		return warning.Code != warncode.ControllerDeletesData
	})
	if isTainted || len(losses) == 0 {
		out.Warn(losses)
		return
	}
	var errs []error
	for _, loss := range losses {
		errs = append(errs, errors.New(loss.Detail))
	}
	out.Fail(cannot("replace", replaced.name()), errors.Join(errs...),
		"A replacement starts with a destroy. Give these objects the controller's marker to keep them, "+
			"and apply that first. To have them deleted, run terraform taint on the resource in place of -replace, "+
			"or first apply delete_data or delete_crds in sync_policy.")
}

// handOn leaves the legacy of an instance that is about to be destroyed, if it has a successor. It reports whether
// the successor will resume the instance's create, should that have failed.
func handOn(ctx context.Context, s *shared, prior Instance) (isResumed bool, err error) {
	successor := prior.State.Memory.Successor
	if successor == "" {
		return false, nil
	}
	s.notes().remove(s.subjectOf(ctx, successor))
	rec, err := s.run.Record(ctx, prior.ID)
	left := legacyOf(prior, rec)
	s.replacements.legacies.Store(successor, left)
	return successor == prior.ID || left.resumedID == prior.ID, err
}

// legacyOf returns what an instance with a record, which may be nil, leaves to its successor.
func legacyOf(prior Instance, rec *record.Record) legacy {
	successor := prior.State.Memory
	left := legacy{pins: successor.Pins, borrowed: borrowedBy(cmp.Or(rec, prior.outline()))}
	if rec == nil {
		return left
	}
	// A record from a backup may have older values than the objects.
	if !successor.Lost {
		left.generated = rec.Vault.Generated
	}
	isRenamed := successor.Successor != prior.ID
	isOwnFailedCreate := rec.Instance == prior.InstanceID && mayResumeRenamed(rec)
	if isRenamed && isOwnFailedCreate && !successor.Engine.Delegates() {
		left.resumedID = prior.ID
		left.resumedInstance = prior.InstanceID
	}
	return left
}

// borrowedBy returns the borrowed objects of a record, which may be nil.
func borrowedBy(rec *record.Record) (ids []object.ID) {
	for id, entry := range rec.EntriesByID() {
		if entry.Borrowed || entry.Loan != nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// mayResumeRenamed reports whether a record is a failed create that can go on under another id.
// A controller would take another name for another application.
func mayResumeRenamed(rec *record.Record) bool {
	return rec.Phase() == record.Creating && !rec.Engine.Delegates()
}

// continuedRecord names the record that an apply goes on with. The names are empty for a create that starts afresh,
// or that resumes a record of its own id, which the engine finds by itself.
func continuedRecord(prior Instance, left legacy) (id, instanceID string) {
	if prior.ID != "" {
		return prior.ID, prior.InstanceID
	}
	return left.resumedID, left.resumedInstance
}

// failedCreateLeftFor returns the failed create that a replacement has left for its successor, or nil. When the
// successor fails before it gets to the record, that create has to go back into state, or no resource would have it.
func failedCreateLeftFor(ctx context.Context, s *shared, successor string) *Instance {
	left, isReplacement := s.replacements.leftFor(successor)
	if !isReplacement {
		return nil
	}
	// The apply has reported its own error, which one more would only obscure.
	observation, _ := s.engine.Observe(ctx, cmp.Or(left.resumedID, successor), nil)
	if observation == nil || observation.Record.Phase() != record.Creating {
		return nil
	}
	state, err := plan.Refresh(plan.State{}, *observation, s.options.Display)
	if err != nil {
		return nil
	}
	return &Instance{ID: observation.Record.ID, InstanceID: observation.Record.Instance, State: state}
}
