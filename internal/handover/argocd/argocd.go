// Package argocd translates a tree into the Application or ApplicationSet that Argo CD is given.
package argocd

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/handover/translation"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Translator hands trees to Argo CD.
type Translator struct{}

// Translate returns the root as an Application or an ApplicationSet. Argo CD makes the nested
// Applications and sets, so Translate turns their declarations into objects of the tree.
func (Translator) Translate(ctx context.Context, t *tree.Tree, env translation.Environment) ([]*tree.Object, error) {
	handed, err := rootObject(ctx, t, env)
	if err == nil {
		err = agreeWithRestatement(t, handed)
	}
	if err != nil {
		return nil, errors.Join(&tree.Error{Path: t.Nodes[0].Path, Err: err})
	}
	realizeDeclarations(t, handed.ID)
	return []*tree.Object{handed}, nil
}

// Content is empty: an Application names no resolved revision, so a new commit does not change it.
func (Translator) Content(tree.Root, *tree.Node, []map[string]any, object.Mask, translation.Environment) string {
	return ""
}

// CheckAdoption refuses nothing: Argo CD uninstalls nothing when an Application's spec is replaced.
func (Translator) CheckAdoption(*tree.Tree, map[string]any, *unstructured.Unstructured) error {
	return nil
}

// rootObject completes the configuration's manifest.
func rootObject(ctx context.Context, t *tree.Tree, env translation.Environment) (*tree.Object, error) {
	root, top := t.Root, t.Nodes[0]
	manifest := &unstructured.Unstructured{Object: object.Unstructured(root.Manifest)}
	object.StripServerFields(manifest)
	delete(manifest.Object, "status")
	delete(manifest.Object, "operation")
	fields := mapAt(manifest.Object, "spec")
	application := applicationSpec{
		fields: fields, root: root, sensitive: env.SensitiveValues(), parameters: env.SensitiveParameters(),
	}
	if root.Set == nil {
		manifest.SetGroupVersionKind(spec.ApplicationKind.WithVersion(spec.ArgoCDVersion))
		if !slices.ContainsFunc(manifest.GetFinalizers(), spec.IsArgoCDFinalizer) {
			manifest.SetFinalizers(append(manifest.GetFinalizers(), spec.ArgoCDFinalizer))
		}
		application.nodes = []*tree.Node{top}
		application.setIgnored(top.Spec.IgnoreDifferences)
	} else {
		manifest.SetGroupVersionKind(spec.SetKind.WithVersion(spec.ArgoCDVersion))
		setPolicy(fields, top)
		application.fields = mapAt(mapAt(fields, "template"), "spec")
		isHeld := func(node *tree.Node) bool { return node.Held }
		application.nodes = slices.DeleteFunc(slices.Clone(top.Children), isHeld)
	}
	if err := application.complete(); err != nil {
		return nil, err
	}
	if root.Set != nil {
		if err := application.declareGenerated(ctx, t, object.Map(fields, "template")); err != nil {
			return nil, err
		}
	}
	return translation.NewObject(root, top, manifest.Object), nil
}

// declareGenerated makes the Applications of the root set what Argo CD generates from the completed template.
func (a applicationSpec) declareGenerated(ctx context.Context, t *tree.Tree, template map[string]any) error {
	top := t.Nodes[0]
	applications, err := top.Generate(ctx, template)
	if err != nil {
		return err
	}
	generated := map[string]map[string]any{}
	for _, application := range applications {
		generated[application.GetName()] = application.Object
	}
	for _, node := range top.Children {
		// An Application that the set may not update is from an earlier template.
		if node.Manifest != nil {
			generated[node.Identity.Name] = object.Unstructured(node.Manifest)
			a.fields = mapAt(generated[node.Identity.Name], "spec")
			if err := a.complete(); err != nil {
				return err
			}
		}
	}
	for i, declaration := range t.Declarations {
		if manifest := generated[declaration.ID.Name]; manifest != nil && declaration.Path == top.Path {
			t.Declarations[i].Manifest = manifest
		}
	}
	return nil
}

// realizeDeclarations turns declarations into objects. A declaration that restates another object stays
// a declaration, as does that of a root which manages itself.
func realizeDeclarations(t *tree.Tree, root object.ID) {
	taken := map[object.ID]bool{root: true}
	nodes := map[string]*tree.Node{}
	for _, node := range t.Nodes {
		nodes[node.Path] = node
	}
	t.Declarations = slices.DeleteFunc(t.Declarations, func(declaration record.Declaration) bool {
		if taken[declaration.ID] {
			return false
		}
		taken[declaration.ID] = true
		parent := nodes[declaration.Path]
		origin := cmp.Or(nodes[declaration.Path+"/"+declaration.ID.Name], parent).Origin
		obj := &unstructured.Unstructured{Object: object.Unstructured(declaration.Manifest)}
		t.Objects = append(t.Objects, &tree.Object{
			Manifest:  object.Manifest{Unstructured: obj, Origin: origin},
			ID:        declaration.ID,
			Claimants: []*tree.Node{parent},
		})
		return true
	})
}

// setPolicy writes into the spec of a set what the configuration says over it.
func setPolicy(fields map[string]any, node *tree.Node) {
	if node.Set.PreserveResources || object.Map(fields, "syncPolicy")["preserveResourcesOnDeletion"] != nil {
		mapAt(fields, "syncPolicy")["preserveResourcesOnDeletion"] = node.Set.PreserveResources
	}
	if !node.Spec.Policy.Prune {
		mode := "create-only"
		if node.Set.MayUpdate {
			mode = "create-update"
		}
		mapAt(fields, "syncPolicy")["applicationsSync"] = mode
	}
}
