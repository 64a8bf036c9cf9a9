package recovery_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

const id, formerID = "control/shop", "control/former"

// stored returns a record whose Spec says where it is from.
func stored(id, instance, spec string, applies int, formerIDs ...string) *record.Record {
	return &record.Record{ID: id, Instance: instance, Spec: spec, Applies: applies, FormerIDs: formerIDs}
}

func TestWhichRecordAnApplyGoesOnWith(t *testing.T) {
	create := recovery.Start{ID: id, Instance: "me"}
	update := recovery.Start{ID: id, PriorID: id, Instance: "me"}
	rename := recovery.Start{ID: id, PriorID: formerID, Instance: "me"}
	lost := update
	lost.Outline = stored(id, "me", "outline", 1)
	const refused = "the cluster already has an application control/shop"
	for name, c := range map[string]struct {
		start            recovery.Start
		existing, former *record.Record
		want             string
	}{
		"a first create":                      {create, nil, nil, "spec=, applies=0, former=[]"},
		"a create after a failed one":         {create, stored(id, "earlier", "other", 0), nil, "spec=other, applies=0, former=[]"},
		"a create in a second state":          {create, stored(id, "earlier", "same", 1), nil, refused},
		"a create of another configuration":   {create, stored(id, "earlier", "other", 1), nil, refused},
		"a create over an updated resource":   {create, stored(id, "earlier", "same", 2), nil, refused},
		"an update":                           {update, stored(id, "me", "old", 3), nil, "spec=old, applies=3, former=[]"},
		"an update over another's create":     {update, stored(id, "other", "same", 0), nil, refused},
		"an update whose record is lost":      {lost, nil, nil, "spec=outline, applies=1, former=[]"},
		"a record beats the outline":          {lost, stored(id, "me", "old", 3), nil, "spec=old, applies=3, former=[]"},
		"a rename":                            {rename, nil, stored(formerID, "me", "old", 3), "spec=old, applies=3, former=[control/former]"},
		"a rename onto a taken name":          {rename, stored(id, "other", "same", 1), stored(formerID, "me", "old", 3), refused},
		"a rename from a name that was taken": {rename, nil, stored(formerID, "other", "theirs", 3), "spec=, applies=0, former=[]"},
		"an interrupted rename": {
			rename, stored(id, "me", "halfway", 3, formerID), stored(formerID, "me", "old", 3),
			"spec=halfway, applies=3, former=[control/former]",
		},
		"the undoing of an interrupted rename": {
			rename, stored(id, "me", "stale", 3), stored(formerID, "me", "halfway", 3, id),
			"spec=halfway, applies=3, former=[control/former]",
		},
	} {
		rec, err := recovery.Resume(c.start, c.existing, c.former)
		if err != nil {
			if c.want != refused || !strings.HasPrefix(err.Error(), refused) {
				t.Errorf("%s: got %v, want %s", name, err, c.want)
			}
			continue
		}
		got := fmt.Sprintf("spec=%s, applies=%d, former=%v", rec.Spec, rec.Applies, rec.FormerIDs)
		if got != c.want || rec.ID != id || rec.Instance != "me" {
			t.Errorf("%s: got %s for %s of %s, want %s", name, got, rec.ID, rec.Instance, c.want)
		}
	}
}

func TestARollbackGoesBackToWhatAControllerHasDelivered(t *testing.T) {
	at := func(revision string) record.Applications {
		return record.Applications{"shop": {Reviewed: record.Reviewed{Revisions: []string{revision}}}}
	}
	for name, c := range map[string]struct {
		engine     spec.Engine
		unfinished bool
		want       string
	}{
		"under a controller":        {spec.Flux, false, "delivered"},
		"after an unfinished apply": {spec.Flux, true, "applied"},
		"under direct":              {spec.Direct, false, "applied"},
	} {
		existing := &record.Record{ID: id, Engine: c.engine, Unfinished: c.unfinished, Applications: at("applied")}
		start := recovery.Start{ID: id, PriorID: id, Outline: &record.Record{Applications: at("delivered")}}
		rec, err := recovery.Resume(start, existing, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := rec.Applications["shop"].Reviewed.Revisions[0]; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOnlyWhatThePlanKnewIsPruned(t *testing.T) {
	outline := &record.Record{Entries: []*record.Entry{sample.Entry("ConfigMap shop/known", "shop")}}
	added := sample.Item("ConfigMap shop/added", "shop")
	hooked, workload := added, added
	hooked.Role, workload.AppliedBy = record.Hooked, spec.Flux
	for name, c := range map[string]struct {
		outline   *record.Record
		removal   prune.Decision
		isRefused bool
	}{
		"a known object":          {outline, prune.Decision{Item: outline.Entries[0].Item, Action: prune.Delete}, false},
		"another run's object":    {outline, prune.Decision{Item: added, Action: prune.Delete}, true},
		"the same, only orphaned": {outline, prune.Decision{Item: added, Action: prune.Orphan}, false},
		"what a hook has left":    {outline, prune.Decision{Item: hooked, Action: prune.Delete}, false},
		"a controller's workload": {outline, prune.Decision{Item: workload, Action: prune.Delete}, false},
		"a create":                {nil, prune.Decision{Item: added, Action: prune.Delete}, false},
	} {
		if err := recovery.CheckReviewed(c.outline, []prune.Decision{c.removal}); (err != nil) != c.isRefused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestWhichRecordContinuesAKilledRename(t *testing.T) {
	lost := stored(formerID, "me", "", 5)
	lost.Lost = true
	for name, c := range map[string]struct {
		rec, other *record.Record
		want       bool
	}{
		"an unfinished rename":       {stored(formerID, "me", "", 2), stored(id, "me", "", 2, formerID), true},
		"a finished one":             {stored(formerID, "me", "", 2), stored(id, "me", "", 3), true},
		"one whose origin is gone":   {lost, stored(id, "me", "", 1), true},
		"the origin of this record":  {stored(id, "me", "", 2, formerID), stored(formerID, "me", "", 2), false},
		"a resource that took parts": {stored(formerID, "me", "", 2), stored(id, "other", "", 3), false},
	} {
		if got := recovery.IsRenamedTo(c.rec, c.other); got != c.want {
			t.Errorf("%s: got %t, want %t", name, got, c.want)
		}
	}
}

func TestWhichRecordADestroyEnds(t *testing.T) {
	adopting := stored(id, "me", "", 0)
	adopting.Entries = []*record.Entry{{Item: sample.Item("Service shop/web", "shop"), UID: "one"}}
	withWorkload := func(isAdded bool) *record.Record {
		workload := &record.Entry{Item: sample.Item("Service shop/web", "shop"), Added: isAdded}
		workload.AppliedBy = spec.Flux
		return &record.Record{Instance: "me", Entries: []*record.Entry{workload}}
	}
	for name, c := range map[string]struct {
		rec               *record.Record
		replaced, resumed bool
		destroys          bool
		warning           string
	}{
		"its own":                                   {stored(id, "me", "", 1), false, false, true, ""},
		"none":                                      {nil, false, false, false, "has no record of control/shop"},
		"its successor's":                           {stored(id, "successor", "", 1), true, false, false, ""},
		"a replacement under the same id":           {stored(id, "me", "", 1), true, true, true, ""},
		"a failed create":                           {stored(id, "me", "", 0), false, false, true, ""},
		"a failed create that is resumed":           {stored(id, "me", "", 0), true, true, false, ""},
		"a failed create that is replaced":          {stored(id, "me", "", 0), true, false, true, ""},
		"the same, after it has adopted":            {adopting, true, false, false, "has taken over objects"},
		"the same, while a controller was adopting": {withWorkload(false), true, false, false, "has taken over objects"},
		"the same, with only new workloads":         {withWorkload(true), true, false, true, ""},
		"the destroy of a create that has adopted":  {adopting, false, false, true, ""},
	} {
		destroys, warning := recovery.Destruction{ID: id, Instance: "me", Replaced: c.replaced, Resumed: c.resumed}.Destroys(c.rec)
		if destroys != c.destroys || (warning == "") != (c.warning == "") || !strings.Contains(warning, c.warning) {
			t.Errorf("%s: got %t and %q, want %t and %q", name, destroys, warning, c.destroys, c.warning)
		}
	}
}
