package lifecycle

import (
	"context"
	"errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// bootstrap is the mode of a resource with bootstrap_only. The resource is created like any other, except that it
// skips objects which exist. Then it ends the bootstrap: it orphans its objects, for their next owner, and removes
// its record. From then on the resource is only its state, which says what was installed.
type bootstrap struct{ shared *shared }

func (b bootstrap) refresh(ctx context.Context, request RefreshRequest, out *Messages) Refreshed {
	if !request.Prior.State.Memory.Bootstrapped {
		// The last apply has failed, and its record is still there.
		return refresh(ctx, b.shared, request, out)
	}
	_, gone, err := checkHome(ctx, b.shared.engine, request.Prior, out)
	if err != nil {
		out.Fail(cannot("refresh", request.Prior.name()), err)
	}
	return Refreshed{Gone: gone}
}

func (b bootstrap) plan(ctx context.Context, request PlanRequest, out *Messages) Planned {
	if request.Prior.ID == "" {
		// The objects are for another owner, so another resource may claim them too.
		return planChange(ctx, b.shared, request, ownership{adoption: adopt.Bootstrap, isExclusive: false}, out)
	}
	if request.Reconfigured && !request.PolicyIsUnknown && !request.Config.BootstrapOnly {
		out.Fail("Cannot turn bootstrap_only off", hint.With(
			errors.New("the objects have been left to their next owner, who may have changed them"),
			"To manage them from here again, remove the block, which deletes nothing, and add it back with adopt = true."))
	}
	if request.Config.BootstrapOnly && !request.Prior.State.Memory.Bootstrapped {
		b.shared.claims.yields.plan(request.Prior.ID)
	}
	return Planned{ID: request.Prior.ID, State: &frozen(request.Prior).State}
}

// frozen returns an installed instance as it stays, whatever its configuration and its objects now are.
func frozen(prior Instance) *Instance {
	prior.State.Status = plan.Synced
	prior.State.Drift = nil
	return &prior
}

func (b bootstrap) apply(ctx context.Context, request ApplyRequest, out *Messages) Applied {
	defer b.shared.claims.yields.end(request.Prior.ID)
	applied := Applied{Instance: frozen(request.Prior)}
	if request.Prior.ID == "" {
		applied = apply(ctx, b.shared, request, adopt.Bootstrap, out)
	}
	instance := applied.Instance
	if instance == nil || out.HasError() || instance.State.Memory.Bootstrapped {
		return applied
	}
	_, err := b.shared.engine.EndBootstrap(ctx, engine.Destroy{
		ID: instance.ID, Instance: instance.InstanceID, Outline: instance.outline(), Progress: request.Progress,
	})
	if err != nil {
		out.Fail("Cannot leave "+instance.ID+" to its next owner", err)
		instance.State.Status = plan.Incomplete
		return applied
	}
	instance.State.Memory = plan.Memory{Home: instance.State.Memory.Home, Bootstrapped: true}
	return applied
}

func (b bootstrap) destroy(ctx context.Context, request DestroyRequest, out *Messages) *Instance {
	if request.Prior.State.Memory.Bootstrapped {
		return nil
	}
	return destroy(ctx, b.shared, request, b.shared.engine.EndBootstrap, out)
}
