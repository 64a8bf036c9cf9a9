package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/standalone"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
)

// The methods here translate between Terraform and lifecycle.Secrets.

func (r *secretResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	defer addWayOut(&resp.Diagnostics, pastRefresh)
	identify(resp.Identity, &req.State)
	diags := &resp.Diagnostics
	memory := loadMemory[standalone.Memory](ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	if slices.Contains(r.unknown, lifecycle.ConnectionAttribute) {
		// The apply may re-create the cluster.
		memory.Home = record.Home{}
		saveMemory(ctx, resp.Private, memory, diags)
		return
	}
	state := attributesOf(req.State.Raw)
	secret := r.secretOf(state)
	if r.isElsewhere(ctx, "refresh", secret, memory, diags) {
		resp.State.RemoveResource(ctx)
		return
	}
	if len(r.unknown) > 0 || diags.HasError() {
		return
	}
	fail := func(err error) { addError(diags, r.cannot("refresh", secret.Path), err) }
	live, err := r.secrets.Live(ctx, secret)
	if err != nil {
		fail(err)
		return
	}
	if live == nil {
		resp.State.RemoveResource(ctx)
		return
	}
	if isImported := state[statusAttribute].IsNull(); isImported {
		r.kind.imported(state, live)
		secret = r.secretOf(state)
		if memory, err = r.secrets.Import(ctx, secret, r.engineOf(state), live); err != nil {
			fail(err)
			return
		}
		if memory.Companion, err = importHelmRepository(ctx, r.run.Clusters, secret, state); err != nil {
			fail(err)
			return
		}
	}
	refreshed, err := r.secrets.Refresh(ctx, secret, memory, live)
	if err != nil {
		fail(err)
		return
	}
	state.setObserved(refreshed.Observed)
	resp.State.Raw = state.object(req.State.Raw.Type())
	saveMemory(ctx, resp.Private, refreshed.Memory, diags)
}

// isElsewhere reports whether the Secret is in another cluster than the provider's, and that is accepted.
// The wrong cluster is an error in diags.
func (r *secretResource) isElsewhere(
	ctx context.Context, verb string, secret standalone.Secret, memory standalone.Memory, diags *diag.Diagnostics,
) bool {
	var messages lifecycle.Messages
	isGone, err := r.secrets.CheckHome(ctx, secret, memory, &messages)
	r.tell(diags, messages)
	if err != nil {
		addError(diags, r.cannot(verb, secret.Path), err)
	}
	return isGone
}

func (r *secretResource) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	defer addWayOut(&resp.Diagnostics, pastPlanOf(req))
	if r.configured == nil {
		return
	}
	if !req.State.Raw.IsNull() {
		prior := r.secretOf(attributesOf(req.State.Raw))
		r.secrets.Withdraw(prior)
		if len(r.unknown) == 0 {
			// The plan may have had no refresh, and is made again at apply.
			memory := loadMemory[standalone.Memory](ctx, req.Private, &resp.Diagnostics)
			r.isElsewhere(ctx, "plan", prior, memory, &resp.Diagnostics)
		}
	}
	if req.Plan.Raw.IsNull() {
		return
	}
	secret := r.secretOf(attributesOf(req.Config.Raw))
	planned := attributesOf(req.Plan.Raw)
	planned.setObserved(lifecycle.Observed{Rendered: secret.Rendered()})
	planned.setText(idAttribute, resourceIDOf(secret))
	// Only a Secret that changes gets the controller's logins. An earlier version of the provider has applied it
	// without them, and an upgrade of the provider must leave the plan empty.
	if !planned.object(req.Plan.Raw.Type()).Equal(req.State.Raw) {
		secret = r.secretToApply(attributesOf(req.Config.Raw))
		planned.setObserved(lifecycle.Observed{Rendered: secret.Rendered()})
	}
	unknown := unknownAttributes(req.Config.Raw)
	if r.isIDUnknown(unknown) {
		planned.setUnknown(idAttribute)
	}
	if len(unknown) > 0 || len(r.unknown) > 0 {
		planned.setUnknown(renderedAttribute)
		r.secrets.PlanUnknown(secret, fmt.Sprintf("a value of gitops%s %q", r.kind.typeName(), secret.Path))
	} else {
		if err := checkHelmRepository(ctx, r.run, secret); err != nil {
			addError(&resp.Diagnostics, r.cannot("plan", secret.Path), err)
		}
		r.secrets.Plan(secret)
	}
	resp.Plan.Raw = planned.object(req.Plan.Raw.Type())
}

func (r *secretResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	defer identify(resp.Identity, &resp.State)
	ctx, cancel := withTimeout(ctx, attributesOf(req.Plan.Raw), "create")
	defer cancel()
	secret := r.secretToApply(attributesOf(req.Config.Raw))
	if applied := r.apply(ctx, secret, nil, standalone.Memory{}, &resp.Diagnostics); applied != nil {
		resp.State.Raw = appliedSecret(req.Plan.Raw, secret, *applied)
		saveMemory(ctx, resp.Private, applied.Memory, &resp.Diagnostics)
	}
}

func (r *secretResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	defer identify(resp.Identity, &resp.State)
	ctx, cancel := withTimeout(ctx, attributesOf(req.Plan.Raw), "update")
	defer cancel()
	memory := loadMemory[standalone.Memory](ctx, req.Private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	secret := r.secretToApply(attributesOf(req.Config.Raw))
	prior := r.secretOf(attributesOf(req.State.Raw))
	if applied := r.apply(ctx, secret, &prior, memory, &resp.Diagnostics); applied != nil {
		resp.State.Raw = appliedSecret(req.Plan.Raw, secret, *applied)
		saveMemory(ctx, resp.Private, applied.Memory, &resp.Diagnostics)
	}
}

// apply returns nil if it has failed before the Secret was written.
func (r *secretResource) apply(
	ctx context.Context, secret standalone.Secret, prior *standalone.Secret, memory standalone.Memory,
	diags *diag.Diagnostics,
) (applied *lifecycle.SecretState) {
	err := r.kind.verify(ctx, r.run, secret)
	if err == nil {
		applied, err = r.secrets.Apply(ctx, secret, prior, memory)
	}
	if err != nil {
		addError(diags, r.cannot("apply", secret.Path), err)
	}
	return applied
}

// appliedSecret returns the state of an applied Secret, with the arguments of its plan.
func appliedSecret(planned tftypes.Value, secret standalone.Secret, applied lifecycle.SecretState) tftypes.Value {
	state := attributesOf(planned)
	state.setText(idAttribute, resourceIDOf(secret))
	state.setObserved(applied.Observed)
	return state.object(planned.Type())
}

func (r *secretResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	defer addWayOut(&resp.Diagnostics, pastDestroy)
	state := attributesOf(req.State.Raw)
	ctx, cancel := withTimeout(ctx, state, "delete")
	defer cancel()
	memory := loadMemory[standalone.Memory](ctx, req.Private, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	secret := r.secretOf(state)
	isElsewhere := r.isElsewhere(ctx, "destroy", secret, memory, &resp.Diagnostics)
	if isElsewhere || resp.Diagnostics.HasError() {
		return
	}
	if err := r.secrets.Destroy(ctx, secret, memory); err != nil {
		addError(&resp.Diagnostics, r.cannot("destroy", secret.Path), err)
	}
}

// resourceIDOf returns the id of the resource that has a Secret.
func resourceIDOf(secret standalone.Secret) string { return secret.Namespace + "/" + secret.Path }

// cannot returns the summary of a failed operation.
func (r *secretResource) cannot(verb, name string) string {
	return fmt.Sprintf("Cannot %s gitops%s %q", verb, r.kind.typeName(), name)
}
