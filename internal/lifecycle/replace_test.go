package lifecycle

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/hidden"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

func TestWhatASuccessorResumesUnderAnotherID(t *testing.T) {
	const store = "gitops-system/store"
	failed := func(change func(*record.Record)) *record.Record {
		rec := shopRecord(0)
		change(rec)
		return rec
	}
	for _, test := range []struct {
		name      string
		successor string
		engine    spec.Engine
		record    *record.Record
		want      bool
	}{
		{"a failed create", store, spec.Direct, shopRecord(0), true},
		{"the same id", shopID, spec.Direct, shopRecord(0), false},
		{"a finished create", store, spec.Direct, shopRecord(1), false},
		{"no record", store, spec.Direct, nil, false},
		{"the record of another", store, spec.Direct, failed(func(rec *record.Record) { rec.Instance = "another" }), false},
		{"from a controller", store, spec.Direct, failed(func(rec *record.Record) { rec.Engine = spec.ArgoCD }), false},
		{"to a controller", store, spec.ArgoCD, shopRecord(0), false},
	} {
		left := legacyOf(shopInstance(plan.Memory{Successor: test.successor, Engine: test.engine}), test.record)
		id, instanceID := continuedRecord(Instance{}, left)
		if (id == shopID) != test.want || (instanceID == "mine") != test.want {
			t.Errorf("%s: resumes %q as %q", test.name, id, instanceID)
		}
	}
}

func TestASuccessorGetsThePinsAndTheGeneratedValues(t *testing.T) {
	pins := pin.Pins{Commits: map[string]string{"deploy@main": "c1"}}
	rec := shopRecord(1)
	rec.Vault.Generated = hidden.Generated{"": {"call": json.RawMessage(`"password"`)}}
	planned := successorMemory(shopID, spec.Direct, &plan.Rendering{Tree: &tree.Tree{}, Pins: pins}, false)
	got := legacyOf(shopInstance(planned), rec)
	if want := (legacy{pins: pins, generated: rec.Vault.Generated}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWhenASuccessorCountsAsAPreview(t *testing.T) {
	using := func(previews ...pin.Override) *plan.Rendering {
		return &plan.Rendering{Tree: &tree.Tree{}, Previews: previews}
	}
	for _, test := range []struct {
		name             string
		rendering        *plan.Rendering
		mayPreview, want bool
	}{
		{"unknown objects, and no override", nil, false, false},
		{"unknown objects, and an override", nil, true, true},
		{"the override is not used", using(), true, false},
		{"the override is used", using(pin.Override{Revision: "pr"}), true, true},
		{"the override may be applied", using(pin.Override{Revision: "pr", AllowApply: true}), false, false},
	} {
		if got := successorMemory(shopID, spec.Direct, test.rendering, test.mayPreview).Preview; got != test.want {
			t.Errorf("%s: got %t", test.name, got)
		}
	}
}

func TestAnIDIsNotDestroyedAndCreatedInOneRun(t *testing.T) {
	var r roster
	checkError(t, r.noteFate(shopID, toBeCreated), "")
	checkError(t, r.noteFate(shopID, toBeCreated), "")
	checkError(t, r.noteFate(shopID, toBeDestroyed), "Add a moved block")
	// Under create_before_destroy, the destroy is planned once the create is done.
	r.noteCreated(shopID)
	checkError(t, r.noteFate(shopID, toBeDestroyed), "")
}

func TestAControllerDeletesNoDataForAReplacementUnannounced(t *testing.T) {
	for name, test := range map[string]struct {
		object                 string
		engine                 spec.Engine
		isTainted, deletesData bool
		want                   string
	}{
		"a claim":           {object: "PersistentVolumeClaim web/data", engine: spec.ArgoCD, want: "error"},
		"under Flux":        {object: "PersistentVolumeClaim web/data", engine: spec.Flux, want: "error"},
		"tainted":           {object: "PersistentVolumeClaim web/data", engine: spec.ArgoCD, isTainted: true, want: "warning"},
		"with delete_data":  {object: "PersistentVolumeClaim web/data", engine: spec.ArgoCD, deletesData: true},
		"the direct engine": {object: "PersistentVolumeClaim web/data"},
		"no data":           {object: "Service web/web", engine: spec.ArgoCD},
	} {
		item := sample.Entry(test.object, "shop").Item
		item.AppliedBy = test.engine
		application := record.Application{Policy: spec.Policy{Prune: true, DeleteData: test.deletesData}}
		memory := plan.Memory{Items: []record.Item{item}, Applications: record.Applications{"shop": application}}
		var out Messages
		guardReplacedData(shopInstance(memory), test.isTainted, &out)
		var got string
		switch {
		case out.HasError():
			got = "error"
		case len(out) > 0:
			got = "warning"
		}
		if got != test.want {
			t.Errorf("%s: got %v", name, out)
		}
	}
}
