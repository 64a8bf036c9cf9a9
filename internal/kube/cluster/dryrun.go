package cluster

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// DryRun has the API server check writes. It has no way to store one.
type DryRun struct{ client *Client }

// DryRun returns the checks of the client's writes.
func (c *Client) DryRun() DryRun { return DryRun{c} }

// Create returns the error that Client.Create would.
func (d DryRun) Create(ctx context.Context, resource Resource, obj *unstructured.Unstructured) error {
	_, err := d.client.create(ctx, resource, obj, []string{metav1.DryRunAll})
	return err
}

// Apply returns the error that Client.Apply would.
func (d DryRun) Apply(ctx context.Context, resource Resource, obj *unstructured.Unstructured) error {
	_, err := d.client.apply(ctx, resource, obj, []string{metav1.DryRunAll})
	return err
}
