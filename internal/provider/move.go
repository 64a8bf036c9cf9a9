package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

var _ resource.ResourceWithMoveState = (*treeResource)(nil)

func (r *treeResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: r.moveIn}}
}

// moveIn makes a state that has nothing but its predecessor, in private state.
func (r *treeResource) moveIn(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
	predecessor, err := lifecycle.PredecessorOf(req.SourceTypeName, req.SourceRawState.JSON)
	if err != nil {
		addError(&resp.Diagnostics, fmt.Sprintf("Cannot move a %s to gitops%s", req.SourceTypeName, r.kind.typeName()), err,
			"Use a removed block with destroy = false in place of the moved block, and set adopt = true.")
		return
	}
	stateType := resp.TargetState.Raw.Type()
	resp.TargetState.Raw = nullAttributes(stateType).object(stateType)
	saveMemory(ctx, resp.TargetPrivate, plan.Memory{Predecessor: predecessor}, &resp.Diagnostics)
}
