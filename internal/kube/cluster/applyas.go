package cluster

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// ApplyAs sends some fields of an object by server-side apply, under a field manager of their own.
func (c *Client) ApplyAs(
	ctx context.Context, manager string, resource Resource, obj *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	options := metav1.PatchOptions{FieldManager: manager, Force: new(true)}
	return c.patch(ctx, resource, obj, types.ApplyPatchType, obj.Object, options)
}

// ApplyAs returns what Client.ApplyAs would.
func (d DryRun) ApplyAs(
	ctx context.Context, manager string, resource Resource, obj *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	options := metav1.PatchOptions{FieldManager: manager, Force: new(true), DryRun: dryRunAll}
	return d.client.patch(ctx, resource, obj, types.ApplyPatchType, obj.Object, options)
}
