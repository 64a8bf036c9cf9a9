package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func (r *secretResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if r.configured == nil {
		return
	}
	// Planning the Secret, below, takes this back unless it is removed or renamed.
	if !req.State.Raw.IsNull() {
		r.run.Clusters.Withdraw(r.secretOf(attributesOf(req.State.Raw)).ID())
	}
	if req.Plan.Raw.IsNull() {
		return
	}
	planned := attributesOf(req.Plan.Raw)
	secret, known := r.secretOf(attributesOf(req.Config.Raw)), req.Config.Raw.IsFullyKnown() && len(r.unknown) == 0
	if known && secret.Companion != nil {
		if err := checkFluxSource(ctx, r.run, secret); err != nil {
			addError(&resp.Diagnostics, fmt.Sprintf("Cannot plan gitops%s %q", r.kind.typeName(), secret.Path), err)
		}
	}
	// The run's other resources can use the Secret before it exists.
	if known {
		r.run.Clusters.Plan(secret.Object())
	} else {
		r.run.Clusters.PlanUnknown(secret.Labels[spec.SecretTypeLabel], fmt.Sprintf("a value of gitops%s %q", r.kind.typeName(), secret.Path))
	}
	planned.setSecretState(secret.Rendered(), nil)
	planned.setText(idAttribute, secret.Namespace+"/"+secret.Path)
	if !known {
		planned.setUnknown(renderedAttribute)
	}
	if !planned["name"].IsKnown() || !planned["control_namespace"].IsKnown() || !planned["engine"].IsKnown() || slices.Contains(r.unknown, "engine") {
		planned.setUnknown(idAttribute)
	}
	resp.Plan.Raw = planned.object(req.Plan.Raw.Type())
}
