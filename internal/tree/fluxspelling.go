package tree

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree/flux"
)

// checkFluxSpelling warns of the kinds and fields among a node's objects that Flux does not have.
func (e *expander) checkFluxSpelling(n *draftNode, manifests []object.Manifest) {
	if !e.root.ExpandsFlux {
		return
	}
	for _, manifest := range manifests {
		// The root's node checks its FluxInstance, which the tree need not have.
		if !n.fluxRoot.IsDeclaredBy(manifest) {
			n.warn(warncode.FluxWillFail, flux.Misspellings(manifest)...)
		}
	}
}
