package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func (r *treeResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	defer identify(resp.Identity, &resp.State)
	ctx, cancel := withTimeout(ctx, attributesOf(req.Plan.Raw), "create")
	defer cancel()
	out := outcome{&resp.State, resp.Private, &resp.Diagnostics}
	r.apply(ctx, req.Config, req.Plan, attributes{}, plan.Memory{}, out)
	if attributesOf(req.Plan.Raw).isBootstrap() {
		r.letGo(ctx, out)
	}
	r.run.Arrived(attributesOf(resp.State.Raw).text(idAttribute))
	if resp.State.Raw.IsNull() {
		r.keepResumable(context.WithoutCancel(ctx), req.Plan, out)
	}
}

// keepResumable puts back into state the failed create that a replacement has left for
// its successor, when that has failed before it got to the record.
func (r *treeResource) keepResumable(ctx context.Context, planned tfsdk.Plan, out outcome) {
	want, _ := r.read(planned.Raw)
	if _, replaces := r.run.Handed(want.ID()); !replaces {
		return
	}
	formerID, _ := r.run.Resumed(want.ID())
	observation, _ := r.engine.Observe(ctx, cmp.Or(formerID, want.ID()), nil)
	if observation == nil || observation.Record.Phase() != record.Creating {
		return
	}
	if state, err := plan.Refresh(plan.State{}, *observation, r.display); err == nil {
		out.save(ctx, planned.Raw, observation.Record, state)
	}
}

func (r *treeResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer identify(resp.Identity, &resp.State)
	ctx, cancel := withTimeout(ctx, attributesOf(req.Plan.Raw), "update")
	defer cancel()
	state := attributesOf(req.State.Raw)
	memory := loadMemory[plan.Memory](ctx, req.Private, &resp.Diagnostics)
	if attributesOf(req.Plan.Raw).isBootstrap() {
		defer r.letGo(ctx, outcome{&resp.State, resp.Private, &resp.Diagnostics})
		if state.text(idAttribute) != "" {
			resp.State.Raw = req.Plan.Raw
			return
		}
	}
	// This is the state if the apply fails before it has written anything.
	failed := maps.Clone(state)
	failed.setText(statusAttribute, string(plan.Incomplete))
	resp.State.Raw = failed.object(req.State.Raw.Type())
	r.apply(ctx, req.Config, req.Plan, state, memory, outcome{&resp.State, resp.Private, &resp.Diagnostics})
}

// outcome is the part that the responses to a create and an update have in common.
type outcome struct {
	state   *tfsdk.State
	private privateState
	diags   *diag.Diagnostics
}

// save takes the arguments from a plan, or from a prior state.
func (o outcome) save(ctx context.Context, arguments tftypes.Value, rec *record.Record, state plan.State) {
	values := attributesOf(arguments)
	values.setState(state)
	values.setText(idAttribute, rec.ID)
	values.setText(instanceAttribute, rec.Instance)
	o.state.Raw = values.object(arguments.Type())
	saveMemory(ctx, o.private, state.Memory, o.diags)
}

func (r *treeResource) apply(ctx context.Context, config tfsdk.Config, planned tfsdk.Plan, state attributes, memory plan.Memory, out outcome) {
	r.isApplying.Store(true)
	// Only the configuration has the write-only values.
	want, err := r.read(config.Raw)
	if err != nil {
		addError(out.diags, "Invalid application", err)
	}
	if out.diags.HasError() {
		return
	}
	fail := func(err error, aftermath ...string) {
		addError(out.diags, fmt.Sprintf("Cannot apply application %q", want.Root.Name()), err, aftermath...)
	}
	home, err := r.engine.Home(ctx)
	if err == nil && memory.Home.Differs(home) {
		err = hint.With(fmt.Errorf("the plan was made for %s, and the provider now reaches %s", memory.Home, home), "Nothing was changed. Plan again.")
	}
	if err != nil {
		fail(err)
		return
	}
	next, prior, priorID := attributesOf(planned.Raw), state.state(memory).UnderRoot(want.Root.Name()), state.text(idAttribute)
	rendering, proposal, err := r.propose(ctx, priorID, prior, want)
	if err != nil {
		addRenderErrors(out.diags, want.Root.Name(), err)
		return
	}
	if next[renderedAttribute].IsKnown() && !maps.Equal(next.textMap(renderedAttribute), proposal.Rendered) {
		fail(hint.With(errors.New("the sources no longer render what the plan showed"), "Nothing was changed. Plan again."))
		return
	}
	if err := rendering.CheckApplicable(); err != nil {
		fail(err)
		return
	}
	report, done := r.progress(ctx, out.diags)
	defer done()
	var real *plan.Real
	var renderErr error
	instance := state.text(instanceAttribute)
	if priorID == "" {
		priorID, instance = r.run.Resumed(want.ID())
	}
	instance = cmp.Or(instance, strings.ToLower(rand.Text()))
	result, err := r.engine.Apply(ctx, engine.Apply{
		ID: want.ID(), PriorID: priorID, Instance: instance, Outline: memory.Outline(priorID, instance),
		Render: func(ctx context.Context) (*plan.Real, error) {
			real, renderErr = r.run.Realize(ctx, want.Input, prior.Memory, rendering)
			return real, renderErr
		},
		Revisions: proposal.Revisions, Spec: want.Digest(), Adoption: want.adoption(state), Wait: want.wait, HealthChecks: want.healthChecks,
		LeaveDrift: proposal.LeaveDrift, Conceded: plan.Conceded(memory.Fights),
		Arguments: encodeArguments(planned.Raw, planned.Schema.Type().TerraformType(ctx)), Predecessor: memory.Predecessor,
		Keep: want.keep, CleanupTime: next.timeout("delete"), Progress: report,
	})
	if real != nil {
		defer redact(out.diags, real.Redact)
	}
	warn(out.diags, want.Root.Name(), "Notes on the apply", result.Warnings...)
	if renderErr != nil {
		addRenderErrors(out.diags, want.Root.Name(), renderErr)
	} else if err != nil {
		fail(err, result.Aftermath)
	}
	if result.Observation == nil {
		return
	}
	memory.Home, memory.Pins = home, rendering.Pins
	arguments, shown := planned.Raw, proposal.Rendered
	if result.Undone {
		arguments, shown = state.object(planned.Raw.Type()), prior.Rendered
	}
	applied, refreshErr := plan.Refresh(plan.State{Rendered: shown, Memory: memory}, *result.Observation, r.display)
	if refreshErr != nil {
		fail(refreshErr)
	}
	switch {
	case out.diags.HasError():
		applied.Status = plan.Incomplete
	case proposal.LeaveDrift:
		applied.Rendered, applied.Status, applied.Drift = prior.Rendered, prior.Status, prior.Drift
	default:
		// Drift since the write is for the next refresh: Terraform holds state to the plan.
		applied.Rendered, applied.Status, applied.Drift = proposal.Rendered, plan.Synced, nil
		applied.Memory.Fights = plan.Healed(memory.Fights)
	}
	out.save(ctx, arguments, result.Observation.Record, applied)
}
