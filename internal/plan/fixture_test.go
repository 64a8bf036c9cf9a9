package plan

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

const shopID = "gitops-system/shop"

func configMap(name, value string) *tree.Object {
	return objectOf("ConfigMap", name, map[string]any{"value": value})
}

func objectOf(kind, name string, data map[string]any) *tree.Object {
	obj := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": kind, "metadata": map[string]any{"name": name, "namespace": "web"}, "data": data,
	}}
	origin := object.Origin{File: name + ".yaml"}
	return &tree.Object{ID: object.IDOf("", obj), Manifest: object.Manifest{Unstructured: obj, Origin: origin}}
}

// shop returns the input and the rendering of an application with some objects, at the commit "c1".
func shop(objects ...*tree.Object) (Input, *Rendering) {
	node := &tree.Node{Path: "shop", Spec: spec.Application{Name: "shop", Policy: spec.DefaultPolicy()}}
	for _, obj := range objects {
		obj.Claimants = []*tree.Node{node}
	}
	in := Input{Root: tree.Root{Application: &node.Spec, ControlNamespace: "gitops-system"}}
	t := &tree.Tree{Root: in.Root, Nodes: []*tree.Node{node}, Objects: objects}
	return in, &Rendering{Tree: t, Revisions: map[string]string{"deploy@main": "c1"}, Pinned: true}
}

// recordAfter returns the record that a finished apply of a rendering leaves.
func recordAfter(in Input, rendering *Rendering) *record.Record {
	target := TargetOf(rendering.Tree, nil, nil)
	rec := &record.Record{
		ID: in.ID(), Engine: in.Root.Engine, Applies: 1, Revisions: rendering.Revisions, Applications: target.Applications,
	}
	rec.Ledger.Sensitive = in.Sensitive.Digest(rec.Ledger.Mask)
	for i, obj := range rendering.Objects {
		rec.Entries = append(rec.Entries, &record.Entry{Item: target.Items[i], Forms: obj.Forms(), UID: "1"})
	}
	return rec
}

// editedTo is the drift of a ConfigMap whose value a person has changed.
func editedTo(value string) record.Observed {
	path := field.Names("data", "value")
	return record.Observed{Changes: []drift.Change{{Verb: drift.Changed, Path: path, Manager: "kubectl-edit", Value: value}}}
}

func summaries(warnings []tree.Warning) (all []string) {
	for _, warning := range warnings {
		all = append(all, warning.Code.Summary())
	}
	return all
}

// checkError wants no error if want is empty, and else one whose text or next step contains it.
func checkError(t *testing.T, err error, want string) {
	t.Helper()
	switch {
	case want == "" && err != nil:
		t.Fatalf("got the error %v", err)
	case want != "" && (err == nil || !strings.Contains(err.Error()+"\n"+hint.Of(err), want)):
		t.Fatalf("got the error %v (%s), want %q", err, hint.Of(err), want)
	}
}
