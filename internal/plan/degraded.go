package plan

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// DegradedWarnings names the objects that a refresh has found Degraded, or else the root, if only its controller says
// so. An object's own reason is left out, since it may quote a hidden value.
func DegradedWarnings(root string, memory Memory, observation record.Observation) (warnings []tree.Warning) {
	for _, entry := range observation.Degraded {
		warnings = append(warnings, tree.Warning{
			Path: entry.Path(), Code: warncode.Degraded,
			Detail: memory.shownMask().ShownID(entry.ShownID()).String() + " is Degraded.",
		})
	}
	if observation.Health == health.Degraded && len(warnings) == 0 {
		return []tree.Warning{{Path: root, Code: warncode.Degraded, Detail: "Its controller finds it Degraded."}}
	}
	return warnings
}
