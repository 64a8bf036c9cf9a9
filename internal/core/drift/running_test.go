package drift_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

// heldBy returns an object with a spec, of which one manager holds some fields.
func heldBy(manager, spec, fields string) *unstructured.Unstructured {
	return sample.Object(fmt.Sprintf(`{kind: A, spec: %s, metadata: {managedFields: [{manager: %s, fieldsV1: {"f:spec": %s}}]}}`,
		spec, manager, fields))
}

func TestAsRunning(t *testing.T) {
	const (
		a     = `{"f:a": {}}`
		named = `{"f:a": {'k:{"name":"x"}': {"f:name": {}, "f:b": {}}, 'k:{"name":"y"}': {"f:name": {}}}}`
	)
	for name, test := range map[string]struct{ sent, live, manager, fields, want string }{
		"a default":              {`{a: 1}`, `{a: 1, b: 2}`, "other", a, `{a: 1}`},
		"an edit":                {`{a: 1}`, `{a: 3}`, "other", a, `{a: 3}`},
		"a webhook's change":     {`{a: x}`, `{a: mirror/x}`, "helm", a, `{a: x}`},
		"a quantity":             {`{a: 0.5}`, `{a: 500m}`, "other", a, `{a: 0.5}`},
		"a version":              {`{a: "1.10"}`, `{a: "1.1"}`, "other", a, `{a: "1.1"}`},
		"a removed field":        {`{a: 1, b: 2}`, `{a: 1}`, "other", a, `{a: 1}`},
		"an empty field":         {`{a: 1, b: false}`, `{a: 1}`, "other", a, `{a: 1, b: false}`},
		"a filled caBundle":      {`{caBundle: ""}`, `{caBundle: x}`, "other", `{"f:caBundle": {}}`, `{caBundle: ""}`},
		"a longer list":          {`{a: [x]}`, `{a: [x, z]}`, "other", a, `{a: [x, z]}`},
		"a default in a list":    {`{a: [{b: 1}]}`, `{a: [{b: 1, c: 2}]}`, "other", a, `{a: [{b: 1}]}`},
		"a narrower selector":    {`{selector: {a: x}}`, `{selector: {a: x, b: z}}`, "other", `{"f:selector": {}}`, `{selector: {a: x, b: z}}`},
		"an edit after sidecars": {`{a: [{name: x, b: 1}]}`, `{a: [{name: "y"}, {name: x, b: 2}]}`, "other", named, `{a: [{name: x, b: 2}]}`},
		"a removed item":         {`{a: [{name: z}, {name: x}]}`, `{a: [{name: x}]}`, "other", named, `{a: [{name: x}]}`},
	} {
		manifest := func(spec string) map[string]any { return sample.Object("{kind: A, spec: " + spec + "}").Object }
		isHelm := func(manager string) bool { return manager == "helm" }
		got := object.Canonical(drift.AsRunning(manifest(test.sent), heldBy(test.manager, test.live, test.fields), isHelm))
		if want := object.Canonical(manifest(test.want)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestDropped(t *testing.T) {
	live := heldBy("helm", `{a: 1, b: 2, default: 3, replicas: 3}`, `{"f:a": {}, "f:b": {}, "f:default": {}, "f:replicas": {}}`)
	former, request := sample.Object(`{kind: A, spec: {a: 1, b: 2, replicas: 3}}`), sample.Object(`{kind: A, spec: {a: 2}}`)
	if got := fmt.Sprint(drift.Dropped(former.Object, request, live)); got != "[.spec.b .spec.replicas]" {
		t.Errorf("got %s", got)
	}
	entries := live.GetManagedFields()
	entries[0].Subresource = "scale"
	live.SetManagedFields(entries)
	if got := fmt.Sprint(drift.Dropped(former.Object, request, live)); got != "[.spec.b]" {
		t.Errorf("with an autoscaler: got %s", got)
	}
}
