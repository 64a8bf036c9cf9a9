package plan

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

func TestUnshown(t *testing.T) {
	edit := func(key, manager string) record.Observed {
		return record.Observed{Changes: []drift.Change{{Verb: drift.Changed, Path: field.Names("data", key), Manager: manager}}}
	}
	for name, c := range map[string]struct {
		atPlan, atApply       record.Observed
		isConceded, isUnshown bool
	}{
		"an edit after the plan":        {atApply: edit("value", "k9s"), isUnshown: true},
		"an edit before the plan":       {atPlan: edit("value", "k9s"), atApply: edit("value", "k9s")},
		"the same field by another":     {atPlan: edit("value", "k9s"), atApply: edit("value", "script")},
		"another field of the object":   {atPlan: edit("value", "k9s"), atApply: edit("val", "k9s"), isUnshown: true},
		"a conceded field":              {atApply: edit("value", "operator"), isConceded: true},
		"a deletion after the plan":     {atApply: record.Observed{Missing: true}, isUnshown: true},
		"a deletion before the plan":    {atPlan: record.Observed{Missing: true}, atApply: record.Observed{Missing: true}},
		"an edit of what was to be new": {atPlan: record.Observed{Missing: true}, atApply: edit("value", "k9s")},
	} {
		rec := recordAfter(shop(configMap("a", "1")))
		entry := rec.Entries[0]
		state, err := Refresh(State{}, record.Observation{Record: rec, Objects: map[object.ID]record.Observed{entry.ID: c.atPlan}}, Display{})
		checkError(t, err, "")
		state.Memory.Fights = []Fight{{Object: entry.ID, Path: field.Names("data", "value"), Conceded: c.isConceded}}
		if unshown := state.Unshown(entry, c.atApply); unshown.IsClean() == c.isUnshown {
			t.Errorf("%s: got %+v", name, unshown)
		}
	}
}
