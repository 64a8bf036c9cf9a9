package cluster

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// DryRun has the API server check writes. It has no way to store one.
type DryRun struct{ client *Client }

// DryRun returns the checks of the client's writes.
func (c *Client) DryRun() DryRun { return DryRun{c} }

var dryRunAll = []string{metav1.DryRunAll}

// Create returns what Client.Create would.
func (d DryRun) Create(
	ctx context.Context, resource Resource, obj *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	return d.client.create(ctx, resource, obj, dryRunAll)
}

// Apply returns what Client.Apply would.
func (d DryRun) Apply(
	ctx context.Context, resource Resource, obj *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	return d.client.apply(ctx, resource, obj, dryRunAll)
}

// ReplaceSpec returns what the server would make of live if spec were its whole spec.
func (d DryRun) ReplaceSpec(
	ctx context.Context, resource Resource, live *unstructured.Unstructured, spec any,
) (*unstructured.Unstructured, error) {
	operations := []map[string]any{{"op": "add", "path": "/spec", "value": spec}}
	return d.client.patch(ctx, resource, live, types.JSONPatchType, operations, metav1.PatchOptions{DryRun: dryRunAll})
}

// ApplyAs returns what Client.ApplyAs would.
func (d DryRun) ApplyAs(
	ctx context.Context, manager string, resource Resource, obj *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	options := metav1.PatchOptions{FieldManager: manager, Force: new(true), DryRun: dryRunAll}
	return d.client.patch(ctx, resource, obj, types.ApplyPatchType, obj.Object, options)
}
