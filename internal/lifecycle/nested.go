package lifecycle

import (
	"bytes"
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

// refreshNested adds to a refreshed state what Flux applies below the resource's objects.
func refreshNested(ctx context.Context, s *shared, in plan.Input, r plan.NestedRefresh, out *Messages) plan.State {
	observed := r.Own.Memory
	observed.Nested = r.Prior.Memory.Nested
	if in.Root.ShowsNested {
		r.Rendering, r.Nested = s.run.RenderForRefresh(ctx, in, observed)
	}
	if r.Nested == nil {
		next := plan.KeepNested(r.Own, r.Prior)
		hasFailed := in.Root.ShowsNested && r.Rendering == nil
		next.Memory.KnowsNested = next.Memory.KnowsNested || !hasFailed
		return next
	}
	r.Display = s.options.Display
	r.Observation.Sensitive = in.Sensitive.InState()
	r.Standings = s.engine.ObserveNested(ctx, r.Nested.Tree, r.Prior.Memory.Nested)
	next, warnings := plan.RefreshNested(r)
	out.Warn(warnings)
	return next
}

// proposeNested sets what Flux applies below a rendering against the prior state.
func proposeNested(
	ctx context.Context, s *shared, prior plan.State, in plan.Input, rendering *plan.Rendering,
) plan.NestedChange {
	var nested *plan.Nested
	if prior.Memory.MayShowNested() {
		nested = s.run.RenderNested(ctx, in, prior.Memory, rendering)
	}
	if nested != nil {
		// A preview below the resource's objects keeps the plan from being applied, as any other does.
		rendering.Previews = append(rendering.Previews, nested.Previews...)
	}
	return plan.ProposeNested(prior, nested, s.options.Display)
}

// withNested returns the state after an apply with its nested tree. A failed apply leaves the one that was there.
func (a applying) withNested(ctx context.Context, state plan.State, failed bool) plan.State {
	if failed || a.proposal.LeaveDrift {
		return plan.KeepNested(state, a.prior)
	}
	var standings map[string]record.NestedStanding
	if len(a.rendering.Nested.Steps) > 0 && a.request.Config.Wait {
		standings = a.shared.engine.ObserveNested(ctx, a.rendering.Nested.Tree.Tree, nil)
	}
	state.Memory.Nested = a.rendering.Nested.AfterDelivery(standings)
	hasNewKey := !bytes.Equal(a.prior.Memory.Mask.Key, state.Memory.Mask.Key)
	if planned := a.rendering.Nested.Tree; planned != nil && hasNewKey {
		memory := state.Memory
		memory.Pins = memory.Pins.With(planned.Pins)
		tagged := a.shared.run.RenderNested(ctx, a.request.Config.Input, memory, a.rendering)
		state.Memory.Nested = plan.WithDigestsOfTagged(state, tagged, a.shared.options.Display)
	}
	state.Memory.KnowsNested = a.prior.Memory.MayShowNested()
	return state
}
