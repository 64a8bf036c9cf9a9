// Package handover turns a rendered tree into one for Argo CD or Flux. It adds the
// objects that the controller is given, and marks all others as the controller's to apply.
package handover

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Environment answers what a translation has to know beyond the tree. Its answers are pinned.
type Environment interface {
	// Revision resolves a source that only lends its files.
	Revision(ctx context.Context, source spec.Source) (string, error)
	// RefName returns the full name of a branch or a tag, or "" for any other revision.
	RefName(ctx context.Context, repoURL, targetRevision string) (string, error)
	// Repositories lists the repository Secrets of the control namespace.
	Repositories(ctx context.Context) ([]Repository, error)
	// SensitiveValues are placeholders, except in the real render.
	SensitiveValues() map[string]any
}

// Review returns the revisions that each application is to be delivered at. Flux has them in
// its objects, so an application that has not changed keeps those of before: otherwise every
// commit to its repository would be a change in the plan.
func Review(ctx context.Context, t *tree.Tree, before func(path string) record.Reviewed, mask object.Mask, env Environment) (map[string]record.Reviewed, error) {
	contents := map[*tree.Node][]map[string]any{}
	for _, obj := range slices.Concat(t.Objects, t.Hooks) {
		// State keeps the digest, and a guess at a Secret could be tested against it.
		masked := obj.DeepCopy()
		mask.Apply(obj.ID.Cluster, masked)
		for _, node := range obj.Claimants {
			contents[node] = append(contents[node], masked.Object)
		}
	}
	all := map[string]record.Reviewed{}
	for _, node := range t.Nodes {
		var reviewed record.Reviewed
		for _, resolved := range node.Sources {
			revision := resolved.Revision
			if resolved.Tool == "" && resolved.Source.RepoURL != "" {
				var err error
				if revision, err = env.Revision(ctx, resolved.Source); err != nil {
					return nil, &tree.Error{Path: node.Path, Err: err}
				}
			}
			reviewed.Revisions = append(reviewed.Revisions, revision)
		}
		if t.Root.Engine == spec.Flux && !t.Root.Policy.Automates() {
			reviewed.Content = object.Digest([]any{node.Spec.Digest(), contents[node], layout(t.Root, node, mask, env)})
		}
		if was := before(node.Path); node.Held || was.Content != "" && was.Content == reviewed.Content {
			reviewed = was
		}
		all[node.Path] = reviewed
	}
	return all, nil
}

// layout is what Flux's objects repeat of an application's sources. It would not fit an earlier
// commit: told to read only a file that has since been renamed, Flux prunes what that held.
func layout(root tree.Root, node *tree.Node, mask object.Mask, env Environment) (parts []any) {
	for i, resolved := range node.Sources {
		parts = append(parts, resolved.Tool, resolved.ChartName, spec.Application{Sources: []spec.Source{resolved.Source}}.Digest())
		if resolved.Tool != render.Helm {
			for _, manifest := range resolved.Manifests {
				parts = append(parts, manifest.Origin.File, manifest.GetNamespace())
			}
		} else if secret, _ := valuesSecret(fluxName(node, i), resolved, env.SensitiveValues()); secret != nil {
			// The mask knows it as it is handed over. Translate reports an error.
			masked := hand(root, node, secret)
			mask.Apply(masked.ID.Cluster, masked.Unstructured)
			parts = append(parts, masked.Object)
		}
	}
	return parts
}

// Translate changes a placed tree, which has its Reviewed. Its error joins one *tree.Error for each node that has a fault.
func Translate(ctx context.Context, t *tree.Tree, env Environment) error {
	if err := eachOwn(t, checkSources); err != nil {
		return err
	}
	translate := toArgoCD
	if t.Root.Engine == spec.Flux {
		translate = toFlux
	}
	handed, err := translate(ctx, t, env)
	if err != nil {
		return err
	}
	for _, obj := range slices.Concat(t.Objects, t.Hooks) {
		obj.AppliedBy = t.Root.Engine
	}
	for _, obj := range handed {
		if i := slices.IndexFunc(t.Objects, func(other *tree.Object) bool { return other.ID == obj.ID }); i >= 0 {
			t.Conflicts = append(t.Conflicts, tree.Conflict{First: t.Objects[i].Claim(), Second: obj.Claim()})
		}
		t.Objects = append(t.Objects, obj)
	}
	slices.SortStableFunc(t.Objects, func(a, b *tree.Object) int { return a.ID.Compare(b.ID) })
	return nil
}

// eachOwn visits the rendered applications that the configuration itself states.
func eachOwn(t *tree.Tree, visit func(*tree.Node) error) error {
	var errs []error
	for _, node := range t.Nodes {
		if node.Set != nil || node.Held || !t.Root.Owns(node.Path) {
			continue
		}
		if err := visit(node); err != nil {
			errs = append(errs, &tree.Error{Path: node.Path, Err: err})
		}
	}
	return errors.Join(errs...)
}

const useDirect = `Or use engine = "direct".`

// checkSources refuses what a controller cannot fetch.
func checkSources(node *tree.Node) error {
	for _, s := range node.Spec.Sources {
		switch {
		case s.RepoURL == "" || len(s.Objects) > 0:
			return hint.With(errors.New("a controller cannot read a source's objects, which only the configuration has"), "Commit them to a repository. "+useDirect)
		case s.Chart == "" && source.IsDirectory(s.RepoURL):
			return hint.With(fmt.Errorf("a controller cannot read %s, a directory of this machine", s.RepoURL), "Give the URL of a repository. "+useDirect)
		case source.Redact(s.RepoURL) != s.RepoURL:
			return hint.With(fmt.Errorf("the URL of %s has a login, and the plan shows what is handed over", source.Redact(s.RepoURL)),
				"Keep the login in a repository Secret, such as that of a gitops_helm_source.")
		}
	}
	return nil
}

// hand makes an object that the controller is given for a node. It takes manifest over.
func hand(root tree.Root, node *tree.Node, manifest map[string]any) *tree.Object {
	obj := &unstructured.Unstructured{Object: manifest}
	obj.SetNamespace(root.ControlNamespace)
	if len(root.Labels) > 0 {
		obj.SetLabels(labels.Merge(obj.GetLabels(), root.Labels))
	}
	if len(root.Annotations) > 0 {
		obj.SetAnnotations(labels.Merge(obj.GetAnnotations(), root.Annotations))
	}
	return &tree.Object{
		Manifest: object.Manifest{Unstructured: obj, Origin: object.Origin{File: "the configuration"}},
		ID:       object.IDOf("", obj), Claimants: []*tree.Node{node}, Handling: record.Handling{HandedTo: root.Engine},
	}
}

// mapAt returns the map under a name, which it adds if there is none.
func mapAt(fields map[string]any, name string) map[string]any {
	if object.Map(fields, name) == nil {
		fields[name] = map[string]any{}
	}
	return object.Map(fields, name)
}

const ociScheme = "oci://"
