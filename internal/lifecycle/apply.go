package lifecycle

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// ApplyRequest asks for a planned create or update to be carried out.
type ApplyRequest struct {
	// Config has to come from the configuration, since a plan has no write-only values.
	Config   Config
	Creating bool
	// Prior is the zero Instance for a create.
	Prior Instance
	// Reviewed is the rendered map of the plan, or nil if the plan did not know it.
	Reviewed map[string]string
	// Leftovers and KnowsLeftovers are as in the plan.
	Leftovers      []string
	KnowsLeftovers bool
	// Arguments are the resource's arguments in the form in which the record keeps them for an import.
	Arguments json.RawMessage
	// CleanupTime is how long the rollback of a failed apply may take.
	CleanupTime time.Duration
	Progress    engine.Progress
}

// Applied is how far an apply got. It holds even if the apply has failed.
type Applied struct {
	// Instance is nil if the apply has failed before it had a record.
	Instance *Instance
	// RolledBack reports that all is as before the apply, so that state has to keep its prior arguments.
	RolledBack bool
}

// applying is the apply of one create or update, once its plan has been confirmed.
type applying struct {
	shared  *shared
	request ApplyRequest
	home    record.Home
	// prior is the state that the plan has started from.
	prior     plan.State
	rendering *plan.Rendering
	proposal  plan.Proposal
}

func apply(ctx context.Context, s *shared, request ApplyRequest, adoption adopt.Mode, out *Messages) Applied {
	s.run.BeginApply()
	a, confirmed := confirmPlan(ctx, s, request, out)
	if !confirmed {
		return Applied{}
	}
	names := plan.HashedNamesOf(a.rendering.Tree).And(a.prior.Memory.HashedNames)
	defer out.Hide(names)
	a.request.Progress = request.Progress.Hiding(names)
	result, real := a.converge(ctx, adoption, out)
	applied := a.outcome(ctx, result, out)
	if real != nil {
		out.redact(real.Redact)
	}
	return applied
}

// confirmPlan renders again, and reports whether the cluster and the objects are those of the reviewed plan.
func confirmPlan(ctx context.Context, s *shared, request ApplyRequest, out *Messages) (a applying, confirmed bool) {
	in := request.Config.Input
	name := in.Root.Name()
	a = applying{shared: s, request: request, prior: request.Prior.State.UnderRoot(name)}
	var err error
	a.home, err = s.engine.Home(ctx)
	if planned := a.prior.Memory.Home; err == nil && planned.Differs(a.home) {
		err = hint.With(fmt.Errorf("the plan was made for %s, and the provider now reaches %s", planned, a.home), planAgain)
	}
	if err != nil {
		out.Fail(cannot("apply", name), err)
		return a, false
	}
	if a.rendering, a.proposal, err = propose(ctx, s, request.Prior.ID, a.prior, in); err != nil {
		out.FailRender(name, err)
		return a, false
	}
	sealErr := s.seals.check(s.sealSubject(ctx, in.ID(), request.Prior), sealableOf(a.prior, a.rendering, a.proposal))
	if err := cmp.Or(checkReviewed(request.Reviewed, a.proposal), sealErr, a.rendering.CheckApplicable()); err != nil {
		out.Fail(cannot("apply", name), err)
		return a, false
	}
	return a, true
}

const planAgain = "Nothing was changed. Plan again."

func checkReviewed(reviewed map[string]string, proposal plan.Proposal) error {
	if reviewed != nil && !maps.Equal(reviewed, proposal.Rendered) {
		return hint.With(errors.New("the sources no longer render what the plan showed"), planAgain)
	}
	return nil
}

// converge has the engine apply the rendering. It returns the real render too, or nil if the engine did not get to it.
func (a applying) converge(ctx context.Context, adoption adopt.Mode, out *Messages) (engine.Result, *plan.Real) {
	config, memory := a.request.Config, a.request.Prior.State.Memory
	in := config.Input
	in.Decrypt = a.shared.options.Decrypt
	left, _ := a.shared.replacements.leftFor(in.ID())
	priorID, instanceID := continuedRecord(a.request.Prior, left)
	instanceID = cmp.Or(instanceID, strings.ToLower(rand.Text()))

	var real *plan.Real
	var renderErr error
	result, err := a.shared.engine.Apply(ctx, engine.Apply{
		ID:       in.ID(),
		PriorID:  priorID,
		Instance: instanceID,
		Outline:  memory.Outline(priorID, instanceID),
		Render: func(ctx context.Context) (*plan.Real, error) {
			real, renderErr = a.shared.run.Realize(ctx, in, a.prior, a.rendering, left.generated)
			return real, renderErr
		},
		Revisions:      a.proposal.Revisions,
		Spec:           in.Digest(),
		Arguments:      a.request.Arguments,
		Adoption:       adoption,
		Predecessor:    memory.Predecessor,
		Takeover:       a.proposal.Takeover,
		Wait:           config.Wait,
		HealthChecks:   config.HealthChecks,
		LeaveDrift:     a.proposal.LeaveDrift,
		Nested:         a.rendering.Nested.Steps,
		Planned:        a.prior,
		Leftovers:      a.request.Leftovers,
		KnowsLeftovers: a.request.KnowsLeftovers,
		Keep:           config.KeepFailed,
		CleanupTime:    a.request.CleanupTime,
		Progress:       a.request.Progress,
	})
	out.WarnOf(in.Root.Name(), warncode.ApplyNotes, result.Warnings...)
	if renderErr != nil {
		out.FailRender(in.Root.Name(), renderErr)
	} else if err != nil {
		out.Fail(cannot("apply", in.Root.Name()), err, result.Aftermath)
	}
	return result, real
}

// outcome returns the instance that the engine has left.
func (a applying) outcome(ctx context.Context, result engine.Result, out *Messages) Applied {
	if result.Observation == nil {
		return Applied{}
	}
	name := a.request.Config.Input.Root.Name()
	before := plan.State{Rendered: a.proposal.Rendered, Memory: a.request.Prior.State.Memory}
	before.Memory.Home = a.home
	before.Memory.Pins = a.rendering.Pins
	if result.Undone {
		before.Rendered = a.prior.Rendered
	}
	result.Observation.Sensitive = a.request.Config.Input.Sensitive.InState()
	observed, err := plan.Refresh(before, *result.Observation, a.shared.options.Display)
	if err != nil {
		out.Fail(cannot("apply", name), err)
	}
	if !out.HasError() && !a.proposal.LeaveDrift {
		out.WarnOf(name, warncode.DriftSincePlan, observed.Drift...)
	}
	rec := result.Observation.Record
	state := stateAfterApply(a.prior, a.proposal, observed, out.HasError())
	state = a.withNested(ctx, state, out.HasError())
	return Applied{Instance: &Instance{ID: rec.ID, InstanceID: rec.Instance, State: state}, RolledBack: result.Undone}
}

// stateAfterApply returns what Terraform is to store. Terraform refuses a successful apply whose state differs from
// the plan, so any drift since the write is left for the next refresh to find.
func stateAfterApply(prior plan.State, proposal plan.Proposal, observed plan.State, failed bool) plan.State {
	next := observed
	switch {
	case failed:
		next.Status = plan.Incomplete
	case proposal.LeaveDrift:
		next.Rendered = prior.Rendered
		next.Status = prior.Status
		next.Drift = prior.Drift
	default:
		next.Rendered = proposal.Rendered
		next.Status = plan.Synced
		next.Drift = nil
		next.Memory.Fights = plan.Healed(prior.Memory.Fights)
	}
	return next
}
