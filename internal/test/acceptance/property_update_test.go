package acceptance

import (
	"context"
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/diff"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/seed"
)

var pairsPerKind = flag.Int("pairs", 6, "how many objects of each kind TestPropertyAnUpdateEqualsACreate draws")

// An update from A to B leaves what a create of B would, and its rollback what a create of A would.
// Force=true turns a refusal into a new object, so that one apply can have all pairs.
func TestPropertyAnUpdateEqualsACreate(t *testing.T) {
	w := parallel(t)
	pairs := drawPairs(seed.Value(t), *pairsPerKind)
	definitions := stream(crd("Widget", "Namespaced", anySpec), crd("Gadget", "Namespaced", gadgetSchema))
	a, b := []string{definitions}, []string{definitions}
	w.createNamespace("@NAME@")
	for i, p := range pairs {
		a, b = append(a, p.a), append(b, p.b)
		// Some objects are adopted. Whoever has created one also manages its defaults.
		if i%2 == 1 && !strings.Contains(p.apiVersion, "@NAME@") {
			w.createAs(p, p.a, metav1.CreateOptions{FieldManager: "helm"}, p.name)
		}
	}
	w.deploy(stream(a...), "wait = false", "adopt = true", `sync_policy = { sync_options = ["Force=true"] }`)
	uids := map[string]string{}
	for _, p := range pairs {
		uids[p.name] = w.uid(p.reference())
	}

	// The invalid Deployment is written side by side with the last of the others.
	w.commit(files{"app/objects.yaml": stream(append(b, deployment("shop:1", "replicas: -1"))...)})
	w.fails(applyNow, "Deployment.apps @NAME@/web", "spec.replicas")
	for _, p := range pairs {
		w.equalsACreate(p, p.a, "after the rollback")
	}

	w.commit(files{"app/objects.yaml": stream(b...)})
	w.neverSays(w.apply(), "would refuse", "may keep values")
	for _, p := range pairs {
		w.equalsACreate(p, p.b, "after the update")
		if w.uid(p.reference()) != uids[p.name] && !p.changesAnImmutableField() {
			t.Errorf("%s was re-created without need\nA: %s\nB: %s", p.name, p.a, p.b)
		}
	}
	w.planIsEmpty()
}

func (p pair) resource() string {
	group, _, isGrouped := strings.Cut(p.apiVersion, "/")
	if !isGrouped {
		return p.kind
	}
	return p.kind + "." + group
}

func (p pair) reference() string { return p.resource() + "/" + p.name }

// equalsACreate compares the live object of a pair with the server's answer to a plain create of manifest.
func (w *workspace) equalsACreate(p pair, manifest, when string) {
	w.t.Helper()
	created := w.createAs(p, manifest, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}, "twin")
	want, got := comparablePart(created), comparablePart(&w.list(p.reference())[0])
	if !reflect.DeepEqual(want, got) {
		w.t.Errorf("%s %s (-created +live):\n%s\nA: %s\nB: %s", p.name, when, diff.Diff(want, got), p.a, p.b)
	}
}

func (w *workspace) createAs(p pair, manifest string, options metav1.CreateOptions, name string) *unstructured.Unstructured {
	w.t.Helper()
	decoded, err := object.Decode(p.name, []byte(w.expand(manifest)))
	w.must(err)
	decoded[0].SetName(name)
	created, err := w.targets(p.resource())[0].client.Create(context.Background(), decoded[0].Unstructured, options)
	w.must(err)
	return created
}

// comparablePart drops what two creates of one manifest differ in.
func comparablePart(obj *unstructured.Unstructured) fields {
	labels := obj.GetLabels()
	delete(labels, owner.Key)
	obj.Object["metadata"] = fmt.Sprint(labels)
	delete(obj.Object, "status")
	spec := object.Map(obj.Object, "spec")
	if obj.GetKind() != "Service" || spec["clusterIP"] == "None" {
		return obj.Object
	}
	for _, holder := range append(object.Maps(spec["ports"]), spec) {
		for _, name := range []string{"clusterIP", "clusterIPs", "nodePort", "healthCheckNodePort"} {
			if holder[name] != nil {
				holder[name] = "allocated"
			}
		}
	}
	return obj.Object
}
