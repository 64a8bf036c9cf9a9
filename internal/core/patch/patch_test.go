package patch_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/patch"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func widget(fields string) *unstructured.Unstructured {
	return sample.Object("{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, " + fields + "}")
}

func holder(manager, fields string) metav1.ManagedFieldsEntry {
	return metav1.ManagedFieldsEntry{
		Manager: manager, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: metav1.NewFieldsV1(fields),
	}
}

func expectError(t *testing.T, name string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", name, err, want)
	}
}

func TestValidate(t *testing.T) {
	for fields, want := range map[string]string{
		"spec: {size: 1}":                 "",
		"":                                "only names an object",
		"spec: {size: null}":              ".spec.size is null",
		"spec: {env: [{name: a, v: ~}]}":  ".spec.env[name=a].v is null",
		"spec: {size: 1}, status: {a: 1}": "has a status",
	} {
		expectError(t, fields, patch.Validate(widget(fields)), want)
	}
}

func TestOverlap(t *testing.T) {
	for name, c := range map[string]struct{ a, b, want string }{
		"other keys":             {"data: {a: x}", "data: {b: x}", ""},
		"one key, equal values":  {"data: {a: x}", "data: {a: x, b: x}", ".data.a"},
		"other fields of a item": {"env: [{name: a, v: x}]", "env: [{name: a, w: x}]", ""},
		"one field of an item":   {"env: [{name: a, v: x}]", "env: [{name: b}, {name: a, v: z}]", ".env[name=a].v"},
		"lists that may merge":   {"ports: [{port: 1}]", "ports: [{port: 2}]", ""},
	} {
		if got := patch.Overlap(widget(c.a), widget(c.b)).String(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestCheckFree(t *testing.T) {
	ours := patch.NewManager()
	const item = `{"f:env": {"k:{\"name\":\"a\"}": {"f:name": {}, %s}}}`
	wanted := field.SetOf(holder(ours, strings.Replace(item, "%s", `"f:v": {}`, 1)))
	for name, c := range map[string]struct{ manager, held, want string }{
		"by Helm":            {"helm", `"f:v": {}`, ""},
		"by itself":          {ours, `"f:v": {}`, ""},
		"by another patch":   {patch.NewManager(), `"f:v": {}`, ".env[name=a].v is set by another gitops_patch"},
		"by an application":  {owner.FieldManager, `"f:v": {}`, "is set by the application"},
		"only the same item": {patch.NewManager(), `"f:w": {}`, ""},
	} {
		live := widget("")
		live.SetManagedFields([]metav1.ManagedFieldsEntry{holder(c.manager, strings.Replace(item, "%s", c.held, 1))})
		expectError(t, name, patch.CheckFree(ours, wanted, live), c.want)
	}
}

func TestDriftOfAnEmptyMap(t *testing.T) {
	const whole = `{"f:data": {}}`
	applied := patch.Applied{Manager: patch.NewManager(), Manifest: widget("data: {}").Object}
	applied.Baseline.Fields = field.SetOf(holder(applied.Manager, whole))
	for name, c := range map[string]struct {
		manager, held string
		changes       int
	}{
		"another's key in it":     {"other", `{"f:data": {"f:a": {}}}`, 0},
		"a default in it":         {applied.Manager, whole, 0},
		"another has replaced it": {"other", whole, 1},
	} {
		live := widget("data: {a: x}")
		live.SetManagedFields([]metav1.ManagedFieldsEntry{holder(c.manager, c.held)})
		if got := applied.Changes(live); len(got) != c.changes {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWhatIsLeftOnceAPatchLetsGo(t *testing.T) {
	const (
		size     = `{"f:spec": {"f:size": {}}}`
		probe    = `{"f:spec": {"f:probe": {"f:path": {}}}}`
		variable = `{"f:env": {"k:{\"name\":\"a\"}": {"f:name": {}, "f:v": {}}}}`
	)
	for name, c := range map[string]struct{ before, manifest, fields, live, others, want string }{
		"a value goes back": {
			"spec: {size: 1, x: 1}", "spec: {size: 2}", size, "spec: {size: 2, x: 9}", "", "spec: {size: 1, x: 9}",
		},
		"a value that was changed since stays": {
			"spec: {size: 1}", "spec: {size: 2}", size, "spec: {size: 3}", size, "spec: {size: 3}",
		},
		"a value that was removed since stays away": {
			"spec: {size: 1, x: 1}", "spec: {size: 2}", size, "spec: {x: 1}", "", "spec: {x: 1}",
		},
		"a value that another tool wants too stays": {
			"spec: {size: 1}", "spec: {size: 2}", size, "spec: {size: 2}", size, "spec: {size: 2}",
		},
		"an added field goes, whatever its value": {
			"spec: {x: 1}", "spec: {size: 2}", size, "spec: {size: 3, x: 1}", size, "spec: {x: 1}",
		},
		"an added map goes with its defaults": {
			"spec: {x: 1}", "spec: {probe: {path: /}}", probe, "spec: {x: 1, probe: {path: /, period: 10}}", "", "spec: {x: 1}",
		},
		"but not with another's field": {
			"spec: {x: 1}", "spec: {probe: {path: /}}", probe, "spec: {x: 1, probe: {path: /, port: 1}}",
			`{"f:spec": {"f:probe": {"f:port": {}}}}`, "spec: {x: 1, probe: {port: 1}}",
		},
		"an empty map goes": {
			"spec: {x: 1}", "data: {}", `{"f:data": {}}`, "spec: {x: 1}, data: {}", "", "spec: {x: 1}",
		},
		"but not with what another has put in it": {
			"spec: {x: 1}", "data: {}", `{"f:data": {}}`, "data: {a: x}", `{"f:data": {"f:a": {}}}`, "data: {a: x}",
		},
		"nor does an empty list": {
			"spec: {x: 1}", "env: []", `{"f:env": {}}`, "env: [{name: a, v: x}]", variable, "env: [{name: a, v: x}]",
		},
		"an added item goes": {
			"env: [{name: b}]", "env: [{name: a, v: x}]", variable, "env: [{name: b}, {name: a, v: x}]", "", "env: [{name: b}]",
		},
		"an item that was there stays": {
			"env: [{name: a, w: x}]", "env: [{name: a, v: x}]", variable, "env: [{name: a, v: x, w: x}]", "", "env: [{name: a, w: x}]",
		},
	} {
		applied := patch.Applied{Manager: patch.NewManager(), Manifest: widget(c.manifest).Object}
		fields := field.SetOf(holder(applied.Manager, c.fields))
		applied.Before = applied.BeforeOf(fields, widget(c.before))
		applied.Baseline.Fields = fields
		live := widget(c.live)
		// A second apply, as for a heal, must not take the patch's own values for the old ones.
		applied.Before = applied.BeforeOf(fields, live)
		if c.others != "" {
			live.SetManagedFields([]metav1.ManagedFieldsEntry{holder("other", c.others)})
		}
		got := applied.LetGo(nil, live)
		got.SetManagedFields(nil)
		if object.Canonical(got.Object) != object.Canonical(widget(c.want).Object) {
			t.Errorf("%s: got %s", name, object.Canonical(got.Object))
		}
	}
}
