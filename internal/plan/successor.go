package plan

import (
	"context"
	"encoding/json"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// inheritance is what a replaced resource leaves to its successor.
type inheritance struct {
	pins      Pins
	generated map[string]map[string]json.RawMessage
	// id and instance are those of a failed create that the successor resumes under another name.
	id, instance string
}

// HandOn keeps what a replacement needs once Terraform has deleted the old instance: the
// pins, which no private state brings to the plan that it then makes, and the generated
// values, which that plan has shown no change of. memory is that of the successor's plan.
func (r *Run) HandOn(ctx context.Context, id, instance string, memory Memory) error {
	rec, err := r.Record(ctx, id)
	left := inheritance{pins: memory.Pins}
	if rec != nil {
		left.generated = rec.Vault.Generated
		if id != memory.Successor && rec.Instance == instance && mayResumeRenamed(rec) && memory.Engine == spec.Direct {
			left.id, left.instance = id, instance
		}
	}
	r.inheritances.Store(memory.Successor, left)
	return err
}

// Resumed returns the failed create that the create of successor goes on with under that new id, or empty strings.
func (r *Run) Resumed(successor string) (id, instance string) {
	left := r.handed(successor)
	return left.id, left.instance
}

// Handed returns the pins that were handed on for id, and whether it is a replacement's.
func (r *Run) Handed(id string) (Pins, bool) {
	_, found := r.inheritances.Load(id)
	return r.handed(id).pins, found
}

func (r *Run) handed(id string) inheritance {
	stored, _ := r.inheritances.Load(id)
	left, _ := stored.(inheritance)
	return left
}
