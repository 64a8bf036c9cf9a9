package provider

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// terraform destroy refreshes, makes an ordinary plan, plans the destroy, and carries it out. A provider cannot tell
// the first two from those of any other command, and an error in any of the four stops it. So each such error ends
// with the way past it. Terraform does not wrap an indented line, so a command can be copied.
const (
	pastPlan = hint.IfDestroyStopped + ", skip the refresh and the ordinary plan that it starts with:\n" +
		"  terraform destroy -refresh=false"
	pastDestroy = "If the cluster is gone for good, have Terraform forget this resource, which deletes nothing:\n" +
		"  terraform state rm ADDRESS"
	pastRefresh = pastPlan + "\n" + pastDestroy
)

// addWayOut adds a step to the last error in diags, if there is one. An operation defers it.
func addWayOut(diags *diag.Diagnostics, step string) {
	for i, one := range slices.Backward(*diags) {
		if one.Severity() == diag.SeverityError {
			(*diags)[i] = diag.NewErrorDiagnostic(one.Summary(), one.Detail()+"\n\n"+step)
			return
		}
	}
}

// pastPlanOf returns the way past an error in ModifyPlan.
func pastPlanOf(req resource.ModifyPlanRequest) string {
	if req.Plan.Raw.IsNull() {
		return pastDestroy
	}
	return pastPlan
}
