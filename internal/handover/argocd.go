package handover

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// toArgoCD returns the root as an Application or an ApplicationSet. Argo CD makes the nested ones, so they become objects.
func toArgoCD(ctx context.Context, t *tree.Tree, env Environment) ([]*tree.Object, error) {
	root, top := t.Root, t.Nodes[0]
	manifest := &unstructured.Unstructured{Object: object.Unstructured(root.Manifest)}
	object.StripServerFields(manifest)
	delete(manifest.Object, "status")
	delete(manifest.Object, "operation")
	fields := mapAt(manifest.Object, "spec")
	application := argoSpec{fields: fields, root: root, sensitive: env.SensitiveValues()}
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
		application.nodes = slices.DeleteFunc(slices.Clone(top.Children), func(node *tree.Node) bool { return node.Held })
	}
	err := application.complete()
	if err == nil && root.Set != nil {
		err = application.declareGenerated(ctx, t, object.Map(fields, "template"))
	}
	if err != nil {
		return nil, errors.Join(&tree.Error{Path: top.Path, Err: err})
	}
	handed := hand(root, top, manifest.Object)
	if err := agreeWithRestatement(t, handed); err != nil {
		return nil, errors.Join(&tree.Error{Path: top.Path, Err: err})
	}
	realizeDeclarations(t, handed.ID)
	return []*tree.Object{handed}, nil
}

// declareGenerated makes the Applications of the root set what Argo CD generates from the completed template.
func (a argoSpec) declareGenerated(ctx context.Context, t *tree.Tree, template map[string]any) error {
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
		// One that the set may not update is from an earlier template.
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

// realizeDeclarations leaves as a declaration only what restates another object, as a root that manages itself does.
func realizeDeclarations(t *tree.Tree, root object.ID) {
	nodes, taken := map[string]*tree.Node{}, map[object.ID]bool{root: true}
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
		t.Objects = append(t.Objects, &tree.Object{
			Manifest: object.Manifest{Unstructured: &unstructured.Unstructured{Object: object.Unstructured(declaration.Manifest)}, Origin: origin},
			ID:       declaration.ID, Claimants: []*tree.Node{parent},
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
		mapAt(fields, "syncPolicy")["applicationsSync"] = map[bool]string{true: "create-update", false: "create-only"}[node.Set.MayUpdate]
	}
}

// argoSpec is the spec of an Application, or of a set's template.
type argoSpec struct {
	fields    map[string]any
	root      tree.Root
	sensitive map[string]any
	// nodes are the applications that it stands for.
	nodes []*tree.Node
}

func (a argoSpec) setIgnored(rules []spec.IgnoreDifference) {
	const key = "ignoreDifferences"
	if stated := object.Unstructured(map[string]any{key: rules})[key]; len(rules) == 0 {
		delete(a.fields, key)
	} else if !object.SameButForZeros(stated, a.fields[key]) {
		a.fields[key] = stated
	}
}

// complete adds what Argo CD requires, and what the configuration says beside the manifest.
func (a argoSpec) complete() error {
	if object.String(a.fields, "project") == "" {
		a.fields["project"] = "default"
	}
	destination := mapAt(a.fields, "destination")
	if a.root.Templated {
		if destination["name"] == nil && destination["server"] == nil {
			destination["server"] = spec.HomeClusterServer
		}
		destination["namespace"] = cmp.Or(object.String(destination, "namespace"), spec.Destination{}.DefaultNamespace())
	}
	a.completePolicy()
	return a.completeSources()
}

func (a argoSpec) completePolicy() {
	stated := a.root.Policy
	own := spec.DefaultPolicy()
	if !a.root.Templated {
		// A template may have text where a number goes. Its policy is then as good as none.
		application, _ := spec.FromManifest(map[string]any{"spec": map[string]any{"syncPolicy": a.fields["syncPolicy"]}})
		own = application.Policy
	}
	policy, fields := stated.Over(own), mapAt(a.fields, "syncPolicy")
	if options := SyncOptions(policy, a.root.Templated && a.fields["ignoreDifferences"] != nil); len(options) > 0 {
		fields["syncOptions"] = options
	}
	if stated.Retry != nil {
		fields["retry"] = stated.Retry
	}
	switch {
	case a.root.Policy.Automates() && fields["automated"] == nil:
		fields["automated"] = map[string]any{"prune": policy.Prune, "selfHeal": policy.SelfHeal, "allowEmpty": policy.AllowEmpty}
	case a.root.Policy.Automates():
		delete(object.Map(fields, "automated"), "enabled")
	case stated.Automated != nil:
		delete(fields, "automated")
	}
	for name, setting := range map[string]*bool{"prune": stated.Prune, "selfHeal": stated.SelfHeal, "allowEmpty": stated.AllowEmpty} {
		if automated := object.Map(fields, "automated"); automated != nil && setting != nil {
			automated[name] = *setting
		}
	}
	if a.fields["syncPolicy"] = object.Unstructured(fields); len(fields) == 0 {
		delete(a.fields, "syncPolicy")
	}
}

// SyncOptions returns the options under which Argo CD does what a plan shows. That leaves ignored fields alone.
func SyncOptions(policy spec.Policy, ignores bool) []string {
	options := slices.Clone(policy.SyncOptions)
	if policy.CreateNamespace != (spec.Option("CreateNamespace", options) == "true") {
		options = slices.DeleteFunc(options, func(option string) bool { return strings.HasPrefix(option, "CreateNamespace=") })
		options = append(options, "CreateNamespace="+strconv.FormatBool(policy.CreateNamespace))
	}
	if ignores && spec.Option("RespectIgnoreDifferences", options) == "" {
		options = append(options, "RespectIgnoreDifferences=true")
	}
	return options
}
