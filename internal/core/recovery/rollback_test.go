package recovery_test

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func hooked(id, path string) *record.Entry {
	return sample.With(sample.Entry(id, path), func(entry *record.Entry) { entry.Role = record.Hooked })
}

func applied(entry *record.Entry) *record.Entry {
	return sample.With(new(*entry), func(entry *record.Entry) { entry.UID = "one" })
}

func TestWhatARollbackRestores(t *testing.T) {
	service, held := sample.Entry("Service shop/web", "shop"), sample.Entry("Service shop/web", "held")
	namespace := &record.Entry{Item: sample.Item("Namespace shop", "shop")}
	job, role := hooked("Job.batch shop/migrate", "shop"), hooked("Role.rbac.authorization.k8s.io shop/migrate", "shop")
	for name, c := range map[string]struct {
		good, now    *record.Entry
		mayBeWritten bool
		want         recovery.Restoration
	}{
		"a written object":           {service, applied(service), true, recovery.RestoreObject},
		"one that was not reached":   {service, applied(service), false, recovery.RestoreEntry},
		"one that left the record":   {service, &record.Entry{}, true, recovery.Pass},
		"one of a held application":  {held, applied(held), true, recovery.Pass},
		"an implicit namespace":      {namespace, applied(namespace), true, recovery.RestoreDescription},
		"a hook's Job":               {job, applied(job), true, recovery.RestoreDescription},
		"a hook's Role":              {role, applied(role), true, recovery.RestoreObject},
		"a hook's Role that is gone": {role, role, true, recovery.RestoreDescription},
	} {
		got := recovery.RestorationOf(record.Applications{"held": {Held: true}}, c.good, c.now, c.mayBeWritten)
		if got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

func TestWhatARollbackRemoves(t *testing.T) {
	service := sample.Entry("Service shop/web", "shop")
	added := sample.With(new(*service), func(entry *record.Entry) { entry.Added = true })
	workload := sample.With(new(*service), func(entry *record.Entry) { entry.AppliedBy = spec.Flux })
	kept := sample.With(new(*service), func(entry *record.Entry) { entry.Markers.Keep = true })
	claim := func(fields string) *record.Entry {
		entry := sample.Entry("PersistentVolumeClaim shop/data", "shop")
		entry.Manifest["spec"] = sample.Object(fields).Object
		return entry
	}
	update := func(entries ...*record.Entry) *record.Record {
		return &record.Record{Applications: record.Applications{"shop": {Synced: "1"}}, Entries: entries}
	}
	var create *record.Record
	stranger := sample.Object("{metadata: {uid: one}}")
	orphan := sample.Object("{metadata: {annotations: {" + owner.DisclaimerKey + ": " + owner.Orphaned + "}}}")
	missing := recovery.History{Missing: true, Touched: true}
	const deleted, orphaned, stays, forgotten, reverted = "deleted", "orphaned", "stays", "forgotten", "reverted"
	handed := sample.With(new(*service), func(entry *record.Entry) { entry.HandedTo = spec.Flux })

	for name, c := range map[string]struct {
		good    *record.Record
		entry   *record.Entry
		history recovery.History
		want    string
	}{
		"what a create has made":                    {create, service, missing, deleted},
		"what an update has made":                   {update(), service, missing, deleted},
		"what the good render has":                  {update(service), service, missing, stays},
		"what an earlier failed update made":        {update(), added, recovery.History{Entry: added, Live: stranger}, deleted},
		"what an earlier failed create made":        {create, added, recovery.History{Entry: added, Live: stranger}, stays},
		"what it has adopted":                       {update(), service, recovery.History{Live: stranger, Touched: true}, reverted},
		"what a create has adopted":                 {create, service, recovery.History{Live: stranger, Touched: true}, reverted},
		"what an earlier attempt has adopted":       {create, service, recovery.History{Entry: service, Live: stranger, Touched: true}, stays},
		"a controller's object that it has adopted": {update(), handed, recovery.History{Live: stranger, Touched: true}, stays},
		"a controller's orphan":                     {update(), handed, recovery.History{Live: orphan, Touched: true}, orphaned},
		"what it was about to adopt":                {update(), service, recovery.History{Live: stranger}, forgotten},
		"an orphan that it has taken back":          {update(), service, recovery.History{Live: orphan, Touched: true}, reverted},
		"what is marked to be kept":                 {create, kept, missing, orphaned},
		"a workload on an unreachable cluster":      {update(), workload, recovery.History{Unseen: true}, deleted},
		"a new Namespace":                           {create, sample.Entry("Namespace shop", "shop"), missing, deleted},
		"the control namespace":                     {create, sample.Entry("Namespace control", "shop"), missing, orphaned},
		"a new, empty claim":                        {create, claim("{}"), missing, deleted},
		"a claim of a running application":          {update(), claim("{}"), missing, orphaned},
		"a claim on a named volume":                 {create, claim("{volumeName: old}"), missing, orphaned},
		"a claim that selects a volume":             {create, claim("{selector: {}}"), missing, orphaned},
		"a claim without a storage class":           {create, claim("{storageClassName: ''}"), missing, orphaned},
		"a new volume":                              {create, sample.Entry("PersistentVolume data", "shop"), missing, orphaned},
	} {
		rec := &record.Record{
			ID: id, Good: c.good, Entries: []*record.Entry{c.entry},
			Applications: record.Applications{"shop": {Policy: spec.DefaultPolicy()}},
		}
		var good map[object.ID]*record.Entry
		if c.good != nil {
			good = c.good.EntriesByID()
		}
		additions := recovery.RemoveAdditions(rec, good, always(c.history))
		got := stays
		if len(additions.Unwritten) > 0 {
			got = forgotten
		}
		if len(recovery.Takeovers(rec, good, always(c.history))) > 0 {
			got = reverted
		}
		for _, decision := range additions.Decisions {
			got = map[prune.Action]string{prune.Delete: deleted, prune.Orphan: orphaned}[decision.Action]
		}
		if got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestWhenARollbackHasUndoneAll(t *testing.T) {
	service, adopted := sample.Entry("Service shop/web", "shop"), sample.Entry("Service shop/adopted", "shop")
	const restored = "The last successful apply was restored"
	for name, c := range map[string]struct {
		change   func(*record.Record)
		finished []string
		want     string
	}{
		"another configuration": {func(r *record.Record) { r.Spec = "2" }, nil, restored + "."},
		"another render":        {func(r *record.Record) { r.Applications = record.Applications{"shop": {Synced: record.Upgrading}} }, nil, restored + "."},
		"only drift":            {func(*record.Record) {}, nil, "The objects are those of the last successful apply, so there was nothing to roll back."},
		"an adoption":           {func(r *record.Record) { r.Entries = append(r.Entries, adopted) }, nil, restored + ". What had been adopted stays, as it was applied."},
		"a rename":              {func(r *record.Record) { r.Spec, r.FormerIDs = "2", []string{formerID} }, nil, restored + ", under the new name."},
		"part of a set": {
			func(r *record.Record) { r.Spec = "2" }, []string{"shop/a", "shop/b"},
			"These applications had finished, and stay: shop/a, shop/b. The others are as they were.",
		},
	} {
		rec := &record.Record{Applies: 1, Spec: "1", Applications: record.Applications{"shop": {Synced: "1"}}, Entries: []*record.Entry{service}}
		rec.KeepGood()
		c.change(rec)
		aftermath, isUndone := recovery.Restored(rec, c.finished, recovery.DiffersFromGood(rec))
		if aftermath != c.want || isUndone != (c.want == restored+".") {
			t.Errorf("%s: got %q and %t, want %q", name, aftermath, isUndone, c.want)
		}
	}
}
