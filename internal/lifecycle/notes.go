package lifecycle

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

// Under create_before_destroy, Terraform creates the successor while the old instance still has the record. At apply
// it tells that create nothing, so the create looks exactly like that of a second state, which has to be refused.
// Only the first plan knows better, and leaves a note in the working directory. A create without a note is refused.

// replacedInstance is what a note says of the instance that a create replaces.
type replacedInstance struct {
	InstanceID string `json:"instance"`
	// Memory has only what an outline needs.
	Memory plan.Memory `json:"memory"`
}

func replacedInstanceOf(instance Instance) replacedInstance {
	memory := instance.State.Memory
	kept := withInventoryOf(memory, plan.Memory{ID: memory.ID, Engine: memory.Engine})
	return replacedInstance{InstanceID: instance.InstanceID, Memory: kept}
}

// notes are the files that plans of replacements have left, by the id of the successor.
// A create that finds no note changes nothing, and says why.
func (s *shared) notes() noteFiles[replacedInstance] {
	return noteFiles[replacedInstance]{dir: s.options.NotesDir, topic: "replacements"}
}

// noteReplacement returns the instance that a create replaces, or the zero value. The first plan of a replacement
// writes the note, and the second reads it.
func noteReplacement(ctx context.Context, s *shared, request PlanRequest) replacedInstance {
	id := request.Config.Input.ID()
	instance, isReplaced := s.roster.replacedBy(id, request.Replaced.ID)
	if !isReplaced {
		noted, _ := s.notes().read(s.subjectOf(ctx, id))
		return noted
	}
	replaced := replacedInstanceOf(instance)
	s.notes().write(subject{id: id, home: instance.State.Memory.Home}, replaced)
	return replaced
}

// takeOver turns the apply of a create into an update of the record that the replaced instance still has.
// The record passes to the new instance only if that update finishes.
func (r replacedInstance) takeOver(create engine.Apply) engine.Apply {
	if r.Memory.ID != create.ID {
		return create
	}
	update := create
	update.PriorID = create.ID
	update.Instance = r.InstanceID
	update.Successor = create.Instance
	update.Outline = r.Memory.Outline(create.ID, r.InstanceID)
	return update
}

// replacingEngine is an Engine whose creates know of the instances that they replace.
type replacingEngine struct {
	Engine
	shared *shared
}

func (e replacingEngine) Apply(ctx context.Context, request engine.Apply) (engine.Result, error) {
	left, followsDestroy := e.shared.replacements.leftFor(request.ID)
	request.FollowsDestroy = followsDestroy
	request.GivenBack = left.borrowed
	if request.PriorID != "" {
		return e.Engine.Apply(ctx, request)
	}
	successor := e.shared.subjectOf(ctx, request.ID)
	replaced, _ := e.shared.notes().read(successor)
	e.shared.notes().remove(successor)
	request = replaced.takeOver(request)
	result, err := e.Engine.Apply(ctx, request)
	hasFailedToTakeOver := request.Successor != "" &&
		result.Observation != nil && result.Observation.Record.Instance != request.Successor
	if hasFailedToTakeOver {
		// The replaced instance still has the record, and Terraform puts it back if the create leaves no state.
		result.Observation = nil
	}
	return result, err
}
