package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Terraform's destroy first makes an ordinary plan, which a provider cannot tell from any other.
const (
	destroyWithoutSource = "To remove the application without its source, run terraform destroy -refresh=false, or delete its block."
	destroyWithoutPlan   = "To remove the application instead, run terraform destroy -refresh=false, or delete its block."
)

// ModifyPlan puts the render into the plan. Terraform calls it again at apply and
// stops if a known value differs, so it depends on configuration, state and pins alone.
func (r *treeResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags := &resp.Diagnostics
	state, planned := attributesOf(req.State.Raw), attributesOf(req.Plan.Raw)
	creating := req.State.Raw.IsNull()
	remembered := loadMemory[plan.Memory](ctx, req.Private, diags)
	var prior plan.State
	if !creating {
		prior = state.state(remembered)
	}
	if r.configured == nil || diags.HasError() {
		return
	}
	if req.Plan.Raw.IsNull() {
		addWarnings(diags, plan.DestroyWarnings(state.text(idAttribute), prior.Memory))
		if len(r.unknown) == 0 {
			addWarnings(diags, r.engine.ReviewDestroy(ctx, prior.Memory.Outline(state.text(idAttribute), "")))
		}
		if err := r.run.Leaving(state.text(idAttribute)); err != nil {
			addError(diags, "An application changes its address", err)
		}
		return
	}
	// The framework has made every export unknown if the configuration has changed.
	reconfigured := !planned[statusAttribute].IsKnown()
	defer func() { resp.Plan.Raw = planned.object(req.Plan.Raw.Type()) }()
	if state.text(idAttribute) != "" {
		planned[instanceAttribute] = state[instanceAttribute]
	} else {
		planned.setUnknown(instanceAttribute)
	}
	planned.keepEquivalentGenerators(state)
	want, err := r.read(req.Config.Raw)
	unknown := unknownAttributes(req.Config.Raw)
	if err != nil && len(unknown) == 0 {
		addError(diags, "Invalid application", err)
		return
	}
	if state.text(idAttribute) != "" && (want.bootstrap || remembered.Bootstrapped) {
		planBootstrapped(planned, state, want, reconfigured && !slices.Contains(unknown, "sync_policy"), diags)
		return
	}
	p := &planning{
		treeResource: r, want: want, state: state, planned: planned, prior: prior, remembered: remembered,
		creating: creating, reconfigured: reconfigured, diags: diags,
	}
	if !p.planID(unknown) {
		return
	}
	if creating {
		p.memory.Replaced, p.memory.Engine, p.resumable = true, want.Root.Engine, r.run.Resumable(want.Input)
		p.prior.Memory.Pins, p.predecessorIsGone = r.run.Handed(want.ID())
		defer func() { saveMemory(ctx, resp.Private, p.memory, diags) }()
	}
	if unknown = append(unknown, convert(r.unknown, func(name string) string { return "the provider's " + name })...); len(unknown) > 0 {
		p.planUnknown("The value of " + strings.Join(unknown, " and ") + " is not known yet.")
		return
	}
	p.planObjects(ctx)
}

// planning is the plan of one create or update.
type planning struct {
	*treeResource
	want           desired
	state, planned attributes
	prior          plan.State
	// remembered is the private state as it came. memory is what a create leaves there, for the delete of what it replaces.
	remembered, memory     plan.Memory
	creating, reconfigured bool
	// predecessorIsGone marks the plan that follows a replacement's delete.
	predecessorIsGone bool
	// resumable are the failed creates that a create may be the replacement of.
	resumable []string
	diags     *diag.Diagnostics
}

// planID sets the id, unless that depends on one of the unknown arguments. It reports whether the plan can go on.
func (p *planning) planID(unknownArguments []string) bool {
	decidesID := func(name string) bool {
		return slices.Contains([]string{"name", "manifest", "control_namespace", "engine"}, name)
	}
	if slices.ContainsFunc(unknownArguments, decidesID) || slices.Contains(p.unknown, "engine") {
		return true
	}
	p.planned.setText(idAttribute, p.want.ID())
	// Until a render says that it uses no preview, it may.
	p.memory.Successor, p.memory.Preview = p.want.ID(), p.run.RefusesApply()
	if p.creating {
		if err := p.run.Arriving(p.want.ID()); err != nil {
			addError(p.diags, "An application changes its address", err)
			return false
		}
	}
	return true
}

func (p *planning) planObjects(ctx context.Context) {
	name := p.want.Root.Name()
	p.prior = p.prior.UnderRoot(name)
	rendering, proposal, err := p.propose(ctx, p.state.text(idAttribute), p.prior, p.want)
	switch {
	case plan.IsPending(err):
		p.planUnknown(err.Error() + ".")
	case err != nil && p.creating && !p.run.HasRefreshed(p.want.ID()):
		addRenderErrors(p.diags, name, err)
	case err != nil:
		addRenderErrors(p.diags, name, err, destroyWithoutSource)
	default:
		p.planProposal(ctx, rendering, proposal)
	}
}

func (p *planning) planProposal(ctx context.Context, rendering *plan.Rendering, proposal plan.Proposal) {
	want, priorID := p.want, p.state.text(idAttribute)
	subject := plan.Subject{Input: want.Input, PriorID: priorID, Memory: p.remembered, Adopt: want.adopt, Bootstrap: want.bootstrap}
	if err := p.run.CheckClaims(ctx, subject, rendering.Tree); err != nil {
		addError(p.diags, fmt.Sprintf("Cannot plan application %q", want.Root.Name()), err)
		return
	}
	// An error after a replacement's delete would drop from state the failed create that it has left to be resumed.
	if proposal.Converge && !p.predecessorIsGone {
		p.review(ctx, engine.Review{
			ID: want.ID(), PriorID: priorID, ReplacedID: p.remembered.ID, Outline: p.remembered.Outline(want.ID(), ""), Rendering: rendering,
			Adoption: want.adoption(p.state), Predecessor: p.prior.Memory.Predecessor, Resumable: p.resumable, Drifted: len(p.prior.Drift) > 0, DryRun: p.wantsDryRun(),
		}, p.diags)
	}
	p.memory.Pins, p.memory.Preview = rendering.Pins, rendering.CheckApplicable() != nil
	addWarnings(p.diags, append(proposal.Warnings, p.run.ArrivalWarnings(ctx, want.Input, p.prior.Memory, rendering)...))
	p.planned.setProposal(p.prior, proposal, p.reconfigured)
}

func (p *planning) planUnknown(reason string) {
	p.run.ExpectUnknown()
	p.planned.setUnknown(renderedAttribute, revisionsAttribute, statusAttribute, driftAttribute, healthAttribute)
	warn(p.diags, p.want.Root.Name(), "The objects are not known until apply",
		reason+" This plan cannot show what will be applied or pruned. To review that, first apply what it depends on, with -target.")
}

// wantsDryRun spares the second plan a dry run that could only warn of the write that follows it at once.
func (c *configured) wantsDryRun() bool {
	return c.dryRun == "error" || c.dryRun != "off" && !c.isApplying.Load()
}

// review adds what the cluster has to say. It depends on the caller's rights, and so changes no planned value.
func (r *treeResource) review(ctx context.Context, request engine.Review, diags *diag.Diagnostics) {
	var wayOut []string
	if request.ReplacedID != "" || r.run.HasRefreshed(request.ID) {
		wayOut = []string{destroyWithoutPlan}
	}
	findings, err := r.engine.Review(ctx, request)
	var warnings []tree.Warning
	for _, finding := range findings {
		if finding.Refusal && r.dryRun == "error" {
			err = errors.Join(err, errors.New(finding.Detail))
		} else {
			warnings = append(warnings, finding.Warning)
		}
	}
	if addWarnings(diags, warnings); err != nil {
		addError(diags, fmt.Sprintf("Cannot plan application %q", request.Rendering.Root.Name()), err, wayOut...)
	}
}

func (r *treeResource) propose(ctx context.Context, priorID string, prior plan.State, want desired) (*plan.Rendering, plan.Proposal, error) {
	rendering, err := r.run.Render(ctx, want.Input, prior.Memory)
	if err != nil {
		return nil, plan.Proposal{}, err
	}
	tflog.Debug(ctx, "Applications rendered in this run so far", map[string]any{"renders": r.run.Renders()})
	proposal, err := plan.Propose(priorID, prior, want.Input, rendering, r.display)
	return rendering, proposal, err
}

func (a attributes) setProposal(prior plan.State, proposal plan.Proposal, reconfigured bool) {
	if !proposal.Converge && !reconfigured {
		return
	}
	next := prior
	next.Revisions = proposal.Revisions
	if !proposal.LeaveDrift {
		next.Rendered, next.Status, next.Drift = proposal.Rendered, plan.Synced, nil
	}
	a.setState(next)
	a.setUnknown(healthAttribute)
	if proposal.RevisionsMayMove {
		// Then only a change in the objects stops the apply, not a commit that changes none.
		a.setUnknown(revisionsAttribute)
	}
}
