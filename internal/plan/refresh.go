package plan

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Refresh returns the state that an observation stands for. Its rendered map holds
// the objects as they are, so that Terraform's diff against a render shows drift.
func Refresh(prior State, observation record.Observation, display Display) (State, error) {
	rec := observation.Record
	next := State{
		Revisions: rec.Revisions, Status: Synced, Drift: []string{}, Health: observation.Health,
		Memory: Memory{
			Pins: prior.Memory.Pins, Home: prior.Memory.Home, ID: rec.ID, Engine: rec.Engine, Ledger: rec.Ledger, Lost: rec.Lost,
			Applications: rec.Applications, Clusters: rec.Clusters, Managed: map[string]map[string][]field.Path{},
		},
	}
	if rec.Phase() == record.Creating {
		next.Memory.Predecessor = prior.Memory.Predecessor
	}
	prior.Memory.Mask = next.Memory.Mask
	s := newShower(display, prior)
	hasHidden := slices.ContainsFunc(rec.Entries, func(entry *record.Entry) bool { return entry.HandedTo != spec.Direct && entry.Shown != nil })
	for _, entry := range rec.Entries {
		observed := observation.Objects[entry.ID]
		var fights []Fight
		observed.Changes, fights = concede(rec, entry, observed.Changes, prior.Memory.Fights)
		next.Memory.Fights = append(next.Memory.Fights, fights...)
		observed = withoutRealValues(observed, entry.Forms)
		// An apply that broke off, or a controller, may have put a sensitive value where the entry has a plain one.
		if rec.Unfinished || entry.IsDelegated() && hasHidden {
			observed.Changes = withoutValues(observed.Changes)
		}
		if entry.Role == record.Left && observed.Missing {
			continue
		}
		next.Memory.Items = append(next.Memory.Items, entry.Item)
		next.Drift = append(next.Drift, sentences(entry, observed)...)
		if entry.Role != record.Rendered {
			continue
		}
		if len(observed.Managed) > 0 {
			next.Memory.Managed[entry.ID.String()] = observed.Managed
		}
		for _, path := range entry.Paths {
			if key := entry.Key(path); entry.Manifest == nil {
				// The record was lost, and with it what there is to compare with.
				if text, known := prior.Rendered[key]; known && !observed.Missing {
					s.rendered[key] = text
				}
			} else if err := s.add(entry.ID, path, entry.AsShown(), rec.Rules(entry.Item), observed); err != nil {
				return State{}, err
			}
		}
	}
	s.addDeclarations(rec.Declarations)
	for _, hook := range rec.Hooks {
		if !rec.Applications[hook.Paths[0]].Gone {
			s.addHook(hook.ID, hook.Paths[0], hook.AsShown())
		}
	}
	s.keepHeld(rec.Applications)
	next.Rendered, next.Memory.Applied = s.rendered, s.digest()
	if rec.Unfinished {
		next.Status = Incomplete
	} else if len(next.Drift) > 0 {
		next.Status = Drifted
	}
	return next, nil
}

const hiddenChange = "(changed)"

func withoutValues(changes []drift.Change) []drift.Change {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Value = hiddenChange
	}
	return changes
}

// withoutRealValues keeps to the paths that the shown object has, and to the path alone
// where the two forms differ: the live value there is the real one, or an edit of it.
func withoutRealValues(observed record.Observed, forms record.Forms) record.Observed {
	if forms.Shown == nil {
		return observed
	}
	isShown := func(path field.Path) bool { _, found := path.Get(forms.Shown); return found }
	observed.Changes = slices.Clone(observed.Changes)
	for i := range observed.Changes {
		change := &observed.Changes[i]
		for end := range change.Path {
			if _, isReal := change.Path[:end+1].Get(forms.Manifest); isReal && !isShown(change.Path[:end+1]) {
				change.Verb, change.Path = drift.Changed, change.Path[:max(end, 1)]
				break
			}
		}
		real, _ := change.Path.Get(forms.Manifest)
		if shown, _ := change.Path.Get(forms.Shown); !reflect.DeepEqual(real, shown) {
			change.Value = hiddenChange
		}
	}
	managed := map[string][]field.Path{}
	for manager, paths := range observed.Managed {
		managed[manager] = slices.DeleteFunc(slices.Clone(paths), func(path field.Path) bool { return !isShown(path) })
	}
	observed.Managed = managed
	return observed
}

func sentences(entry *record.Entry, observed record.Observed) []string {
	var all []string
	// An object that an unfinished apply never got to has not drifted. One that was to be made again has lost only its UID.
	if observed.Missing && (entry.UID != "" || entry.Baseline != nil && !entry.IsDelegated()) {
		all = append(all, entry.ID.String()+" was deleted")
	}
	for _, note := range observed.Notes {
		all = append(all, entry.ID.String()+" "+note)
	}
	for _, change := range observed.Changes {
		all = append(all, fmt.Sprintf("%s: %s", entry.ID, change))
	}
	return all
}
