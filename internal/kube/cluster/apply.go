package cluster

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Apply sends obj by server-side apply, taking its fields from other managers.
func (c *Client) Apply(
	ctx context.Context, resource Resource, obj *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	return c.apply(ctx, resource, obj, nil)
}

func (c *Client) apply(
	ctx context.Context, resource Resource, obj *unstructured.Unstructured, dryRun []string,
) (*unstructured.Unstructured, error) {
	forced := metav1.PatchOptions{Force: new(true), DryRun: dryRun}
	obj = obj.DeepCopy()
	if object.IsBuiltIn(resource.Group) {
		spellKeys(obj.Object)
	}
	live, err := c.patch(ctx, resource, obj, types.ApplyPatchType, obj.Object, forced)
	for dropNullItems(obj, err) {
		live, err = c.patch(ctx, resource, obj, types.ApplyPatchType, obj.Object, forced)
	}
	// Dropping a null may empty the map around it, which is then refused in its turn.
	mended := sets.New[string]()
	for refused := refusedNulls(err); !mended.IsSuperset(refused); refused = refusedNulls(err) {
		mended = mended.Union(refused)
		emptied := mendNulls(obj.Object, "", "", refused)
		if len(emptied) > 0 {
			live, err = c.patch(ctx, resource, obj, types.JSONPatchType, emptied, metav1.PatchOptions{DryRun: dryRun})
			// A dry run has emptied nothing, so the apply that would follow cannot be checked.
			if err != nil || dryRun != nil {
				return live, err
			}
			obj.SetResourceVersion(live.GetResourceVersion())
		}
		live, err = c.patch(ctx, resource, obj, types.ApplyPatchType, obj.Object, forced)
	}
	return live, err
}

// ApplyAs sends some fields of an object by server-side apply, under a field manager of their own.
func (c *Client) ApplyAs(
	ctx context.Context, manager string, resource Resource, obj *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	options := metav1.PatchOptions{FieldManager: manager, Force: new(true)}
	return c.patch(ctx, resource, obj, types.ApplyPatchType, obj.Object, options)
}
