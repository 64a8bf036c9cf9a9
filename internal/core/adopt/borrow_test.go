package adopt_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/sample"
)

// heldBy returns the metadata of an object whose managers hold these fields. The provider applies, and others update.
func heldBy(fields map[string]string) string {
	var entries []string
	for manager, held := range fields {
		operation := "Update"
		if manager == owner.FieldManager {
			operation = "Apply"
		}
		entries = append(entries, fmt.Sprintf("{manager: %s, operation: %s, fieldsV1: %s}", manager, operation, held))
	}
	return "\napiVersion: v1\nmetadata: {name: a, managedFields: [" + strings.Join(entries, ", ") + "]}"
}

func TestWhichFieldsASourceLeavesUnstated(t *testing.T) {
	const bothKeys = `{"f:data": {"f:a": {}, "f:b": {}}}`
	by := func(manager, fields string) string { return heldBy(map[string]string{manager: fields}) }
	for name, c := range map[string]struct{ manifest, live, want string }{
		"all is stated":         {"data: {a: x, b: y}", "data: {a: v, b: w}" + by("helm", bothKeys), "[]"},
		"another key":           {"data: {a: x}", "data: {a: v, b: w}" + by("eksctl", bothKeys), "[.data.b]"},
		"another resource's":    {"data: {a: x}", "data: {a: v, b: w}" + by(owner.FieldManager, bothKeys), "[]"},
		"filled by Kubernetes":  {"data: {a: x}", "data: {a: v, b: w}" + by("kube-controller-manager", bothKeys), "[]"},
		"assigned by a server":  {"spec: {}", "spec: {clusterIP: x}" + by("helm", `{"f:spec": {"f:type": {}}}`), "[]"},
		"an injected authority": {"spec: {}", "spec: {caBundle: x}" + by("injector", `{"f:spec": {"f:caBundle": {}}}`), "[]"},
		"from stringData": {
			"data: {a: x}", "kind: Secret\ndata: {a: v, b: w}" + by("kubectl", `{"f:stringData": {"f:b": {}}}`), "[.data.b]",
		},
		"an object without managers": {
			"spec: {containers: [{name: web}]}",
			"metadata: {labels: {a: b}}\nstatus: {a: b}\nspec: {containers: [{name: web}, {name: proxy}]}",
			"[.spec.containers[name=proxy].name]",
		},
	} {
		if got := fmt.Sprint(adopt.Unstated(sample.Object(c.manifest).Object, sample.Object(c.live))); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWhenAnAdoptedObjectIsBorrowed(t *testing.T) {
	const found = "apiVersion: v1\nspec: {stated: a, limit: ten}"
	for name, c := range map[string]struct {
		// defaulted is the server's answer to the object without its limit, and live the object at a later time.
		defaulted, manifest, live string
		want                      bool
	}{
		"a foreign field":           {"spec: {}", "spec: {stated: b}", found, true},
		"a default":                 {"spec: {limit: ten}", "spec: {stated: b}", found, false},
		"not the default's value":   {"spec: {limit: two}", "spec: {stated: b}", found, true},
		"a field that is required":  {"", "spec: {stated: b}", found, true},
		"the field has gone since":  {"spec: {}", "spec: {stated: b}", "apiVersion: v1\nspec: {stated: b}", false},
		"the source states it now":  {"spec: {}", "spec: {limit: one}", found, false},
		"only metadata is stated":   {"spec: {limit: ten}", "metadata: {labels: {a: b}}\nspec: {}", found, true},
		"served in another version": {"spec: {}", "spec: {stated: b}", "apiVersion: v2\nspec: {stated: b}", true},
	} {
		entry := sample.Entry("Widget.example.com shop/a", "shop")
		entry.Manifest = sample.Object(c.manifest).Object
		entry.Loan = adopt.LoanOf([]field.Path{field.Names("spec", "limit")}, sample.Object(found), sample.Object(c.defaulted))
		if got := adopt.IsBorrowed(entry, sample.Object(c.live)); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestWhatABorrowedObjectIsGivenBackAs(t *testing.T) {
	const (
		key  = `{"f:data": {"f:a": {}}}`
		item = `{"f:spec": {"f:list": {'k:{"name":"x"}': {"f:name": {}, "f:a": {}}}}}`
		list = "spec: {list: [{name: x, a: ours, b: theirs}]}"
	)
	for name, c := range map[string]struct{ before, live, ours, theirs, want string }{
		"an added key goes":           {"data: {b: theirs}", "data: {a: ours, b: theirs}", key, "{}", "data: {b: theirs}"},
		"a changed one is put back":   {"data: {a: old}", "data: {a: ours}", key, "{}", "data: {a: old}"},
		"a shared one stays":          {"data: {a: old}", "data: {a: ours}", key, key, "data: {a: ours}"},
		"one that came since stays":   {"", "data: {a: ours, b: later}", key, "{}", "data: {b: later}"},
		"an added item goes whole":    {"spec: {list: []}", list, item, "{}", "spec: {list: []}"},
		"a claim keeps what it holds": {"", "kind: PersistentVolumeClaim\ndata: {a: ours}", key, "{}", "kind: PersistentVolumeClaim\ndata: {a: ours}"},
		"an item that another has added to keeps its name": {
			"", list, item, `{"f:spec": {"f:list": {'k:{"name":"x"}': {"f:b": {}}}}}`, "spec: {list: [{name: x, b: theirs}]}",
		},
	} {
		live := sample.Object(c.live + heldBy(map[string]string{owner.FieldManager: c.ours, "kubectl": c.theirs}))
		owner.Mark(live, "control/shop")
		got := adopt.GivenBack(&record.Loan{Before: sample.Object(c.before + "\napiVersion: v1").Object}, live)
		if metadata := object.Canonical(got.Object["metadata"]); strings.Contains(metadata, owner.FieldManager) {
			t.Errorf("%s: the metadata are %s", name, metadata)
		}
		delete(got.Object, "metadata")
		if want := sample.Object(c.want + "\napiVersion: v1"); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

func TestAControllerGetsABorrowedObjectOnlyIfItWillKeepIt(t *testing.T) {
	applications := record.Applications{"shop": {Policy: spec.DefaultPolicy()}}
	for name, c := range map[string]struct {
		engine    spec.Engine
		markers   object.Markers
		isRefused bool
	}{
		"Argo CD":                 {spec.ArgoCD, object.Markers{}, true},
		"Argo CD would prune it":  {spec.ArgoCD, object.Markers{SyncOptions: []string{"Delete=false"}}, true},
		"Argo CD is told to keep": {spec.ArgoCD, object.Markers{SyncOptions: []string{"Prune=false", "Delete=false"}}, false},
		"Flux":                    {spec.Flux, object.Markers{}, true},
		"Flux is told to keep":    {spec.Flux, object.Markers{FluxKeep: true}, false},
	} {
		item := sample.Item("ConfigMap kube-system/aws-auth", "shop")
		item.AppliedBy = c.engine
		item.Markers = c.markers
		if err := adopt.CheckDelegable(item, nil, applications); (err != nil) != c.isRefused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestADestroyGivesABorrowedObjectBack(t *testing.T) {
	policy := spec.Policy{Prune: true, DeleteData: true}
	for name, c := range map[string]struct {
		id      string
		markers object.Markers
		// want is the object's action and whether its fields go, and then the action on its own Namespace.
		want string
	}{
		"a part of a ConfigMap":   {"ConfigMap shop/auth", object.Markers{}, fmt.Sprint(prune.Orphan, true, prune.Orphan)},
		"marked to be kept":       {"ConfigMap shop/auth", object.Markers{Keep: true}, fmt.Sprint(prune.Orphan, false, prune.Orphan)},
		"a password of kept data": {"Secret shop/login", object.Markers{}, fmt.Sprint(prune.Orphan, false, prune.Orphan)},
		"the default account":     {"ServiceAccount shop/default", object.Markers{}, fmt.Sprint(prune.Orphan, true, prune.Delete)},
		"another Namespace":       {"Namespace theirs", object.Markers{}, fmt.Sprint(prune.Orphan, true, prune.Delete)},
	} {
		item := sample.Item(c.id, "shop")
		item.Borrowed = true
		item.Data = record.Data{HasPassword: item.Kind == "Secret", OpensLeftData: true}
		item.Markers = c.markers
		decisions := prune.Decide(prune.Situation{
			Recorded: []record.Item{item, sample.Item("Namespace shop", "shop")}, Destroy: true,
			Applications: record.Applications{"shop": {Policy: policy}},
		})
		if got := fmt.Sprint(decisions[0].Action, decisions[0].GivesBack, decisions[1].Action); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
