// Package translation holds what the translations for all controllers share.
package translation

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Environment answers what a translation has to know beyond the tree. Its answers are pinned.
type Environment interface {
	// Revision resolves a source that only lends its files.
	Revision(ctx context.Context, source spec.Source) (string, error)
	// RefName returns the full name of a branch or a tag, or "" for any other revision.
	RefName(ctx context.Context, repoURL, targetRevision string) (string, error)
	// Repositories lists the repository Secrets of the control namespace.
	Repositories(ctx context.Context) ([]spec.Repository, error)
	// SensitiveValues are placeholders, except in the real render.
	SensitiveValues() map[string]any
	// SensitiveParameters are placeholders too, except in the real render.
	SensitiveParameters() map[string]string
}

// UseDirect ends the hint of an error about something that only the direct engine can do.
const UseDirect = `Or use engine = "direct".`

// ForEachOwned visits the rendered applications that the configuration itself states.
// Its error joins one *tree.Error for each visit that fails.
func ForEachOwned(t *tree.Tree, visit func(*tree.Node) error) error {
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

// NewObject makes an object that the controller is given for a node. It changes manifest, and keeps it.
func NewObject(root tree.Root, node *tree.Node, manifest map[string]any) *tree.Object {
	obj := &unstructured.Unstructured{Object: manifest}
	obj.SetNamespace(root.ControlNamespace)
	if len(root.Labels) > 0 {
		obj.SetLabels(labels.Merge(obj.GetLabels(), root.Labels))
	}
	if len(root.Annotations) > 0 {
		obj.SetAnnotations(labels.Merge(obj.GetAnnotations(), root.Annotations))
	}
	return &tree.Object{
		Manifest:  object.Manifest{Unstructured: obj, Origin: object.Origin{File: "the configuration"}},
		ID:        object.IDOf("", obj),
		Claimants: []*tree.Node{node},
		Handling:  record.Handling{HandedTo: root.Engine},
	}
}
