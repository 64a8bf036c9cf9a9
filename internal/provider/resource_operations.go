package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
)

// The methods here translate between Terraform and lifecycle.Applications.

func (r *treeResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	defer addWayOut(&resp.Diagnostics, pastRefresh)
	identify(resp.Identity, &req.State)
	diags := &resp.Diagnostics
	prior := loadInstance(ctx, req.State.Raw, req.Private, diags)
	if diags.HasError() {
		return
	}
	setIdentity(resp.Identity, prior.Identity())
	request := lifecycle.RefreshRequest{Prior: prior}
	if config, err := r.read(req.State.Raw); err == nil {
		request.Input = &config.Input
	}
	var messages lifecycle.Messages
	refreshed := r.applications.Refresh(ctx, request, &messages)
	r.tell(diags, messages)
	switch {
	case refreshed.Gone:
		resp.State.RemoveResource(ctx)
	case refreshed.Memory != nil:
		saveMemory(ctx, resp.Private, *refreshed.Memory, diags)
	case refreshed.Instance != nil && refreshed.Instance.ID == "":
		resp.State.Raw = saveInherited(ctx, req.State.Raw, refreshed.Instance.State, resp.Private, diags)
	case refreshed.Instance != nil:
		resp.State.Raw = saveInstance(ctx, req.State.Raw, *refreshed.Instance, resp.Private, diags)
		setIdentity(resp.Identity, refreshed.Instance.ID)
	}
}

// ModifyPlan puts the render into the plan.
func (r *treeResource) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	defer addWayOut(&resp.Diagnostics, pastPlanOf(req))
	diags := &resp.Diagnostics
	prior := loadInstance(ctx, req.State.Raw, req.Private, diags)
	if r.configured == nil || diags.HasError() {
		return
	}
	var messages lifecycle.Messages
	if req.Plan.Raw.IsNull() {
		r.applications.PlanDestroy(ctx, prior, &messages)
		r.tellOnce(diags, "destroy "+prior.ID, messages)
		return
	}
	request, err := r.planRequest(req, prior)
	if err != nil {
		addError(diags, "Invalid application", err)
		return
	}
	planned := r.applications.Plan(ctx, request, &messages)
	r.tellOnce(diags, planned.ID, messages)
	tflog.Debug(ctx, "Applications rendered in this run so far", map[string]any{"renders": r.run.Renders()})

	values, state := attributesOf(req.Plan.Raw), attributesOf(req.State.Raw)
	values.keepEquivalentGenerators(state)
	values.setPlanned(planned)
	values.setPlannedLists(planned, state, prior.ID == "")
	if prior.ID == "" {
		values.setUnknown(instanceAttribute)
	} else {
		values[instanceAttribute] = state[instanceAttribute]
	}
	resp.Plan.Raw = values.object(req.Plan.Raw.Type())
	if planned.Memory != nil {
		saveMemory(ctx, resp.Private, *planned.Memory, diags)
	}
}

func (r *treeResource) planRequest(
	req resource.ModifyPlanRequest, prior lifecycle.Instance,
) (lifecycle.PlanRequest, error) {
	filled, gap := withStandIns(req.Config.Raw)
	config, err := r.read(filled)
	unknown := unknownAttributes(req.Config.Raw)
	// An unknown value reads as not set, which may be all that is wrong with the configuration.
	if err != nil && len(unknown) == 0 {
		return lifecycle.PlanRequest{}, err
	}
	if err != nil {
		gap = lifecycle.LacksSources
	}
	request := lifecycle.PlanRequest{
		Config: config, Unknown: unknown, Gap: gap,
		IDIsUnknown:     r.isIDUnknown(unknown),
		PolicyIsUnknown: slices.Contains(unknown, "sync_policy"),
		// The framework has made every export unknown if the configuration has changed.
		Reconfigured: !attributesOf(req.Plan.Raw)[statusAttribute].IsKnown(),
		Creating:     req.State.Raw.IsNull(),
	}
	if request.Creating {
		request.Replaced = prior.State.Memory
	} else {
		request.Prior = prior
	}
	return request, nil
}

func (r *treeResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	defer identify(resp.Identity, &resp.State)
	ctx, cancel := withTimeout(ctx, attributesOf(req.Plan.Raw), "create")
	defer cancel()
	applied := r.apply(ctx, lifecycle.ApplyRequest{Creating: true}, req.Config, req.Plan, &resp.Diagnostics)
	if applied.Instance != nil {
		resp.State.Raw = saveApplied(ctx, req.Plan.Raw, *applied.Instance, resp.Private, &resp.Diagnostics)
	}
}

func (r *treeResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer identify(resp.Identity, &resp.State)
	ctx, cancel := withTimeout(ctx, attributesOf(req.Plan.Raw), "update")
	defer cancel()
	diags := &resp.Diagnostics
	prior := loadInstance(ctx, req.State.Raw, req.Private, diags)
	applied := r.apply(ctx, lifecycle.ApplyRequest{Prior: prior}, req.Config, req.Plan, diags)
	switch {
	case applied.Instance == nil:
		// The apply has failed before it has written anything.
		resp.State.Raw = incomplete(req.State.Raw)
	case applied.RolledBack:
		resp.State.Raw = saveInstance(ctx, req.State.Raw, *applied.Instance, resp.Private, diags)
	default:
		resp.State.Raw = saveApplied(ctx, req.Plan.Raw, *applied.Instance, resp.Private, diags)
	}
}

// apply completes a request from the configuration and the plan, and carries it out unless diags has an error.
func (r *treeResource) apply(
	ctx context.Context, request lifecycle.ApplyRequest, config tfsdk.Config, planned tfsdk.Plan, diags *diag.Diagnostics,
) lifecycle.Applied {
	var err error
	if request.Config, err = r.read(config.Raw); err != nil {
		addError(diags, "Invalid application", err)
	}
	if diags.HasError() {
		return lifecycle.Applied{}
	}
	values := attributesOf(planned.Raw)
	if values[renderedAttribute].IsKnown() {
		request.Reviewed = values.textMap(renderedAttribute)
	}
	request.KnowsLeftovers = values[leftoversAttribute].IsKnown()
	request.Leftovers = values.texts(leftoversAttribute)
	request.Arguments = encodeArguments(planned.Raw, planned.Schema.Type().TerraformType(ctx))
	request.CleanupTime = values.timeout("delete")
	report, done := r.progress(ctx, diags)
	defer done()
	request.Progress = report

	var messages lifecycle.Messages
	applied := r.applications.Apply(ctx, request, &messages)
	r.tellOnce(diags, request.Config.Input.ID(), messages)
	return applied
}

func (r *treeResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	defer addWayOut(&resp.Diagnostics, pastDestroy)
	ctx, cancel := withTimeout(ctx, attributesOf(req.State.Raw), "delete")
	defer cancel()
	diags := &resp.Diagnostics
	prior := loadInstance(ctx, req.State.Raw, req.Private, diags)
	if diags.HasError() {
		return
	}
	report, done := r.progress(ctx, diags)
	defer done()
	var messages lifecycle.Messages
	remaining := r.applications.Destroy(ctx, lifecycle.DestroyRequest{Prior: prior, Progress: report}, &messages)
	r.tell(diags, messages)
	if remaining != nil {
		resp.State.Raw = saveInstance(ctx, req.State.Raw, *remaining, resp.Private, diags)
	}
}
