package cluster

import (
	"context"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// Replace changes live into next. It needs only the right to patch. If the metadata differ, the resourceVersion
// of next is a precondition.
func (c *Client) Replace(ctx context.Context, resource Resource, live, next *unstructured.Unstructured) error {
	_, err := c.patch(ctx, resource, live, types.JSONPatchType, replacement(live, next), metav1.PatchOptions{})
	return err
}

// Replace returns the object that Client.Replace would store.
func (d DryRun) Replace(
	ctx context.Context, resource Resource, live, next *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	options := metav1.PatchOptions{DryRun: dryRunAll}
	return d.client.patch(ctx, resource, live, types.JSONPatchType, replacement(live, next), options)
}

// replacement returns a JSON patch of the top-level fields that next changes or lacks.
func replacement(live, next *unstructured.Unstructured) []map[string]any {
	operations := []map[string]any{}
	for name := range live.Object {
		if _, stays := next.Object[name]; !stays {
			operations = append(operations, map[string]any{"op": "remove", "path": "/" + name})
		}
	}
	for name, value := range next.Object {
		if !reflect.DeepEqual(value, live.Object[name]) {
			operations = append(operations, map[string]any{"op": "add", "path": "/" + name, "value": value})
		}
	}
	return operations
}
