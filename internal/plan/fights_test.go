package plan

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestFights(t *testing.T) {
	// A round is a refresh that finds a field changed by a manager, or unchanged if that is empty, and then an apply.
	type round struct {
		manager, source string
		planOnly        bool
	}
	hpa, other, person := round{manager: "hpa"}, round{manager: "other"}, round{manager: "kubectl-edit"}
	edited, planned := round{manager: "hpa", source: "new"}, round{manager: "hpa", planOnly: true}
	for name, c := range map[string]struct {
		limit  int
		rounds []round
		// want has h for a heal that is proposed, and c for a field that is conceded.
		want string
	}{
		"the default limit":        {0, []round{hpa, hpa, hpa, hpa, hpa}, "hhhcc"},
		"a plan is no heal":        {1, []round{planned, planned, hpa, planned}, "hhhc"},
		"a heal that holds":        {2, []round{hpa, {}, hpa, hpa, hpa}, "h-hhc"},
		"another manager":          {2, []round{hpa, other, hpa, hpa, hpa}, "hhhhc"},
		"a new value in a source":  {1, []round{hpa, hpa, edited, edited}, "hchc"},
		"a person":                 {1, []round{person, person, person}, "hhh"},
		"a person, once conceded":  {1, []round{hpa, hpa, person}, "hch"},
		"the controller gives way": {1, []round{hpa, hpa, {}, hpa}, "hc-h"},
	} {
		rec := &record.Record{Applications: record.Applications{"shop": {Policy: spec.Policy{HealLimit: c.limit}}}}
		var fights []Fight
		got := ""
		for _, r := range c.rounds {
			entry := &record.Entry{
				Item:  record.Item{ID: object.ID{Kind: "ConfigMap", Name: "settings"}, Paths: []string{"shop"}},
				Forms: record.Forms{Manifest: map[string]any{"value": r.source}},
			}
			var changes []drift.Change
			if r.manager != "" {
				changes = []drift.Change{{Verb: drift.Changed, Path: field.Path{field.Name("value")}, Manager: r.manager}}
			}
			changes, fights = concede(rec, entry, changes, fights)
			switch conceded, warnings := len(Conceded(fights)[entry.ID]), len(fightWarnings("shop", fights)); {
			case len(changes) == 1 && conceded+warnings == 0:
				got += "h"
			case len(changes) == 0 && conceded == 1 && warnings == 1:
				got += "c"
			default:
				got += "-"
			}
			if !r.planOnly {
				fights = Healed(fights)
			}
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
