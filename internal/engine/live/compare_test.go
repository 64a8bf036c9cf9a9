package live_test

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func TestWhatHasBecomeOfAnObject(t *testing.T) {
	const (
		configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {value: '1'}}"
		job       = "{apiVersion: batch/v1, kind: Job, metadata: {name: web}, spec: {ttlSecondsAfterFinished: 0}}"
	)
	type change func(entry *record.Entry, obj *unstructured.Unstructured)
	asApplied := func(*record.Entry, *unstructured.Unstructured) {}
	edited := func(_ *record.Entry, obj *unstructured.Unstructured) {
		obj.Object["data"] = map[string]any{"value": "2"}
	}
	workload := func(entry *record.Entry, obj *unstructured.Unstructured) {
		entry.AppliedBy = spec.Flux
		obj.SetAnnotations(nil)
		obj.SetUID("other")
	}
	for name, c := range map[string]struct {
		manifest  string
		changes   []change
		isDeleted bool
		want      string
	}{
		"nothing":                  {configMap, []change{asApplied}, false, ""},
		"an edit":                  {configMap, []change{edited}, false, ".data.value"},
		"a deletion":               {configMap, nil, true, "missing"},
		"a Job's TTL":              {job, nil, true, ""},
		"a TTL before the outcome": {job, []change{func(e *record.Entry, _ *unstructured.Unstructured) { e.Unproven = true }}, true, "missing"},
		"a deletion under way": {
			configMap, []change{func(_ *record.Entry, obj *unstructured.Unstructured) { obj.SetDeletionTimestamp(new(metav1.Now())) }}, false, "missing",
		},
		"a replacement": {
			configMap, []change{func(_ *record.Entry, obj *unstructured.Unstructured) { obj.SetUID("other") }}, false, "was deleted and made again",
		},
		"a stripped mark": {
			configMap, []change{func(_ *record.Entry, obj *unstructured.Unstructured) { obj.SetLabels(nil) }}, false, "has lost its owner mark",
		},
		"an adoption": {
			configMap, []change{func(_ *record.Entry, obj *unstructured.Unstructured) { owner.Mark(obj, "control/other") }}, false, "now belongs to control/other",
		},
		"an edit in another version": {
			configMap, []change{edited, func(_ *record.Entry, obj *unstructured.Unstructured) { obj.SetAPIVersion("v2") }}, false, "",
		},
		"an edit of what has left the source": {
			configMap, []change{edited, func(e *record.Entry, _ *unstructured.Unstructured) { e.Role = record.Left }}, false, "",
		},
		"a workload without our marks": {configMap, []change{workload}, false, ""},
		"an edited workload":           {configMap, []change{workload, edited}, false, ".data.value"},
		"a deleted workload":           {configMap, []change{workload}, true, "missing"},
		"one that was never applied":   {configMap, []change{workload, func(e *record.Entry, _ *unstructured.Unstructured) { e.Absent = true }}, true, ""},
	} {
		manifest, obj := sample.Object(c.manifest), sample.Object(c.manifest)
		obj.SetUID("one")
		owner.Mark(obj, "control/shop")
		entry := &record.Entry{Item: sample.Item(manifest.GroupVersionKind().GroupKind().String()+" web", "shop"), UID: "one"}
		entry.Manifest, entry.Baseline = manifest.Object, drift.Witness(manifest.Object, manifest.Object, false, obj)
		for _, change := range c.changes {
			change(entry, obj)
		}
		if c.isDeleted {
			obj = nil
		}
		observed, err := live.Compare(&record.Record{ID: "control/shop"}, entry, obj)
		if err != nil {
			t.Fatal(err)
		}
		found := observed.Notes
		for _, change := range observed.Changes {
			found = append(found, fmt.Sprint(change.Path))
		}
		if observed.Missing {
			found = append(found, "missing")
		}
		if got := strings.Join(found, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
