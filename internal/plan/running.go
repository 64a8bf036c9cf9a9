package plan

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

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
