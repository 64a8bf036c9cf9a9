package hidden

import (
	"encoding/json"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

func TestWhatAVaultOpensWith(t *testing.T) {
	generated := func(value string) Generated { return Generated{"": {"call": json.RawMessage(value)}} }
	shape := map[string]any{"token": "(sensitive)"}
	recordOf := func(engine spec.Engine, version string) *record.Record {
		return &record.Record{
			Engine: engine,
			Ledger: record.Ledger{WriteOnly: shape, WriteOnlyVersion: version},
			Vault:  record.Vault{Generated: generated("recorded"), WriteOnly: map[string]any{"token": "recorded"}},
		}
	}
	config := Config{Sensitive: Sensitive{
		WriteOnly: map[string]any{"token": "configured"}, WriteOnlyShape: shape, WriteOnlyVersion: "1",
	}}
	update := Prior{ID: "a/b", Ledger: record.Ledger{Calls: []string{"call"}}, Home: record.Home{Identity: "1"}}
	afterLoss := update
	afterLoss.Lost = true
	for _, test := range []struct {
		name                 string
		prior                Prior
		rec                  *record.Record
		generated, writeOnly string
		isRefused            bool
	}{
		{name: "an update", prior: update, rec: recordOf(spec.Direct, "1"), generated: "recorded", writeOnly: "recorded"},
		{name: "a new version", prior: update, rec: recordOf(spec.Direct, "0"), generated: "recorded", writeOnly: "configured"},
		{name: "a resumed create", rec: recordOf(spec.Direct, "1"), generated: "recorded", writeOnly: "configured"},
		{name: "a replacement", generated: "replaced", writeOnly: "configured"},
		{name: "back from a controller", prior: update, rec: recordOf(spec.ArgoCD, "1"), writeOnly: "recorded"},
		{name: "a loss that the plan has shown", prior: afterLoss, writeOnly: "configured"},
		{name: "a loss since the plan", prior: update, isRefused: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			vault, err := OpenVault(config, test.prior, test.rec, generated("replaced"), Usage{})
			if (err != nil) != test.isRefused {
				t.Fatalf("got the error %v", err)
			}
			if err != nil {
				return
			}
			stored := vault.Stored()
			if got := string(stored.Generated[""]["call"]); got != test.generated {
				t.Errorf("the generated value is %q, want %q", got, test.generated)
			}
			if got := stored.WriteOnly["token"]; got != test.writeOnly {
				t.Errorf("the write-only value is %q, want %q", got, test.writeOnly)
			}
		})
	}
}

func TestAHiddenValueMayChangeOnlyVisibly(t *testing.T) {
	data := func(value string) map[string]any { return map[string]any{"data": value} }
	rec := &record.Record{Entries: []*record.Entry{{Forms: record.Forms{Manifest: data("old"), Shown: data("(generated)")}}}}
	for _, test := range []struct {
		name, shown, real string
		appliedBy         spec.Engine
		isRefused         bool
	}{
		{name: "no change", shown: "(generated)", real: "old"},
		{name: "a change with a new tag", shown: "(generated) 1", real: "new"},
		{name: "a change that looks like none", shown: "(generated)", real: "new", isRefused: true},
		{name: "a controller's own value", shown: "(generated)", real: "new", appliedBy: spec.Flux},
	} {
		obj := &tree.Object{Real: &unstructured.Unstructured{Object: data(test.real)}}
		obj.Unstructured = &unstructured.Unstructured{Object: data(test.shown)}
		obj.AppliedBy = test.appliedBy
		if err := CheckUnchanged(&tree.Tree{Objects: []*tree.Object{obj}}, rec); (err != nil) != test.isRefused {
			t.Errorf("%s: got %v", test.name, err)
		}
	}
}
