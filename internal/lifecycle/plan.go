package lifecycle

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// PlanRequest asks for the plan of a create or an update.
type PlanRequest struct {
	// Config has stand-ins or zero values for the arguments that are not known yet.
	Config Config
	// Unknown names those arguments.
	Unknown []string
	// Gap is how much Config lacks for them.
	Gap Gap
	// IDIsUnknown and PolicyIsUnknown report that such an argument decides the id, or is the sync policy.
	IDIsUnknown, PolicyIsUnknown bool
	// Reconfigured reports that the configuration differs from that of the last apply.
	Reconfigured bool

	Creating bool
	// Prior is the zero Instance for a create.
	Prior Instance
	// Replaced is the private state of the instance that a create replaces, if Terraform passes it.
	Replaced plan.Memory
	// noted is what else is known of that instance. Terraform passes nothing if it is tainted, or to the second plan.
	noted plan.Memory
}

// remembered returns the private state of the instance that has the resource's objects now.
func (r PlanRequest) remembered() plan.Memory {
	switch {
	case !r.Creating:
		return r.Prior.State.Memory
	case r.Replaced.ID == "" && r.noted.ID != "":
		return r.noted
	}
	return r.Replaced
}

// Planned is the result of a plan. What it does not set stays as Terraform has proposed it.
type Planned struct {
	// ID is empty if it is not known yet.
	ID string
	// State has the exports. It is nil if the plan is empty, has failed, or does not know the objects.
	State *plan.State
	// These report which exports only the apply can tell. Without the objects, none of them is known.
	ObjectsUnknown, RevisionsUnknown, HealthUnknown bool
	// Forecast may come with ObjectsUnknown, and has the entries of the rendered map that are known all the same.
	Forecast *plan.Forecast
	// Leftovers are what a first apply deletes of one that did not finish, if the plan KnowsLeftovers.
	Leftovers      []string
	KnowsLeftovers bool
	// Memory is the private state of a create. In a replacement it reaches the destroy of the old instance.
	Memory *plan.Memory
}

// ownership is the terms on which a resource has its objects.
type ownership struct {
	adoption adopt.Mode
	// isExclusive reports that no other resource may claim the same objects.
	isExclusive bool
}

// planning is the plan of one create or update.
type planning struct {
	shared  *shared
	request PlanRequest
	terms   ownership
	out     *Messages

	// prior is the state that the plan starts from.
	prior plan.State
	// followsDestroy marks the second plan of a replacement, which Terraform makes once the old instance is destroyed.
	followsDestroy bool
}

func planChange(ctx context.Context, s *shared, request PlanRequest, terms ownership, out *Messages) Planned {
	in := request.Config.Input
	p := planning{shared: s, request: request, terms: terms, out: out, prior: request.Prior.State}
	var id string
	if !request.IDIsUnknown {
		id = in.ID()
	}
	if request.Creating {
		if err := s.roster.noteFate(id, toBeCreated); err != nil {
			out.Fail(changesAddress, err)
			return Planned{ID: id}
		}
		left, found := s.replacements.leftFor(in.ID())
		p.prior.Memory.Pins = left.pins
		p.followsDestroy = found
	}
	planned, rendering := p.planObjects(ctx)
	planned.ID = id
	if rendering == nil {
		s.seals.note(s.sealSubject(ctx, in.ID(), request.Prior), sealable{})
	}
	if request.Creating {
		memory := successorMemory(id, in.Root.Engine, rendering, s.run.RefusesApply())
		planned.Memory = new(withInventoryOf(request.Replaced, memory))
	}
	return planned
}

// planObjects returns the rendering too, or nil if there is no plan of the objects.
func (p planning) planObjects(ctx context.Context) (Planned, *plan.Rendering) {
	run, in := p.shared.run, p.request.Config.Input
	if len(p.request.Unknown)+len(p.shared.options.Unknown) > 0 {
		return p.planWithUnknowns(ctx), nil
	}
	prior := p.prior.UnderRoot(in.Root.Name())
	rendering, proposal, err := propose(ctx, p.shared, p.request.Prior.ID, prior, in)
	if reason := p.dependence(ctx, prior, rendering, err); reason != "" {
		return p.planUnknown(reason), nil
	}
	switch {
	case plan.IsPending(err):
		return p.planUnknown(err.Error() + "."), nil
	case err != nil:
		p.out.FailRender(in.Root.Name(), err)
		return Planned{}, nil
	}
	defer p.out.Hide(plan.HashedNamesOf(rendering.Tree))
	checkClaims := func() error { return p.checkClaims(ctx, rendering.Tree) }
	if err := claimsAfterYields(ctx, &p.shared.claims.yields, checkClaims); err != nil {
		p.out.Fail(cannot("plan", in.Root.Name()), err)
		return Planned{}, nil
	}
	planned := plannedExports(prior, proposal, p.request.Reconfigured)
	if proposal.Converge {
		planned = p.reviewed(ctx, planned, p.reviewRequest(rendering, proposal.Takeover))
	}
	p.shared.seals.note(p.shared.sealSubject(ctx, in.ID(), p.request.Prior), sealableOf(prior, rendering, proposal))
	p.out.Warn(append(proposal.Warnings, run.ArrivalWarnings(ctx, in, prior.Memory, rendering)...))
	p.out.Warn(rendering.LuaWarnings(p.request.Config.HealthChecks))
	if proposal.Converge {
		run.Expect(in, prior, rendering, proposal)
	}
	return planned, rendering
}

// checkClaims refuses a tree that defines something twice, or that claims what another resource has.
func (p planning) checkClaims(ctx context.Context, t *tree.Tree) error {
	if err := checkDefinedOnce(ctx, p.shared.run.Clusters, t); err != nil || !p.terms.isExclusive {
		return err
	}
	in := p.request.Config.Input
	claimant := claimant{
		id: in.ID(), priorID: p.request.Prior.ID, digest: in.Digest(), adopts: p.request.Config.Adopt,
		wanted: treeClaims(t), remembered: p.request.remembered(),
	}
	return p.shared.claims.check(claimant, func(namespace string) ([]*record.Record, error) {
		return listRecords(ctx, p.shared.run.Clusters, namespace)
	})
}

func (p planning) reviewRequest(rendering *plan.Rendering, takeover plan.Takeover) engine.Review {
	in, remembered := p.request.Config.Input, p.request.remembered()
	request := engine.Review{
		ID: in.ID(), PriorID: p.request.Prior.ID, ReplacedID: remembered.ID, Outline: remembered.Outline(in.ID(), ""),
		Rendering: rendering, Adoption: p.terms.adoption, Predecessor: p.prior.Memory.Predecessor,
		Drifted: len(p.prior.Drift) > 0, DryRun: p.shared.options.DryRun.isSent(p.shared.run.IsApplying()),
		Yielding: p.shared.claims.yields.ids(), Takeover: takeover,
	}
	request.Realize = func(ctx context.Context) (*plan.Real, error) {
		return p.shared.run.Realize(ctx, in, p.prior.UnderRoot(in.Root.Name()), rendering, nil)
	}
	if p.request.Creating {
		request.Resumable = p.shared.roster.resumableBy(in.Root.Engine)
	}
	return request
}

// propose makes the shown render, and sets it against the prior state. Plan and apply both start with it.
func propose(
	ctx context.Context, s *shared, priorID string, prior plan.State, in plan.Input,
) (*plan.Rendering, plan.Proposal, error) {
	rendering, err := s.run.Render(ctx, in, prior.Memory)
	if err != nil {
		return nil, plan.Proposal{}, err
	}
	nested := proposeNested(ctx, s, prior, in, rendering)
	prior = nested.Own()
	proposal, err := plan.Propose(priorID, prior, in, rendering, s.options.Display)
	if err == nil {
		proposal, err = s.run.TakeOver(ctx, in, prior, rendering, proposal)
	}
	if err == nil {
		proposal = s.run.KeepForeseenKeys(ctx, priorID, prior, in, rendering, proposal, s.options.Display)
		proposal = nested.AddTo(proposal)
		rendering.Nested = nested
	}
	return rendering, proposal, err
}

// plannedExports returns the exports that applying a proposal will give.
func plannedExports(prior plan.State, proposal plan.Proposal, reconfigured bool) Planned {
	if !proposal.Converge && !reconfigured {
		return Planned{}
	}
	next := prior
	next.Revisions = proposal.Revisions
	if !proposal.LeaveDrift {
		next.Rendered = proposal.Rendered
		next.Status = plan.Synced
		next.Drift = nil
	}
	// With unknown revisions only a change in the objects stops the apply, and not a commit that changes none.
	return Planned{State: &next, HealthUnknown: true, RevisionsUnknown: proposal.RevisionsMayMove}
}
