package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Delete goes by the record, and needs no source.
func (r *treeResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	state := attributesOf(req.State.Raw)
	ctx, cancel := withTimeout(ctx, state, "delete")
	defer cancel()
	memory := loadMemory[plan.Memory](ctx, req.Private, diags)
	if diags.HasError() || memory.Bootstrapped {
		return
	}
	id := state.text(idAttribute)
	if id == "" {
		diags.AddWarning("Nothing was deleted", fmt.Sprintf("The move from %s was never applied. Its objects stay, and no resource has them now.", memory.Predecessor))
		return
	}
	_, name := record.SplitID(id)
	home, err := r.engine.Home(ctx)
	if err == nil && memory.Home.Differs(home) {
		warn(diags, name, "The connection reaches another cluster",
			fmt.Sprintf("The application was applied to %s, and the provider now reaches %s. Nothing was deleted on either.", memory.Home, home))
		return
	}
	if memory.Preview {
		err = hint.With(errors.New("its replacement is a preview, and cannot be applied"), "Nothing was deleted. Plan again without that entry of source_overrides.")
	}
	instance := state.text(instanceAttribute)
	if err == nil && memory.Successor != "" {
		err = r.run.HandOn(ctx, id, instance, memory)
	}
	var warnings []string
	if err == nil {
		resumed, _ := r.run.Resumed(memory.Successor)
		report, done := r.progress(ctx, diags)
		defer done()
		warnings, err = r.engine.Destroy(ctx, engine.Destroy{
			ID: id, Instance: instance, Outline: memory.Outline(id, instance), LetGo: state.isBootstrap(), Progress: report,
			Replaced: memory.Replaced, Resumed: memory.Successor == id || resumed == id,
		})
	}
	warn(diags, name, "Notes on the destroy", warnings...)
	if err != nil {
		addError(diags, fmt.Sprintf("Cannot destroy application %q", name), err)
		state.setText(statusAttribute, string(plan.Incomplete))
		resp.State.Raw = state.object(req.State.Raw.Type())
		// A replacement's memory must not outlive its apply, or a later destroy would take itself for one.
		memory.Replaced, memory.Successor, memory.Preview = false, "", false
		saveMemory(ctx, resp.Private, memory, diags)
	}
}
