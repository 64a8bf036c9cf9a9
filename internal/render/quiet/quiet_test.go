package quiet_test

import (
	"errors"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/quiet"
)

func TestFatalBecomesAPanic(t *testing.T) {
	quiet.Libraries()
	defer func() {
		if err, _ := recover().(error); !errors.Is(err, quiet.ErrFatal) {
			t.Errorf("recovered %v", err)
		}
	}()
	// The library calls log.Fatal on a nil node.
	(*yaml.RNode)(nil).SetDataMap(nil)
}
