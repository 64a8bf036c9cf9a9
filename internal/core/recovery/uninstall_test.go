package recovery_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

// removalOfChild returns a prune in which the application shop/child has left the tree. Both have a hook.
func removalOfChild() recovery.Removal {
	return recovery.Removal{Continued: map[string]bool{}, Record: &record.Record{
		Applies:      1,
		Applications: record.Applications{"shop": {Synced: "1"}, "shop/child": {Synced: "1", Gone: true}},
		Hooks:        []record.Hook{{Item: sample.Item("Job.batch shop/a", "shop")}, {Item: sample.Item("Job.batch shop/b", "shop/child")}},
	}}
}

func deletion(id, path string) prune.Decision {
	return prune.Decision{Item: sample.Item(id, path), Action: prune.Delete}
}

func TestWhoseDeleteHooksRun(t *testing.T) {
	child := func(state record.SyncState) func(*recovery.Removal, *prune.Decision) {
		return func(r *recovery.Removal, _ *prune.Decision) {
			r.Record.Applications["shop/child"] = record.Application{Synced: state, Gone: true}
		}
	}
	for name, c := range map[string]struct {
		change func(*recovery.Removal, *prune.Decision)
		want   string
	}{
		"an application that leaves":    {child("1"), "shop/child"},
		"an interrupted deletion":       {child(record.Uninstalled), "shop/child"},
		"one that was never installed":  {child(record.NeverSynced), ""},
		"a destroy, parents first":      {func(r *recovery.Removal, _ *prune.Decision) { r.Situation.Destroy = true }, "shop shop/child"},
		"a rollback":                    {func(r *recovery.Removal, _ *prune.Decision) { r.Situation.Undo = map[object.ID]bool{} }, ""},
		"a renamed application":         {func(r *recovery.Removal, _ *prune.Decision) { r.Continued["shop/child"] = true }, ""},
		"a hook that a controller runs": {func(r *recovery.Removal, _ *prune.Decision) { r.Record.Hooks[1].AppliedBy = spec.Flux }, ""},
		"a hook on an unknown cluster":  {func(r *recovery.Removal, _ *prune.Decision) { r.Record.Hooks[1].Cluster = "unknown" }, ""},
		"orphaned objects":              {func(_ *recovery.Removal, d *prune.Decision) { d.Action = prune.Orphan }, ""},
		"only its namespace":            {func(_ *recovery.Removal, d *prune.Decision) { d.Role = record.Implicit }, ""},
		"an object of one that stays":   {func(_ *recovery.Removal, d *prune.Decision) { d.Paths = []string{"shop"} }, ""},
	} {
		removal, decision := removalOfChild(), deletion("Service shop/web", "shop/child")
		c.change(&removal, &decision)
		decisions := []prune.Decision{decision}
		var paths []string
		for _, uninstall := range removal.Uninstalls(decisions, [][]prune.Decision{decisions}, func(name string) bool { return name == "unknown" }) {
			paths = append(paths, uninstall.Path)
		}
		if got := strings.Join(paths, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDeleteHooksRunAroundAllOfTheirApplication(t *testing.T) {
	removal := removalOfChild()
	removal.Situation.Destroy = true
	decisions := []prune.Decision{
		deletion("Service shop/late", "shop"), deletion("Service shop/a", "shop/child"),
		deletion("Service shop/b", "shop/child"), deletion("Service shop/early", "shop"),
	}
	tiers := [][]prune.Decision{decisions[:1], decisions[1:2], decisions[2:3], decisions[3:]}
	var got []string
	for _, uninstall := range removal.Uninstalls(decisions, tiers, func(string) bool { return false }) {
		for tier := range tiers {
			if uninstall.IsDue(object.PreDelete, tier) {
				got = append(got, fmt.Sprint(uninstall.Path, " before ", tier))
			}
			if uninstall.IsDue(object.PostDelete, tier) {
				got = append(got, fmt.Sprint("after ", tier))
			}
		}
	}
	if want := "shop before 0, after 3, shop/child before 1, after 2"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func uninstalled(applications record.Applications) string {
	var paths []string
	for _, path := range []string{"shop", "shop/child"} {
		if applications[path].Synced == record.Uninstalled {
			paths = append(paths, path)
		}
	}
	return strings.Join(paths, " ")
}

func TestADeletionThatStopsHalfwayLeavesNoInstalledApplication(t *testing.T) {
	undo := prune.Situation{Undo: map[object.ID]bool{}}
	for name, c := range map[string]struct {
		change func(*recovery.Removal)
		want   string
	}{
		"a prune":                   {func(*recovery.Removal) {}, "shop/child"},
		"a rename":                  {func(r *recovery.Removal) { r.Continued["shop/child"] = true }, ""},
		"a destroy":                 {func(r *recovery.Removal) { r.Situation.Destroy = true }, "shop shop/child"},
		"the rollback of an update": {func(r *recovery.Removal) { r.Situation = undo }, ""},
		"the rollback of a create":  {func(r *recovery.Removal) { r.Situation, r.Record.Applies = undo, 0 }, "shop shop/child"},
	} {
		removal := removalOfChild()
		c.change(&removal)
		removal.MarkUninstalled(deletion("Service shop/web", "shop/child"))
		if got := uninstalled(removal.Record.Applications); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAKilledDeletionIsToldByWhatIsMissing(t *testing.T) {
	service := applied(sample.Entry("Service shop/web", "shop/child"))
	expiring := applied(sample.Entry("Job.batch shop/migrate", "shop/child"))
	expiring.Manifest["spec"] = map[string]any{"ttlSecondsAfterFinished": int64(0)}
	good := &record.Record{}
	for name, c := range map[string]struct {
		entry              *record.Entry
		good               *record.Record
		wasGone, isMissing bool
		want               string
	}{
		"a killed destroy":               {service, nil, false, true, "shop shop/child"},
		"the same, before any deletion":  {service, nil, false, false, ""},
		"a killed prune":                 {service, good, true, true, "shop/child"},
		"drift beside a failed update":   {service, good, false, true, ""},
		"a Job that its TTL has removed": {expiring, nil, false, true, ""},
		"a hook's Job":                   {applied(hooked("Job.batch shop/migrate", "shop/child")), nil, false, true, ""},
		"an object that was never made":  {sample.Entry("Service shop/web", "shop/child"), nil, false, true, ""},
	} {
		rec := &record.Record{
			Applies: 1, Good: c.good, Entries: []*record.Entry{c.entry},
			Applications: record.Applications{"shop": {Synced: "1"}, "shop/child": {Synced: "1"}},
		}
		before := record.Applications{"shop/child": {Gone: c.wasGone}}
		recovery.MarkInterruptedUninstalls(rec, before, always(recovery.History{Missing: c.isMissing}))
		if got := uninstalled(rec.Applications); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
