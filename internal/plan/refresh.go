package plan

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Observed returns the memory with what an observation says of the record. That is all that a render needs.
// Only Refresh adds what follows from drift: Applied, Managed, Fights and HealsByUpgrade.
func (m Memory) Observed(observation record.Observation) Memory {
	rec := observation.Record
	next := Memory{
		Pins: m.Pins, Home: m.Home, HashedNames: HashedNamesIn(rec),
		ID: rec.ID, Engine: rec.Engine, Ledger: rec.Ledger, Lost: rec.Lost,
		Applies: rec.Applies, Applications: rec.Applications, Clusters: rec.Clusters,
	}
	if rec.Lost {
		next.HashedNames = next.HashedNames.And(m.HashedNames)
	}
	if rec.Phase() == record.Creating {
		next.Predecessor = m.Predecessor
		next.Inheritance = m.Inheritance
	}
	for _, entry := range rec.Entries {
		// Terraform's state must not have a hook's real name, if that holds a hidden value. The record keeps it.
		if !hasGoneForGood(entry, observation) && !entry.HasHiddenName() {
			next.Items = append(next.Items, entry.Item)
		}
	}
	return next
}

// hasGoneForGood reports whether an object that had left its source, and was not pruned, has been deleted since.
func hasGoneForGood(entry *record.Entry, observation record.Observation) bool {
	return entry.Role == record.Left && observation.Objects[entry.ID].Missing
}

// Refresh returns the state that an observation stands for. Its rendered map holds
// the objects as they are, so that Terraform's diff against a render shows drift.
func Refresh(prior State, observation record.Observation, display Display) (State, error) {
	rec := observation.Record
	next := State{
		Revisions: rec.Revisions, Drift: []string{}, Health: observation.Health,
		Memory: prior.Memory.Observed(observation),
	}
	next.Memory.Managed = map[string]map[string][]field.Path{}
	next.Memory.Conceals = true
	prior.Memory.Mask = rec.Ledger.Mask
	known := sync.OnceValue(func() credential.Known { return knownSecrets(observation) })
	rendered := newRenderedMap(display, prior)
	rendered.mask = next.Memory.shownMask()
	handsOverHiddenValues := slices.ContainsFunc(rec.Entries, func(entry *record.Entry) bool {
		return entry.IsHandedOver() && entry.Shown != nil
	})
	var unhealed []string
	var objects []observedObject
	for _, entry := range rec.Entries {
		if hasGoneForGood(entry, observation) {
			continue
		}
		observed := observation.Objects[entry.ID]
		var fights []Fight
		observed.Changes, fights = concede(rec, entry, observed.Changes, prior.Memory.Fights)
		next.Memory.Fights = append(next.Memory.Fights, fights...)
		unhealed = append(unhealed, shownDrift(next.Memory, entry, concededDrift(fights))...)
		observed = withoutRealValues(observed, entry.Forms)
		// An apply that broke off, or a controller, may have put a sensitive value where the entry has a plain one.
		if rec.Unfinished || entry.IsDelegated() && handsOverHiddenValues {
			observed.Changes = withoutValues(observed.Changes)
		}
		if len(observed.Changes) > 0 {
			observed.Changes = withoutKnown(observed.Changes, known())
		}
		next.Drift = append(next.Drift, shownDrift(next.Memory, entry, observed)...)
		if entry.Role != record.Rendered {
			continue
		}
		if isHealedByUpgrade(rec, entry, observed) && !slices.Contains(next.Memory.HealsByUpgrade, entry.Path()) {
			next.Memory.HealsByUpgrade = append(next.Memory.HealsByUpgrade, entry.Path())
		}
		if len(observed.Managed) > 0 {
			next.Memory.Managed[entry.ID.String()] = observed.Managed
		}
		for _, path := range entry.Paths {
			if entry.Manifest == nil {
				rendered.addLost(entry, path, observed)
				continue
			}
			objects = append(objects, observedObject{
				id: entry.ID, path: path, manifest: entry.AsShown(), rules: rec.Rules(entry.Item), observed: observed,
			})
		}
	}
	if err := rendered.addObjects(objects); err != nil {
		return State{}, err
	}
	rendered.addDeclarations(rec.Declarations)
	for _, hook := range rec.Hooks {
		if !rec.Applications[hook.Paths[0]].Gone {
			rendered.addHook(hook.ID, hook.Paths[0], hook.AsShown())
		}
	}
	rendered.keepHeld(rec.Applications)
	next.Rendered = rendered.entries
	next.Borrowed = rendered.borrowedKeys(next.Memory.Items)
	next.Memory.Applied = rendered.digest()
	next.Status = statusOf(rec, next.Drift)
	// A conceded field is drift, and yet no reason for an apply.
	next.Drift = append(next.Drift, unhealed...)
	return next, nil
}

func statusOf(rec *record.Record, sentences []string) Status {
	switch {
	case rec.Unfinished:
		return Incomplete
	case len(sentences) > 0:
		return Drifted
	}
	return Synced
}

// hiddenChange stands for a live value that may be secret.
const hiddenChange = "(changed)"

func withoutValues(changes []drift.Change) []drift.Change {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Value = hiddenChange
	}
	return changes
}

// withoutRealValues removes from an object's drift whatever could give away one of its hidden values.
func withoutRealValues(observed record.Observed, forms record.Forms) record.Observed {
	if forms.Shown == nil {
		return observed
	}
	observed.Changes = slices.Clone(observed.Changes)
	for i, change := range observed.Changes {
		observed.Changes[i] = asShown(change, forms)
	}
	managed := map[string][]field.Path{}
	for manager, paths := range observed.Managed {
		managed[manager] = slices.DeleteFunc(slices.Clone(paths), func(path field.Path) bool {
			return !hasField(forms.Shown, path)
		})
	}
	observed.Managed = managed
	return observed
}

// asShown returns a change as the plan may show it. A hidden value may be a key, so the path is cut before the first
// step that only the real object has. Where the two forms differ, the live value is the real one or an edit of it,
// and is left out.
func asShown(change drift.Change, forms record.Forms) drift.Change {
	for end := range change.Path {
		prefix := change.Path[:end+1]
		if hasField(forms.Manifest, prefix) && !hasField(forms.Shown, prefix) {
			change.Verb = drift.Changed
			change.Path = change.Path[:max(end, 1)]
			break
		}
	}
	real, _ := change.Path.Get(forms.Manifest)
	shown, _ := change.Path.Get(forms.Shown)
	if !reflect.DeepEqual(real, shown) {
		change.Value = hiddenChange
	}
	return change
}

func hasField(fields map[string]any, path field.Path) bool {
	_, found := path.Get(fields)
	return found
}

// driftSentences returns an object's part of the attribute drift.
func driftSentences(entry *record.Entry, observed record.Observed) []string {
	var all []string
	// An object that an unfinished apply never got to has not drifted. One that the apply has deleted in order to
	// re-create it has lost only its UID.
	wasApplied := entry.UID != "" || entry.Baseline != nil && !entry.IsDelegated()
	if observed.Missing && wasApplied {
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
