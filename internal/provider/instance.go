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
	values.setTextsOrNull(borrowedAttribute, instance.State.Borrowed)
	values.setTextsOrNull(leftoversAttribute, nil)
	return values.object(arguments.Type())
}

// saveApplied is saveInstance for the result of an apply, which Terraform holds to the known values of its plan.
func saveApplied(
	ctx context.Context, planned tftypes.Value, instance lifecycle.Instance, private privateState, diags *diag.Diagnostics,
) tftypes.Value {
	values, promised := attributesOf(saveInstance(ctx, planned, instance, private, diags)), attributesOf(planned)
	for _, name := range []string{borrowedAttribute, leftoversAttribute} {
		if promised[name].IsKnown() {
			values[name] = promised[name]
		}
	}
	return values.object(planned.Type())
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

// setPlannedLists plans borrowed and leftovers. Both stay null where they can, so that most plans do not print them.
func (a attributes) setPlannedLists(planned lifecycle.Planned, state attributes, isFirst bool) {
	if isFirst {
		a.setUnknown(borrowedAttribute, leftoversAttribute)
		if planned.KnowsLeftovers {
			a.setTextsOrNull(leftoversAttribute, planned.Leftovers)
		}
		return
	}
	a[borrowedAttribute], a[leftoversAttribute] = state[borrowedAttribute], state[leftoversAttribute]
	mayAdopt := a.flag("adopt") || !a["adopt"].IsKnown()
	mayBorrow := mayAdopt || !state[borrowedAttribute].IsNull()
	if mayBorrow && (planned.HealthUnknown || planned.ObjectsUnknown) {
		a.setUnknown(borrowedAttribute)
	}
}

func (a attributes) setTextsOrNull(name string, texts []string) {
	a.setTexts(name, texts)
	if len(texts) == 0 {
		a[name] = tftypes.NewValue(a[name].Type(), nil)
	}
}

func (a attributes) setObserved(state lifecycle.Observed) {
	a.setTextMap(renderedAttribute, state.Rendered)
	a.setTexts(driftAttribute, state.Drift)
	a.setText(statusAttribute, string(state.Status()))
}
