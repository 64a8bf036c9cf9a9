package plan

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func refreshed(t *testing.T, prior State, observation record.Observation) State {
	t.Helper()
	state, err := Refresh(prior, observation, Display{})
	checkError(t, err, "")
	return state
}

func TestDriftShowsNoKnownSecret(t *testing.T) {
	edited := configMap("a", "a-guess-of from-a-secret")
	rec := recordAfter(shop(edited,
		objectOf("ConfigMap", "b", map[string]any{"password": "from-a-config-map"}),
		objectOf("Secret", "c", map[string]any{"x": base64.StdEncoding.EncodeToString([]byte("from-a-secret"))})))
	rec.Vault.WriteOnly = map[string]any{"x": "write-only"}
	rec.Vault.Generated = map[string]map[string]json.RawMessage{"": {"call": json.RawMessage(`{"Key":"was-generated"}`)}}
	observation := record.Observation{Record: rec, Sensitive: map[string]any{"x": "was-sensitive", "y": "short"}}
	const key = "shop: ConfigMap web/a"
	if got := refreshed(t, State{}, observation).Rendered[key]; !strings.Contains(got, "a-guess-of from-a-secret") {
		t.Errorf("rendered text was compared with a secret: %s", got)
	}
	for _, secret := range []string{"from-a-secret", "from-a-config-map", "write-only", "was-generated", "was-sensitive"} {
		observation.Objects = map[object.ID]record.Observed{edited.ID: editedTo("short " + secret + "!")}
		if got := refreshed(t, State{}, observation).Rendered[key]; !strings.Contains(got, `"short (sensitive)!"`) {
			t.Errorf("%s: got %s", secret, got)
		}
	}
}

func TestStateThatWasMaskedLessPlansEmpty(t *testing.T) {
	in, rendering := shop(
		objectOf("ConfigMap", "a", map[string]any{"password": "hunter2", "token": "ignored-hunter2"}),
		objectOf("ConfigMap", "compact", map[string]any{"password": "hunter2"}),
		objectOf("ConfigMap", "settings-hf678c7m2b", map[string]any{"password": "hunter2"}),
		objectOf("Secret", "db-hf678c7m2b", nil))
	rendering.Nodes[0].Spec.IgnoreDifferences = []spec.IgnoreDifference{{Kind: "ConfigMap", JSONPointers: []string{"/data/token"}}}
	rec := recordAfter(in, rendering)
	rec.Ledger.Mask = object.NewMask(nil)
	rec.Ledger.Sensitive = in.Sensitive.Digest(rec.Ledger.Mask)
	observation := record.Observation{Record: rec}

	earlier := State{Rendered: map[string]string{}, Status: Synced, Revisions: rec.Revisions, Memory: Memory{}.Observed(observation)}
	for _, obj := range rendering.Objects {
		earlier.Rendered[obj.ID.Key("shop")] = object.Printable(obj.Object)
	}
	earlier.Memory.Applied = object.Digest(earlier.Rendered)
	earlier.Rendered["shop: ConfigMap web/compact"] = object.DigestText(earlier.Rendered["shop: ConfigMap web/compact"])
	earlier.Rendered = ConcealEarlier(earlier.Rendered)
	current := refreshed(t, earlier, observation)
	if text := object.Canonical([]any{earlier.Rendered, current.Rendered}); strings.Contains(text, "hunter2") || strings.Contains(text, "hf678c7m2b") {
		t.Errorf("the upgrade or the refresh has left %s", text)
	}
	for name, prior := range map[string]State{"without a refresh": earlier, "after one": current, "after two": refreshed(t, current, observation)} {
		proposal, err := Propose(shopID, prior, in, rendering, Display{})
		checkError(t, err, "")
		if proposal.Converge || !maps.Equal(proposal.Rendered, prior.Rendered) {
			t.Errorf("%s: the plan goes from %v to %v", name, prior.Rendered, proposal.Rendered)
		}
	}

	object.Map(rendering.Objects[0].Object, "data")["password"] = "hunter3"
	proposal, err := Propose(shopID, earlier, in, rendering, Display{})
	checkError(t, err, "")
	const key = "shop: ConfigMap web/a"
	if text := proposal.Rendered[key]; !proposal.Converge || text == earlier.Rendered[key] || strings.Contains(text, "hunter") {
		t.Errorf("a new password is planned as %s", text)
	}
}

func TestEarlierStateStillKnowsItsPasswordsWithoutARecord(t *testing.T) {
	database := sample.Object("{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: web}, " +
		"spec: {volumeClaimTemplates: [{}], template: {spec: {containers: [{env: [{name: A, value: (generated)}]}]}}}}")
	secret := objectOf("Secret", "login", map[string]any{"password": object.Sensitive}).Unstructured
	for name, show := range map[string]func(string) string{"in full": strings.TrimSpace, "compact": object.DigestText} {
		state := State{Rendered: map[string]string{}, Memory: Memory{Applied: "a digest"}}
		for _, obj := range []*unstructured.Unstructured{database, secret} {
			item := record.Item{ID: object.IDOf("", obj), Paths: []string{"shop"}, Templated: true}
			state.Memory.Items = append(state.Memory.Items, item)
			state.Rendered[item.Key("shop")] = show(object.Printable(obj.Object))
		}
		items := state.Outline(shopID, "").Items()
		if items[0].Data != (record.Data{MakesClaims: true, HasInlinePassword: true}) || !items[1].Data.HasPassword {
			t.Errorf("%s: got %+v", name, items)
		}
	}
}

func TestStateHasNoHiddenNameOfAHook(t *testing.T) {
	rec := recordAfter(shop())
	for _, name := range []string{"plain", "load-hunter2"} {
		entry := sample.Entry("Job.batch web/"+name, "shop")
		entry.Role, entry.UID = record.Hooked, "1"
		entry.Shown = sample.Entry("Job.batch web/" + strings.Replace(name, "hunter2", object.Sensitive, 1)).Manifest
		rec.Entries = append(rec.Entries, entry)
	}
	missing := map[object.ID]record.Observed{rec.Entries[1].ID: {Missing: true}}
	state := object.Canonical(refreshed(t, State{}, record.Observation{Record: rec, Objects: missing}))
	if strings.Contains(state, "hunter2") || !strings.Contains(state, "plain") {
		t.Errorf("got %s", state)
	}
}
