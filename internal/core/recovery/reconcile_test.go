package recovery_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

// having returns a record of the instance "me" with ConfigMaps of these names, and a policy on data.
func having(applies int, deletesData bool, names ...string) *record.Record {
	rec := stored(id, "me", "", applies)
	rec.Applications = record.Applications{"shop": {Policy: spec.Policy{DeleteData: deletesData}}}
	for _, name := range names {
		rec.Entries = append(rec.Entries, sample.Entry("ConfigMap shop/"+name, "shop"))
	}
	return rec
}

func TestWhatStateAddsToARecord(t *testing.T) {
	marked := func(mark string) *unstructured.Unstructured {
		return sample.Object("metadata: {uid: u, annotations: {" + mark + "}}")
	}
	live := map[string]*unstructured.Unstructured{
		"new":      marked(owner.Key + ": " + id),
		"taken":    marked(owner.Key + ": control/other"),
		"orphaned": marked(owner.Key + ": " + id + ", " + owner.DisclaimerKey + ": " + owner.Orphaned),
	}
	ofAnother := sample.With(having(3, false, "new"), func(r *record.Record) { r.Instance = "another" })
	withWorkload := sample.With(having(2, false, "new"), func(r *record.Record) { r.Entries[0].AppliedBy = spec.Flux })
	const unchanged = "[a old] applies=2 data=true unfinished=false"
	for name, c := range map[string]struct {
		outline *record.Record
		want    string
	}{
		"no state":                     {nil, unchanged},
		"another instance":             {ofAnother, unchanged},
		"state is behind":              {having(1, false, "a", "deleted", "orphaned", "taken"), unchanged},
		"a controller has added one":   {withWorkload, unchanged},
		"from before a failed update":  {having(2, false, "a", "new"), "[a new old] applies=2 data=true unfinished=false"},
		"from before a finished apply": {having(3, false, "a", "new"), "[a new] applies=3 data=false unfinished=true"},
	} {
		rec := having(2, true, "a", "old")
		reconciliation := recovery.Reconcile(rec, c.outline)
		reconciliation.DropDeparted(rec, func(id object.ID) *unstructured.Unstructured { return live[id.Name] })
		var names []string
		for _, entry := range rec.Entries {
			names = append(names, entry.Name)
		}
		got := fmt.Sprintf("%v applies=%d data=%t unfinished=%t",
			names, rec.Applies, rec.Applications["shop"].Policy.DeleteData, rec.Unfinished)
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAnUnfinishedCreateDeletesOnlyWhatItHasMade(t *testing.T) {
	for name, c := range map[string]struct {
		applies int
		change  func(*record.Entry)
		want    prune.Action
	}{
		"made by the create":       {0, func(e *record.Entry) { e.Added = true }, prune.Delete},
		"there before it":          {0, func(*record.Entry) {}, prune.Orphan},
		"what a hook has left":     {0, func(e *record.Entry) { e.Role = record.Hooked }, prune.Delete},
		"a controller's workload":  {0, func(e *record.Entry) { e.AppliedBy = spec.Flux }, prune.Delete},
		"after the create is done": {1, func(*record.Entry) {}, prune.Delete},
	} {
		rec := having(c.applies, false, "a")
		c.change(rec.Entries[0])
		got := recovery.SpareAdopted(rec, []prune.Decision{{Item: rec.Entries[0].Item, Action: prune.Delete}})
		if got[0].Action != c.want {
			t.Errorf("%s: got %v", name, got[0])
		}
	}
}

func TestAnOlderRecordHasNoSayOnGeneratedValues(t *testing.T) {
	rec, outline := having(2, false, "a"), having(3, false, "a")
	rec.Entries[0].Shown = rec.Entries[0].Manifest
	outline.Ledger = record.Ledger{Rotation: "since", Calls: []string{"call"}}
	recovery.Reconcile(rec, outline)
	if !rec.Lost || rec.Ledger.Rotation != "since" || rec.Entries[0].Manifest != nil {
		t.Errorf("got lost=%t, the rotation %q and the manifest %v", rec.Lost, rec.Ledger.Rotation, rec.Entries[0].Manifest)
	}
}
