package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

// loadInstance reads a state and its private state. Of a null state only the memory is set.
func loadInstance(
	ctx context.Context, state tftypes.Value, private privateState, diags *diag.Diagnostics,
) lifecycle.Instance {
	values := attributesOf(state)
	return lifecycle.Instance{
		ID:         values.text(idAttribute),
		InstanceID: values.text(instanceAttribute),
		State: plan.State{
			Rendered:  values.textMap(renderedAttribute),
			Revisions: values.textMap(revisionsAttribute),
			Status:    plan.Status(values.text(statusAttribute)),
			Drift:     values.texts(driftAttribute),
			Health:    health.Status(values.text(healthAttribute)),
			Memory:    loadMemory[plan.Memory](ctx, private, diags),
		},
		Adopt:         values.flag("adopt"),
		BootstrapOnly: attributesOf(values["sync_policy"]).flag("bootstrap_only"),
	}
}

// saveInstance writes an instance's private state, and returns its state. The arguments come from a plan or from a
// prior state.
func saveInstance(
	ctx context.Context, arguments tftypes.Value, instance lifecycle.Instance,
	private privateState, diags *diag.Diagnostics,
) tftypes.Value {
	saveMemory(ctx, private, instance.State.Memory, diags)
	values := attributesOf(arguments)
	values.setText(idAttribute, instance.ID)
	values.setText(instanceAttribute, instance.InstanceID)
	values.setState(instance.State)
	return values.object(arguments.Type())
}

// incomplete returns a state with the status of an apply that did not finish.
func incomplete(state tftypes.Value) tftypes.Value {
	values := attributesOf(state)
	values.setText(statusAttribute, string(plan.Incomplete))
	return values.object(state.Type())
}

func (a attributes) setState(state plan.State) {
	a.setTextMap(renderedAttribute, state.Rendered)
	a.setTextMap(revisionsAttribute, state.Revisions)
	a.setText(statusAttribute, string(state.Status))
	a.setTexts(driftAttribute, state.Drift)
	a.setText(healthAttribute, string(state.Health))
}

func (a attributes) setPlanned(planned lifecycle.Planned) {
	if planned.ID != "" {
		a.setText(idAttribute, planned.ID)
	}
	if planned.State != nil {
		a.setState(*planned.State)
	}
	if planned.ObjectsUnknown {
		a.setUnknown(renderedAttribute, revisionsAttribute, statusAttribute, driftAttribute, healthAttribute)
	}
	if forecast := planned.Forecast; forecast != nil {
		a.setTextMap(renderedAttribute, forecast.Rendered)
		entries := attributesOf(a[renderedAttribute])
		entries.setUnknown(forecast.Unknown...)
		a[renderedAttribute] = entries.object(a[renderedAttribute].Type())
	}
	if planned.RevisionsUnknown {
		a.setUnknown(revisionsAttribute)
	}
	if planned.HealthUnknown {
		a.setUnknown(healthAttribute)
	}
}
