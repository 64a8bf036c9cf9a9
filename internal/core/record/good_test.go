package record

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func entry(name, path, version string) *Entry {
	return &Entry{
		Item:  Item{ID: object.ID{Kind: "ConfigMap", Name: name}, Paths: []string{path}},
		Forms: Forms{Manifest: map[string]any{"version": version}},
	}
}

func hooks(version string) []Hook {
	a, b := entry("hook-a", "set/a", version), entry("hook-b", "set/ab", version)
	return []Hook{{a.Item, a.Forms}, {b.Item, b.Forms}}
}

func versions(r *Record) string {
	var all []string
	for _, entry := range r.Entries {
		all = append(all, fmt.Sprint(entry.Name, "=", entry.Manifest["version"]))
	}
	for _, hook := range r.Hooks {
		all = append(all, fmt.Sprint(hook.Name, "=", hook.Manifest["version"]))
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

// halfway returns a record in the middle of an update from version 1 to version 2.
func halfway() *Record {
	r := &Record{
		ID: "control/set", Spec: "1", Applies: 1, Hooks: hooks("1"), Ledger: Ledger{Sensitive: "1"},
		Applications: Applications{"set": {}, "set/a": {Synced: "1"}, "set/ab": {Synced: "1"}},
		Entries:      []*Entry{entry("a", "set/a", "1"), entry("b", "set/ab", "1"), entry("moving", "set/a", "1"), entry("pruned", "set/a", "1")},
		Vault:        Vault{WriteOnly: map[string]any{"password": "1"}},
	}
	r.KeepGood()
	r.Begin(Ledger{Sensitive: "2"}, Vault{WriteOnly: map[string]any{"password": "2"}, Generated: map[string]map[string]json.RawMessage{"": {"call": nil}}})
	r.Spec, r.Unfinished = "2", true
	r.Applications["set/a"], r.Applications["set/new"] = Application{Synced: "2"}, Application{Synced: "2"}
	*r.Entries[0] = *entry("a", "set/a", "2")
	r.Entries = []*Entry{r.Entries[0], entry("added", "set/a/child", "2"), entry("b", "set/ab", "2"), entry("moving", "set/ab", "2"), entry("new", "set/new", "2")}
	r.Entries[1].Added = true
	return r
}

func TestOnlyAFinishedApplyIsGood(t *testing.T) {
	r := halfway()
	r.KeepGood()
	if got, want := versions(r.Good), "a=1 b=1 hook-a=1 hook-b=1 moving=1 pruned=1"; got != want || r.Good.Applications["set/a"].Synced != "1" {
		t.Errorf("the good render is %s, of %v, want %s", got, r.Good.Applications, want)
	}
	first := &Record{}
	if first.KeepGood(); first.Good != nil {
		t.Error("a record that was never applied has a good render")
	}
	if r.Settle(); r.Good != nil || r.Unfinished || r.Entries[1].Added {
		t.Errorf("a settled record is %+v", r)
	}
}

func TestPromoteTakesOneApplicationAndItsChildren(t *testing.T) {
	r := halfway()
	r.Promote([]string{"set/a"}, hooks("2"), nil)
	// An object that is moving to an application which has not finished stays as it was.
	if got, want := versions(r.Good), "a=2 added=2 b=1 hook-a=2 hook-b=1 moving=1"; got != want {
		t.Errorf("the good render is %s, want %s", got, want)
	}
	if good := r.Good; good.Applications["set/a"].Synced != "2" || len(good.Applications) != 3 || good.Entries[1].Added || !r.Entries[1].Added {
		t.Errorf("the good render has %+v and %+v", good.Applications, good.Entries[1])
	}
}

func TestRestore(t *testing.T) {
	r := halfway()
	r.Restore()
	if r.Spec != "1" || r.Ledger.Sensitive != "1" || r.Vault.WriteOnly["password"] != "1" || r.Applications["set/a"].Synced != "1" {
		t.Errorf("the restored record is %+v", r)
	}
	if added := r.Applications["set/new"]; !added.Gone || added.Synced != "" {
		t.Errorf("the application that the update has added is %+v, want it gone", added)
	}
	if len(r.Vault.Generated[""]) != 1 || !r.Unfinished {
		t.Errorf("until the objects are back, the record must stay unfinished and keep its generated values: %+v", r)
	}
}

func TestRenameTakesTheGoodRenderAlong(t *testing.T) {
	good := halfway().Renamed("control/other", nil).Good
	if _, found := good.Applications["other/a"]; !found || good.Entries[0].Paths[0] != "other/a" || good.Hooks[0].Paths[0] != "other/a" {
		t.Errorf("the good render is %+v", good)
	}
}
