package provider

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/delegate"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/flux"
)

func TestEveryControllerIsRegistered(t *testing.T) {
	registered := controllers(flux.New())
	for _, engine := range spec.Engines() {
		if found := registered[engine] != nil; found != engine.Delegates() {
			t.Errorf("%s is registered: %t", engine.Name(), found)
		}
		// The plan goes by the table, and the apply by the controller.
		_, detaches := registered[engine].(delegate.Detacher)
		if engine.Delegates() && detaches != engine.Capabilities().TransfersInPlace {
			t.Errorf("%s is a Detacher: %t, and TransfersInPlace says otherwise", engine.Name(), detaches)
		}
	}
}
