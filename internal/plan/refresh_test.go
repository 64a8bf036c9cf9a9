package plan

import (
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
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

func TestRefresh(t *testing.T) {
	const key, edit = "shop: ConfigMap web/a", "ConfigMap web/a: .data.value was changed by kubectl-edit"
	withPlaceholder := func(rec *record.Record) { rec.Entries[0].Shown = configMap("a", "(sensitive)").Object }
	for _, test := range []struct {
		name     string
		record   func(*record.Record)
		observed record.Observed
		status   Status
		// shows is part of the object's entry, or empty if it has none.
		shows       string
		drift       []string
		isForgotten bool
	}{
		{name: "no drift", status: Synced, shows: `"value":"1"`},
		{name: "an edit", observed: editedTo("2"), status: Drifted, shows: `"value":"2"`, drift: []string{edit}},
		{
			name: "a deletion", observed: record.Observed{Missing: true},
			status: Drifted, drift: []string{"ConfigMap web/a was deleted"},
		},
		{name: "a hidden value", record: withPlaceholder, status: Synced, shows: `"value":"(sensitive)"`},
		{
			name: "an edit of a hidden value", record: withPlaceholder, observed: editedTo("2"),
			status: Drifted, shows: `"value":"(changed)"`, drift: []string{edit},
		},
		{
			name: "an edit under a hidden key", observed: editedTo("2"),
			record: func(rec *record.Record) {
				rec.Entries[0].Shown = objectOf("ConfigMap", "a", map[string]any{"(sensitive)": "1"}).Object
			},
			status: Drifted, shows: `"data":"(changed)"`, drift: []string{"ConfigMap web/a: .data was changed by kubectl-edit"},
		},
		{
			name: "an edit after an unfinished apply", observed: editedTo("2"),
			record: func(rec *record.Record) { rec.Unfinished = true },
			status: Incomplete, shows: `"value":"(changed)"`, drift: []string{edit},
		},
		{
			name: "an edit under a controller that was handed hidden values", observed: editedTo("2"),
			record: func(rec *record.Record) {
				rec.Entries[0].AppliedBy = spec.Flux
				rec.Entries[1].HandedTo = spec.Flux
				rec.Entries[1].Shown = configMap("b", "(sensitive)").Object
			},
			status: Drifted, shows: `"value":"(changed)"`, drift: []string{edit},
		},
		{name: "a leftover", record: func(rec *record.Record) { rec.Entries[0].Role = record.Left }, status: Synced},
		{
			name: "a deleted leftover", observed: record.Observed{Missing: true},
			record: func(rec *record.Record) { rec.Entries[0].Role = record.Left },
			status: Synced, isForgotten: true,
		},
		{
			name:   "a lost record",
			record: func(rec *record.Record) { rec.Entries[0].Manifest = nil },
			status: Synced, shows: "as in state",
		},
		{
			name: "a held application", observed: editedTo("2"),
			record: func(rec *record.Record) { rec.Applications["shop"] = record.Application{Held: true} },
			status: Drifted, shows: "as in state", drift: []string{edit},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			rec := recordAfter(shop(configMap("a", "1"), configMap("b", "1")))
			if test.record != nil {
				test.record(rec)
			}
			id := rec.Entries[0].ID
			prior := State{Rendered: map[string]string{key: "as in state"}}
			observation := record.Observation{Record: rec, Objects: map[object.ID]record.Observed{id: test.observed}}
			got, err := Refresh(prior, observation, Display{})
			checkError(t, err, "")
			if got.Status != test.status || !slices.Equal(got.Drift, test.drift) {
				t.Errorf("got %s and %q, want %s and %q", got.Status, got.Drift, test.status, test.drift)
			}
			if text, isShown := got.Rendered[key]; isShown != (test.shows != "") || !strings.Contains(text, test.shows) {
				t.Errorf("the entry is %q, want %q in it", text, test.shows)
			}
			if isForgotten := got.Memory.Items[0].ID != id; isForgotten != test.isForgotten {
				t.Errorf("memory has forgotten the object: %t", isForgotten)
			}
			if early := prior.Memory.Observed(observation); early.renderDigest() != got.Memory.renderDigest() {
				t.Errorf("the sources would be pinned from %+v, and planned from %+v", early, got.Memory)
			}
		})
	}
}

func TestAPredecessorIsRememberedUntilAnApplyHasFinished(t *testing.T) {
	moved := Memory{Predecessor: owner.Predecessor{Release: "shop"}}
	for applies, want := range []string{"shop", ""} {
		got := moved.Observed(record.Observation{Record: &record.Record{Applies: applies}})
		if got.Predecessor.Release != want {
			t.Errorf("after %d applies the predecessor is %q, want %q", applies, got.Predecessor.Release, want)
		}
	}
}

func TestWhichApplicationsAreFollowed(t *testing.T) {
	f := following{
		recorded: record.Applications{"root": {}, "root/stays": {}, "root/leaves": {}},
		rendered: record.Applications{"root": {}, "root/stays": {}, "root/new": {}},
	}
	for _, test := range []struct {
		name          string
		arrived, want []string
	}{
		{"nothing has arrived", nil, nil},
		{"a child arrives by itself", []string{"root/stays"}, []string{"root/stays"}},
		{"a child leaves with its parent's arrival", []string{"root"}, []string{"root", "root/leaves"}},
		{"a new child waits for its parent", []string{"root/new"}, nil},
		{"a new child after its parent", []string{"root", "root/new"}, []string{"root", "root/leaves", "root/new"}},
	} {
		f.standings = map[string]record.Standing{}
		for _, path := range test.arrived {
			f.standings[path] = record.Standing{Arrived: true}
		}
		all := []string{"root", "root/leaves", "root/new", "root/stays"}
		got := slices.DeleteFunc(all, func(path string) bool { return !f.application(path) })
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAnObjectWithoutManifestOrTextIsStillShown(t *testing.T) {
	rec := recordAfter(shop(configMap("old", "1")))
	rec.Entries[0].Forms = record.Forms{}
	state, err := Refresh(State{}, record.Observation{Record: rec}, Display{})
	checkError(t, err, "")
	if state.Rendered["shop: ConfigMap web/old"] == "" {
		t.Errorf("got %v", state.Rendered)
	}
}
