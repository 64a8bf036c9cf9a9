package cluster

import (
	"cmp"
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
)

// Create creates obj, and fails if it exists.
func (c *Client) Create(
	ctx context.Context, resource Resource, obj *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	return c.create(ctx, resource, obj, nil)
}

func (c *Client) create(
	ctx context.Context, resource Resource, obj *unstructured.Unstructured, dryRun []string,
) (live *unstructured.Unstructured, err error) {
	options := metav1.CreateOptions{FieldManager: owner.FieldManager, DryRun: dryRun}
	err = c.Write(ctx, func() (err error) {
		live, err = c.in(resource, obj.GetNamespace()).Create(ctx, obj, options)
		return err
	})
	return live, err
}

// MetadataPatch is a JSON merge patch of an object's metadata. A nil annotation is removed.
type MetadataPatch struct {
	// ResourceVersion and UID are preconditions.
	ResourceVersion string                      `json:"resourceVersion,omitempty"`
	UID             types.UID                   `json:"uid,omitempty"`
	Labels          map[string]string           `json:"labels,omitempty"`
	Annotations     map[string]*string          `json:"annotations,omitempty"`
	ManagedFields   []metav1.ManagedFieldsEntry `json:"managedFields,omitempty"`
}

// PatchMetadata patches the metadata of live.
func (c *Client) PatchMetadata(
	ctx context.Context, resource Resource, live *unstructured.Unstructured, patch MetadataPatch,
) (*unstructured.Unstructured, error) {
	body := map[string]MetadataPatch{"metadata": patch}
	return c.patch(ctx, resource, live, types.MergePatchType, body, metav1.PatchOptions{})
}

// Merge applies a JSON merge patch to live.
func (c *Client) Merge(
	ctx context.Context, resource Resource, live *unstructured.Unstructured, patch map[string]any,
) (*unstructured.Unstructured, error) {
	return c.patch(ctx, resource, live, types.MergePatchType, patch, metav1.PatchOptions{})
}

// AddOwner gives a built-in object one more owner reference.
func (c *Client) AddOwner(
	ctx context.Context, resource Resource, live *unstructured.Unstructured, reference metav1.OwnerReference,
) error {
	return c.patchOwners(ctx, resource, live, reference)
}

// RemoveOwners takes the references to these owners from a built-in object.
func (c *Client) RemoveOwners(
	ctx context.Context, resource Resource, live *unstructured.Unstructured, owners []types.UID,
) error {
	var removals []any
	for _, uid := range owners {
		removals = append(removals, map[string]any{"$patch": "delete", "uid": uid})
	}
	return c.patchOwners(ctx, resource, live, removals...)
}

// patchOwners merges by the owners' UIDs, so it cannot conflict with a controller that edits the list.
func (c *Client) patchOwners(
	ctx context.Context, resource Resource, live *unstructured.Unstructured, items ...any,
) error {
	body := map[string]any{"metadata": map[string]any{"uid": live.GetUID(), "ownerReferences": items}}
	_, err := c.patch(ctx, resource, live, types.StrategicMergePatchType, body, metav1.PatchOptions{})
	return err
}

func (c *Client) patch(
	ctx context.Context, resource Resource, obj *unstructured.Unstructured,
	patchType types.PatchType, body any, options metav1.PatchOptions,
) (live *unstructured.Unstructured, err error) {
	text := []byte(object.Canonical(body))
	options.FieldManager = cmp.Or(options.FieldManager, owner.FieldManager)
	err = c.Write(ctx, func() (err error) {
		live, err = c.in(resource, obj.GetNamespace()).Patch(ctx, obj.GetName(), patchType, text, options)
		return err
	})
	return live, err
}

// Delete deletes live, and never another object that has since taken its name.
func (c *Client) Delete(
	ctx context.Context, resource Resource, live *unstructured.Unstructured, propagation metav1.DeletionPropagation,
) error {
	err := c.delete(ctx, resource, live, metav1.DeleteOptions{
		Preconditions:     metav1.NewUIDPreconditions(string(live.GetUID())),
		PropagationPolicy: &propagation,
	})
	isAnotherObject := apierrors.IsConflict(err) && strings.Contains(err.Error(), "UID")
	if isAnotherObject {
		return nil
	}
	return err
}

// DeleteUnchanged deletes live, and answers with a conflict if that has changed since it was read.
func (c *Client) DeleteUnchanged(
	ctx context.Context, resource Resource, live *unstructured.Unstructured, propagation metav1.DeletionPropagation,
) error {
	return c.delete(ctx, resource, live, metav1.DeleteOptions{
		Preconditions:     metav1.NewRVDeletionPrecondition(live.GetResourceVersion()).Preconditions,
		PropagationPolicy: &propagation,
	})
}

// delete succeeds if the object is not found.
func (c *Client) delete(
	ctx context.Context, resource Resource, live *unstructured.Unstructured, options metav1.DeleteOptions,
) error {
	err := c.Write(ctx, func() error {
		return c.in(resource, live.GetNamespace()).Delete(ctx, live.GetName(), options)
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
