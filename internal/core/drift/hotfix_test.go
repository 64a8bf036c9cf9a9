package drift_test

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
)

func TestWhichChangesOfAWorkloadStopASync(t *testing.T) {
	for name, c := range map[string]struct {
		field, manager   string
		hasMovedOn, want bool
	}{
		"a person's":       {"same", "kubectl-edit", true, true},
		"a script's":       {"same", "curl", true, true},
		"a removal":        {"same", "", false, true},
		"the controller's": {"same", "controller", false, false},
		"a removal once the controller has synced": {"same", "", true, false},
		"a removal that the plan makes too":        {"dropped", "", false, false},
		"a script's that the plan overwrites":      {"dropped", "curl", false, false},
	} {
		workload := drift.Workload{
			Last: map[string]any{"same": "1", "dropped": "1"}, Next: map[string]any{"same": "1"},
			Controller: "controller", HasMovedOn: func() bool { return c.hasMovedOn },
		}
		got := workload.Hotfixes([]drift.Change{{Path: field.Names(c.field), Manager: c.manager}})
		if (len(got) > 0) != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
