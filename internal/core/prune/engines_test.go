package prune

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestEveryControllerHasDeletionRules(t *testing.T) {
	for _, engine := range spec.Engines() {
		if found := controllers[engine] != nil; found != engine.Delegates() {
			t.Errorf("%s has deletion rules: %t", engine.Name(), found)
		}
	}
}
