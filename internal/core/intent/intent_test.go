package intent

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

func serviceWith(spec string) *unstructured.Unstructured {
	return sample.Object("{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {" + spec + "}}")
}

// heldBy gives a manager one field of the spec.
func heldBy(obj *unstructured.Unstructured, manager, operation, name string) *unstructured.Unstructured {
	obj.SetManagedFields([]metav1.ManagedFieldsEntry{{
		Manager: manager, Operation: metav1.ManagedFieldsOperationType(operation),
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(`{"f:spec":{"f:` + name + `":{}}}`),
	}})
	return obj
}

func TestWhichDefaultsAreChecked(t *testing.T) {
	for name, c := range map[string]struct {
		previous, request string
		live              *unstructured.Unstructured
		want              string
	}{
		"a field leaves":         {"a: 1", "", serviceWith("a: 1, alias: 1"), "[.spec.alias]"},
		"below a stated map":     {"m: {a: 1}", "m: {a: 2}", serviceWith("m: {a: 1, b: 1}"), "[.spec.m.b]"},
		"no change":              {"a: 1", "a: 1", serviceWith("a: 1, b: 1"), "[]"},
		"an everyday change":     {"replicas: 1", "replicas: 2, env: []", serviceWith("b: 1"), "[]"},
		"another tag":            {"image: 'a:1'", "image: 'host:1/a@sha256:0'", serviceWith("b: 1"), "[]"},
		"a tag in place of none": {"image: 'host:1/a'", "image: 'host:1/a:1'", serviceWith("b: 1"), "[.spec.b]"},
		"another's declaration":  {"a: 1", "", heldBy(serviceWith("b: 1"), "operator", "Apply", "b"), "[]"},
		"a default under Helm":   {"a: 1", "", heldBy(serviceWith("b: 1"), "helm", "Update", "b"), "[.spec.b]"},
		"an unrecorded write":    {"", "", heldBy(serviceWith("a: 1, alias: 1"), owner.FieldManager, "Apply", "a"), "[.spec.alias]"},
	} {
		update := NewUpdate(serviceWith(c.previous).Object, serviceWith(c.request), c.live)
		if got := fmt.Sprint(update.Defaults()); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestOnlyWhatFollowsFromThePreviousManifestIsStale(t *testing.T) {
	live := serviceWith("a: 1, derived: 1, dropped: 1, constant: 1, chosen: 9, injected: 1")
	update := NewUpdate(serviceWith("a: 1").Object, serviceWith("a: 2"), live)
	before := serviceWith("a: 1, derived: 1, dropped: 1, constant: 1, chosen: 1")
	after := serviceWith("a: 2, derived: 2, constant: 1, chosen: 2")
	if got := fmt.Sprint(update.Stale(update.Defaults(), before, after)); got != "[.spec.derived .spec.dropped]" {
		t.Errorf("got %s", got)
	}
}

func TestWhichFieldsHaveNotMoved(t *testing.T) {
	for name, c := range map[string]struct {
		previous, request string
		answer            *unstructured.Unstructured
		want              string
	}{
		"a change":                {"a: 1", "a: 2", serviceWith("a: 2"), "[]"},
		"a change by admission":   {"a: 1", "a: 2", serviceWith("a: 3"), "[]"},
		"a change without effect": {"a: 1", "a: 2", serviceWith("a: 1"), "[.spec.a]"},
		"a zero is not stored":    {"", "a: false", serviceWith(""), "[]"},
		"a field stays":           {"m: {a: 1}", "", serviceWith("m: {a: 1}"), "[.spec.m.a]"},
		"another has it by now":   {"a: 1", "", heldBy(serviceWith("a: 1"), "autoscaler", "Update", "a"), "[]"},
		"an address stays":        {"clusterIP: 10.0.0.1", "", serviceWith("clusterIP: 10.0.0.1"), "[]"},
		"it stays headless":       {"clusterIP: None", "", serviceWith("clusterIP: None"), "[.spec.clusterIP]"},
	} {
		update := NewUpdate(serviceWith(c.previous).Object, serviceWith(c.request), serviceWith(c.previous))
		if got := fmt.Sprint(update.Unmoved(c.answer)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWhichLiveFieldsAreInTheWay(t *testing.T) {
	update := NewUpdate(nil, serviceWith("stated: 1"), serviceWith("stated: 1, old: 1, list: [1]"))
	forbidden := func(path string) metav1.StatusCause {
		return metav1.StatusCause{Type: metav1.CauseTypeForbidden, Field: path}
	}
	invalid := metav1.StatusCause{Type: metav1.CauseTypeFieldValueInvalid, Field: "spec.old"}
	for name, c := range map[string]struct {
		causes []metav1.StatusCause
		want   string
	}{
		"no refusal":             {nil, "[] false"},
		"one that is ruled out":  {[]metav1.StatusCause{forbidden("spec.old")}, "[.spec.old] true"},
		"an invalid one":         {[]metav1.StatusCause{invalid, forbidden("spec.old")}, "[.spec.old .spec.old] false"},
		"part of another's list": {[]metav1.StatusCause{forbidden("spec.list[0].a")}, "[.spec.list] false"},
		"the request's own too":  {[]metav1.StatusCause{forbidden("spec.old"), forbidden("spec.stated")}, "[] false"},
	} {
		if got := fmt.Sprint(update.Obstacles(c.causes)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestANullThatComesOrGoesIsNoChange(t *testing.T) {
	live := serviceWith("ports: [{port: 80, protocol: TCP, nodePort: 30000}]")
	update := NewUpdate(serviceWith("ports: [{port: 80}]").Object, serviceWith("ports: [{port: 80, protocol: null}]"), live)
	if got := update.Unmoved(live); len(got) > 0 {
		t.Errorf("got %s", got)
	}
}
