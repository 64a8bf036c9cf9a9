package provider

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// A resource with bootstrap_only is created like any other, and then lets go of its objects and its record.
// From then on it is only its state, which says what was installed.

// planBootstrapped keeps the exports, whatever the configuration now says.
func planBootstrapped(planned, state attributes, want desired, isChanged bool, diags *diag.Diagnostics) {
	if isChanged && !want.bootstrap {
		addError(diags, "Cannot turn bootstrap_only off", hint.With(errors.New("the objects have been left to their next owner, who may have changed them"),
			"To manage them from here again, remove the block, which deletes nothing, and add it anew with adopt = true."))
	}
	for name := range exportAttributes() {
		planned[name] = state[name]
	}
	planned.setText(statusAttribute, string(plan.Synced))
	planned.setTexts(driftAttribute, nil)
}

// letGo ends the apply of a resource with bootstrap_only, whose state is complete by now.
func (r *treeResource) letGo(ctx context.Context, out outcome) {
	state, memory := attributesOf(out.state.Raw), loadMemory[plan.Memory](ctx, out.private, out.diags)
	if out.diags.HasError() || memory.Bootstrapped {
		return
	}
	id, instance := state.text(idAttribute), state.text(instanceAttribute)
	report, done := r.progress(ctx, out.diags)
	defer done()
	if _, err := r.engine.Destroy(ctx, engine.Destroy{ID: id, Instance: instance, Outline: memory.Outline(id, instance), LetGo: true, Progress: report}); err != nil {
		addError(out.diags, "Cannot leave "+id+" to its next owner", err)
		state.setText(statusAttribute, string(plan.Incomplete))
		out.state.Raw = state.object(out.state.Raw.Type())
		return
	}
	saveMemory(ctx, out.private, plan.Memory{Home: memory.Home, Bootstrapped: true}, out.diags)
}

func (a attributes) isBootstrap() bool {
	policy, _ := plain(a["sync_policy"]).(map[string]any)
	return policy["bootstrap_only"] == true
}
