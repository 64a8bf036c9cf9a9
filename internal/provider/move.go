package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

var _ resource.ResourceWithMoveState = (*treeResource)(nil)

func (r *treeResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: r.moveIn}}
}

// moveIn makes a state that has nothing but its predecessor, in private state.
func (r *treeResource) moveIn(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
	memory, err := lifecycle.MovedIn(req.SourceTypeName, req.SourceRawState.JSON)
	if err != nil {
		addError(&resp.Diagnostics, fmt.Sprintf("Cannot move a %s to gitops%s", req.SourceTypeName, r.kind.typeName()), err,
			"Use a removed block with destroy = false in place of the moved block, and set adopt = true.")
		return
	}
	stateType := resp.TargetState.Raw.Type()
	resp.TargetState.Raw = nullAttributes(stateType).object(stateType)
	saveMemory(ctx, resp.TargetPrivate, memory, &resp.Diagnostics)
}

// saveInherited writes the private state of an instance that has only its predecessor, and returns its state.
func saveInherited(
	ctx context.Context, prior tftypes.Value, refreshed plan.State, private privateState, diags *diag.Diagnostics,
) tftypes.Value {
	saveMemory(ctx, private, refreshed.Memory, diags)
	values := attributesOf(prior)
	values.setTextMap(renderedAttribute, refreshed.Rendered)
	return values.object(prior.Type())
}
