package lifecycle

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
)

func TestWhichCreateTakesOverARecord(t *testing.T) {
	memory := plan.Memory{ID: shopID}
	for _, test := range []struct {
		name string
		// isRefreshed and isUpdated say what the run has done with an instance of the same id.
		isRefreshed, isUpdated bool
		replaced               plan.Memory
		want                   bool
	}{
		{name: "a second state"},
		{name: "a replacement", isRefreshed: true, isUpdated: true, replaced: memory, want: true},
		{name: "a replacement without a refresh", isUpdated: true, replaced: memory, want: true},
		{name: "a tainted instance's successor", isRefreshed: true, want: true},
		{name: "a copy at another address", isRefreshed: true, isUpdated: true},
	} {
		options := Options{NotesDir: t.TempDir()}
		planning, applying := &shared{options: options}, &shared{options: options}
		if test.isRefreshed || test.isUpdated {
			planning.roster.noteMember(shopInstance(memory), test.isUpdated)
		}
		noteReplacement(planning, PlanRequest{Config: shopConfig(), Replaced: test.replaced})

		replaced := noteReplacement(applying, PlanRequest{Config: shopConfig()})
		got := replaced.takeOver(engine.Apply{ID: shopID, Instance: "new"})
		if takesOver := got.Instance == "mine" && got.Successor == "new"; takesOver != test.want {
			t.Errorf("%s: got %+v", test.name, got)
		}
	}
}
