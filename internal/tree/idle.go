package tree

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
)

// idleWarnings names the fields of a node's manifest that nothing will act on.
func (n *Node) idleWarnings(engine spec.Engine) (warnings []Warning) {
	fields := n.Spec.Idle
	if n.Set != nil {
		fields = n.Set.Idle
	}
	for _, field := range fields {
		if !field.OfSync || !engine.Capabilities().TakesManifest {
			warnings = append(warnings, Warning{Path: n.Path, Code: warncode.FieldWithoutEffect, Detail: field.Sentence})
		}
	}
	return warnings
}
