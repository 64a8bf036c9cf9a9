package provider

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Read writes what is in the cluster into state, and pins the sources for this plan.
func (r *treeResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	identify(resp.Identity, &req.State)
	diags := &resp.Diagnostics
	state := attributesOf(req.State.Raw)
	memory := loadMemory[plan.Memory](ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	if from := memory.Predecessor; state.text(idAttribute) == "" {
		// A resource that was moved here has nothing before its first apply, and the framework wants an identity all the same.
		setIdentity(resp.Identity, spec.Direct.ControlNamespace()+"/"+cmp.Or(from.Release, from.Object.Name))
		return
	}
	if len(r.unknown) > 0 {
		// The apply may find another cluster, and must not ship the pins of an earlier plan.
		memory.Pins, memory.Home = plan.Pins{}, record.Home{}
		saveMemory(ctx, resp.Private, memory, diags)
		return
	}
	id := state.text(idAttribute)
	_, name := record.SplitID(id)
	fail := func(err error) { addError(diags, fmt.Sprintf("Cannot refresh application %q", name), err) }
	forget := func(summary, detail string) {
		warn(diags, name, summary, detail)
		resp.State.RemoveResource(ctx)
	}
	// What was imported from a record without a configuration has nothing to pin.
	want, err := r.read(req.State.Raw)
	var pinning *plan.Anticipation
	if err == nil && !memory.Bootstrapped {
		pinning = r.run.Anticipate(ctx, want.Input, memory)
		defer pinning.Close()
	}
	home, err := r.engine.Home(ctx)
	if err != nil {
		fail(err)
		return
	}
	if memory.Home.Differs(home) {
		forget("The connection reaches another cluster", fmt.Sprintf(
			"The application was applied to %s, and the provider now reaches %s. It is planned as new there, and nothing is deleted on either. "+
				"If that is not what you meant, correct the connection before you apply.", memory.Home, home))
		return
	}
	if memory.Bootstrapped {
		return
	}
	observation, err := r.engine.Observe(ctx, id, memory.Outline(id, state.text(instanceAttribute)))
	switch instance := state.text(instanceAttribute); {
	case err != nil:
		fail(err)
		return
	case observation == nil:
		forget("The application is gone", fmt.Sprintf("%s has neither a record nor objects of %s, so it is planned as new.", home.Host, id))
		return
	case instance != "" && instance != observation.Record.Instance:
		forget("Another resource has the application", fmt.Sprintf("The record of %s now belongs to another resource or state. This one lets it go, and deletes nothing.", id))
		return
	}
	r.run.Refreshed(observation.Record)
	// A run that was killed may have renamed it.
	state.setText(idAttribute, observation.Record.ID)
	setIdentity(resp.Identity, observation.Record.ID)
	warn(diags, name, "Notes on the refresh", observation.Warnings...)
	memory.Home = home
	next, err := plan.Refresh(state.state(memory), *observation, r.display)
	if err != nil {
		fail(err)
		return
	}
	if pinning != nil {
		next.Memory.Pins = pinning.Pin(ctx, next.Memory)
		if next, err = r.follow(ctx, want, state.state(memory), next, *observation); err != nil {
			fail(err)
			return
		}
		if r.display.Compact {
			next.Rendered = r.run.Compact(ctx, want.Input, next, r.display)
		}
	}
	state.setState(next)
	state.setText(instanceAttribute, observation.Record.Instance)
	resp.State.Raw = state.object(req.State.Raw.Type())
	saveMemory(ctx, resp.Private, next.Memory, diags)
}

// follow takes into a refreshed state what a controller has delivered by itself since the last apply.
func (r *treeResource) follow(ctx context.Context, want desired, prior, next plan.State, observation record.Observation) (plan.State, error) {
	if rec := observation.Record; rec.Engine == spec.Direct || rec.Engine != want.Root.Engine || rec.Unfinished {
		return next, nil
	}
	observation, err := r.run.Follow(ctx, want.Input, next.Memory, observation, func(t *tree.Tree, paths []string) (map[string]record.Standing, error) {
		return r.engine.Standings(ctx, t, paths)
	})
	if err != nil {
		return next, err
	}
	prior.Memory.Pins = next.Memory.Pins
	return plan.Refresh(prior, observation, r.display)
}
