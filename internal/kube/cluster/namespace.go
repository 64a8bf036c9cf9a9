package cluster

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
)

// ImplicitNamespace returns a Namespace that is made only to hold something else.
func ImplicitNamespace(name string) *unstructured.Unstructured {
	namespace := &unstructured.Unstructured{}
	namespace.SetAPIVersion(Namespaces.APIVersion())
	namespace.SetKind(Namespaces.Kind)
	namespace.SetName(name)
	namespace.SetAnnotations(map[string]string{owner.DisclaimerKey: owner.Implicit})
	return namespace
}

// EnsureControlNamespace makes a namespace that belongs to no resource, if it is missing.
// Credentials that may not make one can still use one that is there.
func (c *Client) EnsureControlNamespace(ctx context.Context, name string) error {
	_, err := c.Create(ctx, Namespaces, ImplicitNamespace(name))
	if err == nil || apierrors.IsAlreadyExists(err) {
		return nil
	}
	if live, getErr := c.Get(ctx, Namespaces, "", name); live != nil || apierrors.IsForbidden(getErr) {
		return nil
	}
	return fmt.Errorf("creating the control namespace: %w", err)
}
