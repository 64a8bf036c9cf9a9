package drift_test

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/managedfields/managedfieldstest"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/ignore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
)

// The objects of these tests get their managedFields from the library that the API server itself uses.

const ownerID = "gitops-system/shop"

// deployment takes more fields for its spec and for its container, each with a comma in front.
func deployment(spec, container string) string {
	return "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {" +
		"template: {spec: {containers: [{name: main" + container + "}]}}" + spec + "}}"
}

func container(fields string) string { return deployment("", ", "+fields) }

func configMap(data string) string {
	return "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {" + data + "}}"
}

func withMetadata(manifest, fields string) string {
	return strings.Replace(manifest, "{name: web", "{name: web, "+fields, 1)
}

func networkPolicy(spec string) string {
	return "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: web}, spec: {" + spec + "}}"
}

func clusterRole(rules string) string {
	return "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: web}, rules: " + rules + "}"
}

func widget(spec string) string {
	return "{apiVersion: example.com/v1, kind: Widget, metadata: {name: web}, spec: {" + spec + "}}"
}

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	value, err := object.Document{Text: []byte(text)}.Value()
	must(t, err)
	return &unstructured.Unstructured{Object: value.(map[string]any)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var builtInTypes = applyconfigurations.NewTypeConverter(scheme.Scheme)

func fieldManagerOf(obj *unstructured.Unstructured) *managedfields.FieldManager {
	types := builtInTypes
	if !scheme.Scheme.Recognizes(obj.GroupVersionKind()) {
		types = managedfields.NewDeducedTypeConverter()
	}
	return managedfieldstest.NewFakeFieldManager(types, obj.GroupVersionKind())
}

func orEmpty(live, like *unstructured.Unstructured) *unstructured.Unstructured {
	if live != nil {
		return live.DeepCopy()
	}
	empty := &unstructured.Unstructured{}
	empty.SetGroupVersionKind(like.GroupVersionKind())
	return empty
}

// applied returns live, which may be nil, after a forced server-side apply.
func applied(t *testing.T, live, request *unstructured.Unstructured, manager string) *unstructured.Unstructured {
	t.Helper()
	request = request.DeepCopy()
	if manager == owner.FieldManager {
		owner.Mark(request, ownerID)
	}
	answer, err := fieldManagerOf(request).Apply(orEmpty(live, request), request, manager, true)
	must(t, err)
	return answer.(*unstructured.Unstructured)
}

// rewritten returns live with other contents and the same managers, as defaults and admission leave it.
func rewritten(t *testing.T, live *unstructured.Unstructured, text string) *unstructured.Unstructured {
	t.Helper()
	next := parse(t, text)
	if live != nil {
		next.SetManagedFields(live.GetManagedFields())
		if owner.Of(live) != "" {
			owner.Mark(next, ownerID)
		}
	}
	return next
}

// updated returns live, which may be nil, after a manager has replaced its contents.
// A manager such as "kubectl/scale" writes through a subresource.
func updated(t *testing.T, live *unstructured.Unstructured, text, manager string) *unstructured.Unstructured {
	t.Helper()
	manager, subresource, _ := strings.Cut(manager, "/")
	next := rewritten(t, live, text)
	answer, err := fieldManagerOf(next).Update(orEmpty(live, next), next, manager)
	must(t, err)
	live = answer.(*unstructured.Unstructured)
	entries := live.GetManagedFields()
	for i, entry := range entries {
		if entry.Manager == manager && entry.Operation == metav1.ManagedFieldsOperationUpdate {
			entries[i].Subresource = subresource
		}
	}
	live.SetManagedFields(entries)
	return live
}

// tracked is an object that the provider has applied.
type tracked struct {
	manifest, live *unstructured.Unstructured
	baseline       *drift.Baseline
}

// track applies a manifest over live, which may be nil. stored, unless empty, is what the server makes of it.
func track(t *testing.T, live *unstructured.Unstructured, manifest, stored string) *tracked {
	t.Helper()
	o := &tracked{manifest: parse(t, manifest)}
	o.live = applied(t, live, o.manifest, owner.FieldManager)
	if stored != "" {
		o.live = rewritten(t, o.live, stored)
	}
	o.baseline = drift.Accept(o.manifest.Object, o.live)
	return o
}

func (o *tracked) changes(t *testing.T, rules ignore.Rules) []drift.Change {
	t.Helper()
	changes, err := o.baseline.Compare(o.manifest.Object, o.live, rules)
	must(t, err)
	return changes
}

// reapply takes the steps of an update.
func (o *tracked) reapply(t *testing.T, manifest string, rules ignore.Rules) {
	t.Helper()
	next := parse(t, manifest)
	request, err := drift.Request(next, o.live, rules)
	must(t, err)
	if entries := drift.Reclaim(request, o.live, o.baseline.Fields, o.manifest.Object, o.changes(t, rules)); entries != nil {
		o.live.SetManagedFields(entries)
	}
	o.manifest = next
	o.live = applied(t, o.live, request, owner.FieldManager)
	o.baseline = drift.Accept(next.Object, o.live)
}

func expectChanges(t *testing.T, changes []drift.Change, want string) {
	t.Helper()
	var sentences []string
	for _, change := range changes {
		sentences = append(sentences, strings.TrimPrefix(change.String(), ".spec.template.spec.containers"))
	}
	if got := strings.Join(sentences, "; "); got != want {
		t.Errorf("the changes are %q, want %q", got, want)
	}
}

// expectContents compares all but the managers and the owner's mark.
func expectContents(t *testing.T, live *unstructured.Unstructured, want string) {
	t.Helper()
	contents := func(obj *unstructured.Unstructured) string {
		obj = obj.DeepCopy()
		obj.SetManagedFields(nil)
		owner.Mark(obj, ownerID)
		return object.Canonical(obj.Object)
	}
	if got, want := contents(live), contents(parse(t, want)); got != want {
		t.Errorf("the object is\n%s, want\n%s", got, want)
	}
}
