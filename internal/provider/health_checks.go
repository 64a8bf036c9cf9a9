package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func healthChecksAttribute() schema.Attribute {
	expression := check{"CEL expression", health.ValidateExpression}
	return optionalObjects("Your own rules for when an object is ready. One beats every built-in rule for its kind.",
		attributeMap{
			"group": optionalText("The API group. Default: the core group."),
			"kind":  requiredText("The kind."),
			"ready": requiredText(
				"A CEL expression that is true when the object is ready, such as `status.phase == 'Running'`.",
				expression),
			"failed": optionalText(
				"One that is true when it has failed for good, which fails the apply at once. Default: never.",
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
