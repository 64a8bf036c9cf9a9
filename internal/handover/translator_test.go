package handover

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestEveryControllerHasATranslator(t *testing.T) {
	for _, engine := range spec.Engines() {
		if found := translators[engine] != nil; found != engine.Delegates() {
			t.Errorf("%s has a translator: %t", engine.Name(), found)
		}
	}
}
