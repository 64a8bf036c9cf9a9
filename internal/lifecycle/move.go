package lifecycle

import (
	"cmp"
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
)

// A moved block gives a provider neither the configuration nor the cluster. So a resource that is moved in starts as
// an instance without an id, which only remembers its predecessor: whose objects it may take without adopting them.
// A refresh shows those objects, and its first update is a create.

// refreshMovedIn is the refresh of an instance that has only its predecessor.
func refreshMovedIn(ctx context.Context, s *shared, prior Instance, out *Messages) Refreshed {
	if len(s.options.Unknown) > 0 || prior.State.Memory.Predecessor == (owner.Predecessor{}) {
		return Refreshed{}
	}
	return withPredecessor(ctx, s, Refreshed{Instance: &prior}, out)
}

// withPredecessor adds to a refreshed instance the objects of its predecessor, while it has one.
func withPredecessor(ctx context.Context, s *shared, refreshed Refreshed, out *Messages) Refreshed {
	instance := refreshed.Instance
	if instance == nil || instance.State.Memory.Predecessor == (owner.Predecessor{}) {
		return refreshed
	}
	var err error
	if instance.State, err = s.run.Inherit(ctx, instance.State, s.options.Display); err != nil {
		_, name := record.SplitID(instance.Identity())
		out.Fail(cannot("refresh", name), err)
		return Refreshed{}
	}
	return refreshed
}

// warnOfUnappliedMove keeps the plan of a destroy from passing for the deletion of a predecessor's objects.
func warnOfUnappliedMove(prior Instance, out *Messages) {
	if from := prior.State.Memory.Predecessor; from != (owner.Predecessor{}) {
		_, name := record.SplitID(prior.Identity())
		out.WarnOf(name, warncode.ObjectsStay, "The move from "+from.String()+" has not finished. "+
			"The objects that no apply has taken over yet are not deleted.")
	}
}

// warnOfBootstrappedMove keeps the diff from a predecessor from passing for what a bootstrap does.
func warnOfBootstrappedMove(request PlanRequest, out *Messages) {
	if request.Config.BootstrapOnly && request.Prior.State.Memory.Inheritance.Keys != nil {
		out.WarnOf(request.Config.Input.Root.Name(), warncode.ObjectsStay,
			"With bootstrap_only the apply changes and removes no object that exists, whatever rendered shows.")
	}
}

// Identity returns the instance's id or, while a resource that was moved in has none, a stand-in for it.
// Terraform wants an identity of every instance.
func (i Instance) Identity() string {
	from := i.State.Memory.Predecessor
	return cmp.Or(i.ID, spec.Direct.ControlNamespace()+"/"+cmp.Or(from.Release, from.Object.Name))
}
