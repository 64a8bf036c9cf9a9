package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// defaultHealLimit is that of sync_policy.heal_limit.
const defaultHealLimit = 3

// Fight is a field that a controller keeps changing, and how many times in a row an apply has healed it.
type Fight struct {
	Object  object.ID  `json:"object"`
	Path    field.Path `json:"path"`
	Manager string     `json:"manager"`
	// Value is a digest, under the mask, of what the source says. With another value the count starts again.
	Value string `json:"value"`
	Heals int    `json:"heals,omitempty"`
	// Conceded reports that the field is left to the controller.
	Conceded bool `json:"conceded,omitempty"`
}

func (f Fight) isSame(other Fight) bool {
	isSameField := f.Object == other.Object && slices.Equal(f.Path, other.Path)
	return isSameField && f.Manager == other.Manager && f.Value == other.Value
}

// concede returns an object's fights, and its changes without those that have been healed often enough.
// A fight of before that is not found again is over, and is forgotten.
func concede(
	rec *record.Record, entry *record.Entry, changes []drift.Change, before []Fight,
) (rest []drift.Change, fights []Fight) {
	for _, change := range changes {
		sent, isShown := change.Path.Get(entry.AsShown())
		isByController := change.Manager != "" && !owner.IsPerson(change.Manager)
		if change.Verb != drift.Changed || !isByController || !isShown {
			rest = append(rest, change)
			continue
		}
		fight := Fight{
			Object: entry.ID, Path: change.Path, Manager: change.Manager,
			Value: rec.Ledger.Mask.Digest(object.Canonical(sent)),
		}
		if i := slices.IndexFunc(before, fight.isSame); i >= 0 {
			fight.Heals = before[i].Heals
		}
		fight.Conceded = fight.Heals >= cmp.Or(rec.Applications[entry.Paths[0]].Policy.HealLimit, defaultHealLimit)
		fights = append(fights, fight)
		if !fight.Conceded {
			rest = append(rest, change)
		}
	}
	return rest, fights
}

// Healed returns the fights after an apply that has undone all drift.
func Healed(fights []Fight) []Fight {
	fights = slices.Clone(fights)
	for i := range fights {
		if !fights[i].Conceded {
			fights[i].Heals++
		}
	}
	return fights
}

// Conceded returns, by object, the fields that an apply leaves alone unless their source changes.
func Conceded(fights []Fight) map[object.ID][]field.Path {
	conceded := map[object.ID][]field.Path{}
	for _, fight := range fights {
		if fight.Conceded {
			conceded[fight.Object] = append(conceded[fight.Object], fight.Path)
		}
	}
	return conceded
}

// concededDrift returns what the export drift says of one object's conceded fields.
func concededDrift(fights []Fight) (observed record.Observed) {
	for _, fight := range fights {
		if fight.Conceded {
			note := fmt.Sprintf("has had %s changed by %s", fight.Path, fight.Manager)
			observed.Notes = append(observed.Notes, drift.Unhealed(note))
		}
	}
	return observed
}

func fightWarnings(path string, fights []Fight) []tree.Warning {
	var warnings []tree.Warning
	for _, fight := range fights {
		id := fight.Object
		if fight.Conceded {
			warnings = append(warnings, tree.Warning{
				Path: path, Code: warncode.HealUndone,
				Detail: fmt.Sprintf("%s: %s has changed %s back %d times running, so that is no longer healed. "+
					"Change the source or the controller, or settle it with this entry of ignore_differences:\n"+
					"  { group = %q, kind = %q, name = %q, managed_fields_managers = [%q] }",
					id, fight.Manager, fight.Path, fight.Heals, id.Group, id.Kind, id.Name, fight.Manager),
			})
		}
	}
	return warnings
}
