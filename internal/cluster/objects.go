package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/owner"
)

// Resources that every cluster serves.
var (
	Namespaces = Resource{GroupVersionResource: corev1.SchemeGroupVersion.WithResource("namespaces"), Kind: object.Namespace.Kind}
	Secrets    = Resource{GroupVersionResource: corev1.SchemeGroupVersion.WithResource("secrets"), Kind: object.Secret.Kind, Namespaced: true}
)

// Query selects objects of one kind.
type Query struct {
	Resource Resource
	// Namespace is empty for all namespaces.
	Namespace string
	Labels    string
	Fields    string
}

func (q Query) options() metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: q.Labels, FieldSelector: q.Fields}
}

// List returns the objects of a query, and the version to watch from. A kind that
// has gone since discovery has no objects.
func (c *Client) List(ctx context.Context, query Query) (items []unstructured.Unstructured, version string, err error) {
	list, err := c.dynamic.Resource(query.Resource.GroupVersionResource).Namespace(query.Namespace).List(ctx, query.options())
	if apierrors.IsNotFound(err) {
		return nil, "", nil
	} else if err != nil {
		return nil, "", c.Explain(fmt.Errorf("listing %s: %w", query.Resource.GroupResource(), err))
	}
	return list.Items, list.GetResourceVersion(), nil
}

// ListMetadata is List for callers that need only names, labels and annotations.
func (c *Client) ListMetadata(ctx context.Context, query Query) ([]*unstructured.Unstructured, error) {
	list, err := c.metadata.Resource(query.Resource.GroupVersionResource).Namespace(query.Namespace).List(ctx, query.options())
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, c.Explain(fmt.Errorf("listing %s: %w", query.Resource.GroupResource(), err))
	}
	items := make([]*unstructured.Unstructured, len(list.Items))
	for i, item := range list.Items {
		obj := &unstructured.Unstructured{}
		obj.SetGroupVersionKind(query.Resource.GroupVersion().WithKind(query.Resource.Kind))
		obj.SetNamespace(item.Namespace)
		obj.SetName(item.Name)
		obj.SetLabels(item.Labels)
		obj.SetAnnotations(item.Annotations)
		obj.SetOwnerReferences(item.OwnerReferences)
		obj.SetDeletionTimestamp(item.DeletionTimestamp)
		items[i] = obj
	}
	return items, nil
}

// Get returns an object, or nil if the server says that it is not found.
func (c *Client) Get(ctx context.Context, resource Resource, namespace, name string) (*unstructured.Unstructured, error) {
	live, err := c.in(resource, namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return live, c.Explain(err)
}

// Create creates obj, and fails if it exists.
func (c *Client) Create(ctx context.Context, resource Resource, obj *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	live, err := c.in(resource, obj.GetNamespace()).Create(ctx, obj, metav1.CreateOptions{FieldManager: owner.FieldManager})
	return live, c.Explain(err)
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
func (c *Client) PatchMetadata(ctx context.Context, resource Resource, live *unstructured.Unstructured, patch MetadataPatch) (*unstructured.Unstructured, error) {
	body := object.Canonical(map[string]MetadataPatch{"metadata": patch})
	patched, err := c.in(resource, live.GetNamespace()).Patch(ctx, live.GetName(), types.MergePatchType, []byte(body),
		metav1.PatchOptions{FieldManager: owner.FieldManager})
	return patched, c.Explain(err)
}

// Delete deletes live, and never another object that has since taken its name.
func (c *Client) Delete(ctx context.Context, resource Resource, live *unstructured.Unstructured, propagation metav1.DeletionPropagation) error {
	err := c.in(resource, live.GetNamespace()).Delete(ctx, live.GetName(), metav1.DeleteOptions{
		Preconditions:     metav1.NewUIDPreconditions(string(live.GetUID())),
		PropagationPolicy: &propagation,
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return c.Explain(err)
}

func (c *Client) in(resource Resource, namespace string) dynamic.ResourceInterface {
	return c.dynamic.Resource(resource.GroupVersionResource).Namespace(namespace)
}

// ImplicitNamespace returns a Namespace that is made only to hold something else.
func ImplicitNamespace(name string) *unstructured.Unstructured {
	namespace := &unstructured.Unstructured{}
	namespace.SetAPIVersion(Namespaces.APIVersion())
	namespace.SetKind(Namespaces.Kind)
	namespace.SetName(name)
	namespace.SetAnnotations(map[string]string{owner.HoldKey: owner.Implicit})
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
