package lifecycle

import (
	"context"
	"errors"
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// DestroyRequest asks for an instance to be removed.
type DestroyRequest struct {
	// Prior has, in a replacement, the memory that the plan of its successor has written.
	Prior    Instance
	Progress engine.Progress
}

// removeFunc ends a record, and returns warnings.
type removeFunc func(context.Context, engine.Destroy) ([]string, error)

// destroy returns the instance that has to stay in state, or nil.
func destroy(ctx context.Context, s *shared, request DestroyRequest, remove removeFunc, out *Messages) *Instance {
	prior := request.Prior
	memory := prior.State.Memory
	if prior.ID == "" {
		out.WarnOfRun(warncode.NothingDeleted, fmt.Sprintf(
			"The move from %s was never applied. Its objects stay, and no resource has them now.", memory.Predecessor))
		return nil
	}
	home, err := s.engine.Home(ctx)
	if err == nil && memory.Home.Differs(home) {
		out.WarnOf(prior.name(), warncode.OtherCluster, fmt.Sprintf(
			"The application was applied to %s, and the provider now reaches %s. Nothing was deleted on either.",
			memory.Home, home))
		return nil
	}
	if memory.Preview {
		err = hint.With(errors.New("its replacement is a preview, and cannot be applied"),
			"Nothing was deleted. Plan again without that entry of source_overrides.")
	}
	if err != nil {
		return failDestroy(prior, err, out)
	}
	isResumed, err := handOn(ctx, s, prior)
	if err != nil {
		return failDestroy(prior, err, out)
	}
	warnings, err := remove(ctx, engine.Destroy{
		ID: prior.ID, Instance: prior.InstanceID, Outline: prior.outline(),
		Replaced: memory.Replaced, Resumed: isResumed, SuccessorEngine: memory.Engine, Progress: request.Progress,
	})
	out.WarnOf(prior.name(), warncode.DestroyNotes, warnings...)
	if err != nil {
		return failDestroy(prior, err, out)
	}
	return nil
}

func failDestroy(prior Instance, err error, out *Messages) *Instance {
	out.Fail(cannot("destroy", prior.name()), err)
	prior.State.Status = plan.Incomplete
	// The memory of a replacement must not outlive its apply, or a later destroy would take itself for a replacement.
	prior.State.Memory.Replaced = false
	prior.State.Memory.Successor = ""
	prior.State.Memory.Preview = false
	return &prior
}
