package lifecycle

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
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
		home                   record.Home
		want                   bool
	}{
		{name: "a second state"},
		{name: "a replacement", isRefreshed: true, isUpdated: true, replaced: memory, want: true},
		{name: "a replacement without a refresh", isUpdated: true, replaced: memory, want: true},
		{name: "a tainted instance's successor", isRefreshed: true, want: true},
		{name: "a replacement on this cluster", isUpdated: true, replaced: memory, home: here, want: true},
		{name: "a replacement on another", isUpdated: true, replaced: memory, home: record.Home{Identity: "another"}},
		{name: "a copy at another address", isRefreshed: true, isUpdated: true},
	} {
		options := Options{NotesDir: t.TempDir()}
		planning := &shared{options: options, engine: &scriptedEngine{}}
		applying := &shared{options: options, engine: &scriptedEngine{}}
		if test.isRefreshed || test.isUpdated {
			instance := shopInstance(memory)
			instance.State.Memory.Home = test.home
			planning.roster.noteMember(instance, test.isUpdated)
		}
		noteReplacement(t.Context(), planning, PlanRequest{Config: shopConfig(), Replaced: test.replaced})

		replaced := noteReplacement(t.Context(), applying, PlanRequest{Config: shopConfig()})
		got := replaced.takeOver(engine.Apply{ID: shopID, Instance: "new"})
		if takesOver := got.Instance == "mine" && got.Successor == "new"; takesOver != test.want {
			t.Errorf("%s: got %+v", test.name, got)
		}
	}
}
