package lifecycle

import (
	"context"
	"fmt"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

// RefreshRequest asks for an instance to be read from the cluster.
type RefreshRequest struct {
	Prior Instance
	// Input is what the arguments in state say. It is nil after the import of a record that has no configuration.
	Input *plan.Input
}

// Refreshed is the result of a refresh. At most one field is set. With none, state stays as it is.
type Refreshed struct {
	// Gone reports that the instance has to leave state.
	Gone     bool
	Instance *Instance
	// Memory is set if only the private state changes.
	Memory *plan.Memory
}

func refresh(ctx context.Context, s *shared, request RefreshRequest, out *Messages) Refreshed {
	prior := request.Prior
	var pinning *plan.Anticipation
	if request.Input != nil {
		pinning = s.run.Anticipate(ctx, *request.Input, prior.State.Memory)
		defer pinning.Close()
	}
	observation, home, err := observe(ctx, s.engine, prior, out)
	if err != nil {
		out.Fail(cannot("refresh", prior.name()), err)
		return Refreshed{}
	}
	if observation == nil {
		return Refreshed{Gone: true}
	}
	s.roster.noteRefreshed(observation.Record)
	out.WarnOf(prior.name(), warncode.RefreshNotes, observation.Warnings...)

	// The record has the id, since a run that was killed may have renamed it.
	next := prior
	next.ID = observation.Record.ID
	next.InstanceID = observation.Record.Instance
	next.State.Memory.Home = home
	if request.Input == nil {
		next.State, err = plan.Refresh(next.State, *observation, s.options.Display)
	} else {
		next.State, err = refreshWithSources(ctx, s, *request.Input, pinning, next.State, *observation)
	}
	if err != nil {
		out.Fail(cannot("refresh", prior.name()), err)
		return Refreshed{}
	}
	if request.Input != nil {
		nested := plan.NestedRefresh{Prior: prior.State, Own: next.State, Observation: *observation}
		next.State = refreshNested(ctx, s, *request.Input, nested, out)
	}
	out.Warn(plan.DegradedWarnings(prior.name(), next.State.Memory, *observation))
	return Refreshed{Instance: &next}
}

// checkHome returns the cluster that the provider reaches. If the instance is in another one, it counts as gone.
func checkHome(ctx context.Context, e Engine, prior Instance, out *Messages) (home record.Home, gone bool, err error) {
	home, err = e.Home(ctx)
	was := prior.State.Memory.Home
	if err != nil || !was.Differs(home) {
		return home, false, err
	}
	out.WarnOf(prior.name(), warncode.OtherCluster, fmt.Sprintf(
		"The application was applied to %s, and the provider now reaches %s. "+
			"It is planned as new there, and nothing is deleted on either. "+
			"If that is not what you meant, correct the connection before you apply.", was, home))
	return home, true, nil
}

// observe returns an instance's record and objects. If it has none any more, observe warns and returns nil.
func observe(ctx context.Context, e Engine, prior Instance, out *Messages) (*record.Observation, record.Home, error) {
	home, gone, err := checkHome(ctx, e, prior, out)
	if err != nil || gone {
		return nil, home, err
	}
	observation, err := e.Observe(ctx, prior.ID, prior.outline())
	switch {
	case err != nil:
		return nil, home, err
	case observation == nil:
		out.WarnOf(prior.name(), warncode.ApplicationGone,
			fmt.Sprintf("%s has neither a record nor objects of %s, so it is planned as new.", home.Host, prior.ID))
	// An imported instance has no instance id yet, and takes the record's.
	case prior.InstanceID != "" && prior.InstanceID != observation.Record.Instance:
		out.WarnOf(prior.name(), warncode.ApplicationTaken, fmt.Sprintf(
			"The record of %s now belongs to another resource or state. This one lets it go, and deletes nothing.",
			prior.ID))
		out.WarnOf(prior.name(), warncode.ObjectsUnrecorded, unrecorded(prior.State.Memory, observation.Record)...)
		return nil, home, nil
	}
	return observation, home, nil
}

// unrecorded names the objects that memory has and another instance's record lacks, as one from a backup may.
func unrecorded(memory plan.Memory, rec *record.Record) (sentences []string) {
	entries := rec.EntriesByID()
	for _, item := range memory.Items {
		if item.Role != record.Hooked && entries[item.ID] == nil {
			sentences = append(sentences, item.ID.String()+" is only in this state. If it exists, nothing will prune it.")
		}
	}
	return sentences
}

// refreshWithSources is plan.Refresh with the steps that need the sources: it pins them, follows what a controller has
// delivered by itself, finds the certificates to renew, and compacts the rendered map.
func refreshWithSources(
	ctx context.Context, s *shared, in plan.Input, pinning *plan.Anticipation,
	prior plan.State, observation record.Observation,
) (next plan.State, err error) {
	observation.Sensitive = in.Sensitive.InState()
	prior.Memory.Pins = pinning.Pin(ctx, prior.Memory.Observed(observation))
	if mayHaveDelivered(observation.Record, in) {
		observation, err = s.run.Follow(ctx, in, prior.Memory.Observed(observation), observation, s.engine.Standings)
		if err != nil {
			return plan.State{}, err
		}
	}
	next, err = plan.Refresh(prior, observation, s.options.Display)
	if err != nil {
		return plan.State{}, err
	}
	next.Memory.Renewal = s.run.Renewal(ctx, in, next, observation.Record, time.Now())
	if s.options.Display.Compact {
		next.Rendered = s.run.Compact(ctx, in, next, s.options.Display)
	}
	return next, nil
}

// mayHaveDelivered reports whether a controller may have applied newer revisions by itself since the last apply.
func mayHaveDelivered(rec *record.Record, in plan.Input) bool {
	return rec.Engine.Delegates() && rec.Engine == in.Root.Engine && !rec.Unfinished
}
