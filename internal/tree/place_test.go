package tree

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
)

// sources holds the objects of each application, by its name. Its cluster knows only the built-in kinds.
type sources struct {
	endless
	objects map[string][]string
}

func (s sources) Render(_ context.Context, n *Node, _ render.Capabilities) (render.Result, error) {
	manifests, err := object.Decode(n.Spec.Name+".yaml", []byte(strings.Join(s.objects[n.Spec.Name], "\n---\n")))
	return render.Result{Manifests: manifests}, err
}

func (sources) IsNamespaced(_ context.Context, _ string, kind schema.GroupVersionKind) (bool, error) {
	if !object.IsBuiltIn(kind.Group) {
		return false, fmt.Errorf("%w %s", ErrUnknownKind, kind.Kind)
	}
	return kind.Kind != "Namespace" && kind.Kind != object.CRD.Kind, nil
}

// outline lists a tree's objects with their claimants, and then its hooks, conflicts and warnings.
func outline(t *Tree) string {
	var parts []string
	for _, obj := range t.Objects {
		parts = append(parts, obj.ID.String()+" of "+Names(obj.Claimants))
	}
	for _, hook := range t.Hooks {
		parts = append(parts, "hook "+hook.ID.String())
	}
	for _, conflict := range t.Conflicts {
		parts = append(parts, "conflict "+conflict.First.ID.Name)
	}
	for _, warning := range t.Warnings {
		parts = append(parts, warning.Code.Summary())
	}
	return strings.Join(parts, "; ")
}

func TestPlace(t *testing.T) {
	manifest := func(apiVersion, kind, metadata string) string {
		return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {" + metadata + "}"
	}
	configMap := func(metadata string) string { return manifest("v1", "ConfigMap", metadata) }
	annotated := func(name, annotation string) string {
		return configMap("name: " + name + ", annotations: {" + annotation + "}")
	}
	widget := func(metadata string) string { return manifest("example.com/v1", "Widget", metadata) }
	crd := func(scope string) string {
		return manifest("apiextensions.k8s.io/v1", object.CRD.Kind, "name: widgets.example.com") +
			"\nspec: {group: example.com, scope: " + scope + ", names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true}]}"
	}
	child := func(name string) string {
		return manifest("argoproj.io/v1alpha1", "Application", "name: "+name+", namespace: argocd") +
			"\nspec: {destination: {name: in-cluster, namespace: shop}, source: {repoURL: 'https://git.example.com/a', path: " + name + "}}"
	}
	const definition = "CustomResourceDefinition.apiextensions.k8s.io widgets.example.com"
	const skip = "SkipDryRunOnMissingResource=true"
	plain := configMap("name: a")
	type objects = map[string][]string
	for name, c := range map[string]struct {
		objects objects
		options []string
		want    string
	}{
		"the destination's namespace": {objects{"root": {plain}}, nil, "ConfigMap shop/a of root"},
		"its own namespace":           {objects{"root": {configMap("name: a, namespace: other")}}, nil, "ConfigMap other/a of root"},
		"a kind without namespaces":   {objects{"root": {manifest("v1", "Namespace", "name: a, namespace: stray")}}, nil, "Namespace a of root"},
		"a namespaced kind of the tree": {objects{"root": {widget("name: a"), crd("Namespaced")}}, nil,
			definition + " of root; Widget.example.com shop/a of root"},
		"a cluster-wide kind of another application": {objects{"root": {widget("name: a"), child("crds")}, "crds": {crd("Cluster")}}, nil,
			definition + " of crds; Widget.example.com a of root"},
		"an unknown kind": {objects{"root": {widget("name: a")}}, nil, "application root: root.yaml:1: Widget a: the cluster has no kind Widget"},
		"an unknown kind that the object allows": {objects{"root": {widget("name: a, annotations: {argocd.argoproj.io/sync-options: " + skip + "}")}}, nil,
			"Widget.example.com shop/a of root"},
		"an unknown kind that the application allows": {objects{"root": {widget("name: a")}}, []string{skip}, "Widget.example.com shop/a of root"},
		"twice in one application":                    {objects{"root": {plain, plain}}, nil, "ConfigMap shop/a of root; An object is defined twice"},
		"alike in two applications":                   {objects{"root": {plain, child("b")}, "b": {plain}}, nil, "ConfigMap shop/a of root, b"},
		"different in two applications": {objects{"root": {plain, child("b")}, "b": {plain + "\ndata: {a: b}"}}, nil,
			"ConfigMap shop/a of root; ConfigMap shop/a of b; conflict a"},
		"one child under two parents": {objects{"root": {child("a"), child("b")}, "a": {child("b")}, "b": {plain}}, nil,
			"ConfigMap shop/a of b, b; conflict b"},
		"hooks of one name": {objects{"root": {annotated("h", "helm.sh/hook: pre-install"), annotated("h", "helm.sh/hook: pre-upgrade")}}, nil,
			"hook ConfigMap shop/h; hook ConfigMap shop/h"},
		"a hook with a generated name": {objects{"root": {configMap("generateName: h-, annotations: {argocd.argoproj.io/hook: PreSync}")}}, nil,
			"hook ConfigMap shop/h-"},
		"hooks that do not run": {objects{"root": {
			plain, annotated("misspelt", "argocd.argoproj.io/hook: presync"), annotated("test", "helm.sh/hook: test"),
			annotated("skipped", "argocd.argoproj.io/hook: Skip"), annotated("old-crd", "helm.sh/hook: crd-install"),
		}}, nil, "ConfigMap shop/a of root; ConfigMap shop/old-crd of root; Hooks are not run"},
	} {
		t.Run(name, func(t *testing.T) {
			env := sources{objects: c.objects}
			application := spec.Application{Name: "root", Destination: spec.Destination{Namespace: "shop"}, Policy: spec.Policy{SyncOptions: c.options}}
			draft, err := Expand(t.Context(), Root{Application: &application}, env)
			if err != nil {
				t.Fatal(err)
			}
			placed, err := draft.Place(t.Context(), env)
			got := outline(placed)
			if err != nil {
				got = err.Error()
			}
			if got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestForEngine(t *testing.T) {
	manifest := map[string]any{"metadata": map[string]any{"namespace": "stated"}}
	for name, c := range map[string]struct {
		root Root
		// want has the control namespace, the nesting, whether the manifest is kept, and Templated.
		want string
	}{
		"direct":                    {Root{Manifest: manifest, Templated: true}, "gitops-system  false false"},
		"a set stays templated":     {Root{Set: &spec.Set{}, Templated: true}, "gitops-system  false true"},
		"Argo CD":                   {Root{Engine: spec.ArgoCD, Templated: true}, "argocd expand false true"},
		"Argo CD with a manifest":   {Root{Engine: spec.ArgoCD, Manifest: manifest, Nesting: Opaque}, "stated opaque true false"},
		"the resource's namespace":  {Root{Engine: spec.ArgoCD, Manifest: manifest, ControlNamespace: "own"}, "own expand true false"},
		"Flux never expands a tree": {Root{Engine: spec.Flux, Manifest: manifest, Nesting: Expanded}, "flux-system opaque false false"},
	} {
		r := c.root.ForEngine()
		if got := fmt.Sprintf("%s %s %t %t", r.ControlNamespace, r.Nesting, r.Manifest != nil, r.Templated); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
