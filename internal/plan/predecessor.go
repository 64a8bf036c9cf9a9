package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// predecessorWarnings say what a move does to the objects that are there.
func predecessorWarnings(t *tree.Tree, from owner.Predecessor) []tree.Warning {
	if from == (owner.Predecessor{}) {
		return nil
	}
	warning := tree.Warning{Path: t.Root.Name(), Summary: "This moves in", Detail: fmt.Sprintf(
		"It takes over %s. The plan shows objects as new, and the apply updates those that exist in place. What the sources do not render stays, with no owner.", from)}
	switch {
	case continues(t, from):
	case from.Release != "":
		warning.Summary, warning.Detail = "The sources have another release", fmt.Sprintf(
			"This was %s. A chart that names its objects after the release would be installed a second time, without the first one's data. "+
				"Set helm.release_name = %q and destination.namespace = %q.", from, from.Release, from.Namespace)
	default:
		warning.Summary, warning.Detail = "The sources lack the moved object", fmt.Sprintf("They do not render %s. It stays in the cluster, with no owner.", from)
	}
	return []tree.Warning{warning}
}

// continues reports whether a tree has the predecessor's object or release, in any cluster.
func continues(t *tree.Tree, from owner.Predecessor) bool {
	if from.Release == "" {
		return slices.ContainsFunc(t.Objects, func(obj *tree.Object) bool {
			id := obj.ID
			id.Cluster = ""
			return id == from.Object
		})
	}
	for _, node := range t.Nodes {
		for _, source := range node.Spec.Sources {
			helm := cmp.Or(source.Helm, &spec.Helm{})
			if cmp.Or(helm.ReleaseName, node.Spec.Name) == from.Release && cmp.Or(helm.Namespace, node.Spec.Destination.DefaultNamespace()) == from.Namespace {
				return true
			}
		}
	}
	return false
}

// Running returns the manifest of an Application or an ApplicationSet that stands by itself in the home cluster.
func (r *Run) Running(ctx context.Context, kind schema.GroupKind, namespace, name string) (*unstructured.Unstructured, error) {
	id := object.ID{Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
	manifest := &unstructured.Unstructured{}
	manifest.SetGroupVersionKind(kind.WithVersion(spec.ArgoCDVersion))
	manifest.SetNamespace(namespace)
	manifest.SetName(name)
	live, err := r.live(ctx, id, manifest)
	if live == nil {
		return nil, cmp.Or(err, hint.With(fmt.Errorf("the cluster has neither a record nor %s", id), "Check the namespace and the name."))
	}
	if _, parent := owner.Deliverer(live); parent != "" && parent != name || owner.Of(live) != "" {
		return nil, hint.With(fmt.Errorf("%s %s", id, owner.Describe(live)), "Import that one, or take this one out of it first.")
	}
	annotations := live.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	if len(annotations) > 0 {
		manifest.SetAnnotations(annotations)
	}
	manifest.SetLabels(live.GetLabels())
	manifest.Object["spec"] = live.Object["spec"]
	return manifest, nil
}
