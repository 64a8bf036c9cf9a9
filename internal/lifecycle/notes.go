package lifecycle

import (
	"context"
	"os"
	"path/filepath"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/compact"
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

// notes are the files that plans of replacements have left in a directory, by the id of the successor.
// Their errors are dropped: a create that finds no note changes nothing, and says why.
type notes struct{ dir string }

func (n notes) path(successor string) string { return filepath.Join(n.dir, owner.Hash(successor)) }

func (n notes) write(successor string, replaced replacedInstance) {
	packed, err := compact.Marshal(replaced)
	if n.dir == "" || err != nil {
		return
	}
	_ = os.MkdirAll(n.dir, 0o755)
	_ = os.WriteFile(n.path(successor), packed, 0o600)
}

// read returns the zero value if there is no note.
func (n notes) read(successor string) replacedInstance {
	if n.dir == "" {
		return replacedInstance{}
	}
	packed, _ := os.ReadFile(n.path(successor))
	replaced, err := compact.Unmarshal[replacedInstance](packed)
	if err != nil {
		return replacedInstance{}
	}
	return replaced
}

func (n notes) remove(successor string) {
	if n.dir != "" {
		_ = os.Remove(n.path(successor))
	}
}

func (s *shared) notes() notes { return notes{s.options.NotesDir} }

// noteReplacement returns the instance that a create replaces, or the zero value. The first plan of a replacement
// writes the note, and the second reads it.
func noteReplacement(s *shared, request PlanRequest) replacedInstance {
	id := request.Config.Input.ID()
	instance, isReplaced := s.roster.replacedBy(id, request.Replaced.ID)
	if !isReplaced {
		return s.notes().read(id)
	}
	replaced := replacedInstanceOf(instance)
	s.notes().write(id, replaced)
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
	request = e.shared.notes().read(request.ID).takeOver(request)
	e.shared.notes().remove(request.ID)
	result, err := e.Engine.Apply(ctx, request)
	hasFailedToTakeOver := request.Successor != "" &&
		result.Observation != nil && result.Observation.Record.Instance != request.Successor
	if hasFailedToTakeOver {
		// The replaced instance still has the record, and Terraform puts it back if the create leaves no state.
		result.Observation = nil
	}
	return result, err
}
