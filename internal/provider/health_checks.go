package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func healthChecksAttribute() schema.Attribute {
	expression := check{"CEL expression", health.ValidateExpression}
	return optionalObjects(
		"Your own rules for when an object is ready. A rule replaces the provider's built-in rules for its kind.",
		attributeMap{
			"group": optionalText("The API group of the objects that the rule is for. Default: the core group."),
			"kind":  requiredText("The kind of the objects that the rule is for."),
			"ready": requiredText(
				"A CEL expression that is true when the object is ready, such as `status.phase == 'Running'`.",
				expression),
			"failed": optionalText(
				"A CEL expression that is true when the object has failed for good. The apply then fails at once. "+
					"By default, the apply waits until its timeout.",
				expression),
		})
}

type healthCheckModel struct {
	Group  string `tfsdk:"group"`
	Kind   string `tfsdk:"kind"`
	Ready  string `tfsdk:"ready"`
	Failed string `tfsdk:"failed"`
}

func (m healthCheckModel) spec() spec.HealthCheck { return spec.HealthCheck(m) }
