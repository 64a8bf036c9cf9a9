package plan

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

func TestMissingObjectHasDriftedOnlyIfItWasApplied(t *testing.T) {
	for name, test := range map[string]struct {
		entry record.Entry
		want  int
	}{
		"applied":                        {record.Entry{UID: "1", Baseline: &drift.Baseline{}}, 1},
		"not made again by a failed run": {record.Entry{Baseline: &drift.Baseline{}}, 1},
		"never applied":                  {record.Entry{}, 0},
	} {
		if got := driftSentences(&test.entry, record.Observed{Missing: true}); len(got) != test.want {
			t.Errorf("%s: got %q, want %d sentences", name, got, test.want)
		}
	}
}
