package recovery_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestWhichHooksRun(t *testing.T) {
	web, migrate := sample.Entry("Service shop/web", "shop"), sample.Entry("Job.batch shop/migrate", "shop")
	hooks := []record.Hook{{Item: migrate.Item, Forms: migrate.Forms}}
	// The digest is stored, so a change of it would run the hooks of every application.
	same := record.SyncedAt(object.Digest([]map[string]any{web.Manifest, migrate.Manifest}))
	other := record.SyncedAt("another digest")

	type situation struct {
		state   record.SyncState
		entry   *record.Entry
		live    string
		isMoved bool
	}
	const stranger = "{metadata: {uid: theirs}}"
	unrecorded := &record.Entry{}
	applied := &record.Entry{Item: web.Item, UID: "one"}
	ofFormer := func(paths ...string) *record.Entry {
		return &record.Entry{Item: sample.Item("Service shop/web", paths...), UID: "one"}
	}
	for name, c := range map[string]struct {
		situation
		// runs is the event before the objects, or empty if no hook runs.
		runs    object.Event
		pending record.SyncState
	}{
		"a first install":                  {situation{record.NeverSynced, unrecorded, "", false}, object.PreInstall, record.NeverSynced},
		"a failed install, again":          {situation{record.NeverSynced, applied, "{metadata: {uid: one}}", false}, object.PreInstall, record.NeverSynced},
		"only drift":                       {situation{same, applied, "", false}, "", same},
		"a change":                         {situation{other, applied, "", false}, object.PreUpgrade, record.Upgrading},
		"a failed upgrade, again":          {situation{record.Upgrading, applied, "", false}, object.PreUpgrade, record.Upgrading},
		"after an interrupted deletion":    {situation{record.Uninstalled, applied, "", false}, object.PreInstall, record.Uninstalled},
		"the adoption of what is running":  {situation{record.NeverSynced, unrecorded, stranger, false}, object.PreUpgrade, record.Upgrading},
		"a new namespace or release name":  {situation{other, unrecorded, "", true}, object.PreInstall, record.NeverSynced},
		"the same, with the same manifest": {situation{same, unrecorded, "", true}, object.PreInstall, record.NeverSynced},
		"a move that keeps the objects":    {situation{other, applied, "", true}, object.PreUpgrade, record.Upgrading},
		"a renamed application":            {situation{record.NeverSynced, ofFormer("gone"), "", false}, "", record.Upgrading},
		"a renamed and changed one":        {situation{record.NeverSynced, ofFormer("gone-other"), "", false}, object.PreUpgrade, record.Upgrading},
		"an object of a living sibling":    {situation{record.NeverSynced, ofFormer("sibling"), "", false}, object.PreInstall, record.NeverSynced},
		"an object that two have shared":   {situation{record.NeverSynced, ofFormer("gone", "sibling"), "", false}, object.PreInstall, record.NeverSynced},
	} {
		rec := &record.Record{ID: id, Applications: record.Applications{
			"shop":       {Synced: c.state},
			"sibling":    {Synced: same},
			"gone":       {Synced: same, Gone: true},
			"gone-other": {Synced: other, Gone: true},
		}}
		objects := []recovery.Wanted{{ID: web.ID, Shown: web.Manifest, Entry: c.entry, Live: sample.Object(c.live)}}
		sync := recovery.ChooseSync(rec, "shop", objects, hooks, c.isMoved)
		var runs object.Event
		if sync.Hooks != nil {
			runs = sync.Pre
		}
		if runs != c.runs || sync.Pending != c.pending {
			t.Errorf("%s: runs %q and is %q meanwhile, want %q and %q", name, runs, sync.Pending, c.runs, c.pending)
		}
		if sync.Done != same || sync.IsChange != (c.state != same) {
			t.Errorf("%s: ends as %q, and is a change: %t", name, sync.Done, sync.IsChange)
		}
		if (sync.Pre == object.PreInstall) != (sync.Post == object.PostInstall) {
			t.Errorf("%s: %s goes with %s", name, sync.Pre, sync.Post)
		}
	}
}

func TestAnAdoptedNamespaceIsNoRunningApplication(t *testing.T) {
	objects := []recovery.Wanted{{ID: sample.ID("Namespace shop"), Entry: &record.Entry{}, Live: sample.Object("{metadata: {uid: theirs}}")}}
	if sync := recovery.ChooseSync(&record.Record{ID: id}, "shop", objects, nil, false); sync.Pre != object.PreInstall {
		t.Errorf("got %s", sync.Pre)
	}
}

func TestWhatHooksHaveLeftStaysUntilTheyRunAgain(t *testing.T) {
	left := func(name, path string, isSuperseded bool) *record.Entry {
		entry := sample.Entry("Job.batch shop/"+name, path)
		entry.Role, entry.Superseded = record.Hooked, isSuperseded
		return entry
	}
	entries := []*record.Entry{
		left("kept", "idle", false), left("superseded", "idle", true), left("changed", "changed", false),
		left("rerun", "moved", false), left("gone", "gone", false), sample.Entry("Job.batch shop/rendered", "idle"),
	}
	syncs := map[string]recovery.Sync{"idle": {}, "changed": {IsChange: true}, "moved": {Hooks: []record.Hook{{}}}}
	if kept := recovery.KeptHookObjects(entries, syncs); len(kept) != 1 || kept[0].Name != "kept" {
		t.Errorf("got %v", kept)
	}
}

func TestWhichApplicationsMoveOrLiveOn(t *testing.T) {
	before := record.Applications{"same": {Releases: "a"}, "release": {Releases: "a"}, "cluster": {Cluster: "eu"}}
	now := record.Applications{"same": {Releases: "a"}, "release": {Releases: "b"}, "cluster": {Cluster: "us"}, "new": {Cluster: "us"}}
	if got, want := fmt.Sprint(recovery.Moved(before, now)), "map[cluster:true release:true same:false]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	rec := &record.Record{Entries: []*record.Entry{
		sample.Entry("Service shop/kept", "renamed"), sample.Entry("Service shop/pruned", "deleted"),
		sample.Entry("Namespace shop", "deleted", "renamed"),
	}}
	continued := recovery.Continued(rec, []record.Item{sample.Item("Service shop/kept", "new"), sample.Item("Namespace shop", "new")})
	if got := slices.Sorted(maps.Keys(continued)); !slices.Equal(got, []string{"renamed"}) {
		t.Errorf("got %q", got)
	}
}
