package cluster

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/dynamic"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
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
	var list struct {
		metav1.TypeMeta
		Metadata metav1.ListMeta  `json:"metadata"`
		Items    []map[string]any `json:"items"`
	}
	// The dynamic client would parse the answer four times.
	err = c.Read(ctx, func() error {
		resource, namespace := query.Resource, query.Resource.scope(query.Namespace)
		root := "/apis"
		if resource.Group == "" {
			root = "/api"
		}
		answer := c.raw.Get().AbsPath(root, resource.APIVersion()).NamespaceIfScoped(namespace, namespace != "").Resource(resource.Resource).
			SpecificallyVersionedParams(new(query.options()), metav1.ParameterCodec, metav1.SchemeGroupVersion).Do(ctx)
		if body, _ := answer.Raw(); answer.Error() == nil {
			return kubejson.Unmarshal(body, &list)
		}
		return answer.Error()
	})
	if apierrors.IsNotFound(err) {
		return nil, "", nil
	} else if err != nil {
		return nil, "", fmt.Errorf("listing %s: %w", query.Resource.GroupResource(), err)
	}
	for _, fields := range list.Items {
		// The items of a built-in kind do not say what they are.
		item := unstructured.Unstructured{Object: fields}
		if item.GetKind() == "" {
			item.SetAPIVersion(list.APIVersion)
			item.SetKind(strings.TrimSuffix(list.Kind, "List"))
		}
		items = append(items, item)
	}
	return items, list.Metadata.ResourceVersion, nil
}

// ListMetadata is List for callers that need only names, labels and annotations.
func (c *Client) ListMetadata(ctx context.Context, query Query) ([]*unstructured.Unstructured, error) {
	var list *metav1.PartialObjectMetadataList
	err := c.Read(ctx, func() (err error) {
		list, err = c.metadata.Resource(query.Resource.GroupVersionResource).Namespace(query.Namespace).List(ctx, query.options())
		return err
	})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("listing %s: %w", query.Resource.GroupResource(), err)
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
		obj.SetManagedFields(item.ManagedFields)
		items[i] = obj
	}
	return items, nil
}

// Get returns an object, or nil if the server says that it is not found.
func (c *Client) Get(ctx context.Context, resource Resource, namespace, name string) (live *unstructured.Unstructured, err error) {
	err = c.Read(ctx, func() (err error) {
		live, err = c.in(resource, namespace).Get(ctx, name, metav1.GetOptions{})
		return err
	})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return live, err
}

type dryRunKey struct{}

// AsDryRun returns a context whose creates and patches are checked, and not stored.
func AsDryRun(ctx context.Context) context.Context {
	return context.WithValue(ctx, dryRunKey{}, []string{metav1.DryRunAll})
}

func dryRun(ctx context.Context) []string {
	stages, _ := ctx.Value(dryRunKey{}).([]string)
	return stages
}

// Create creates obj, and fails if it exists.
func (c *Client) Create(ctx context.Context, resource Resource, obj *unstructured.Unstructured) (live *unstructured.Unstructured, err error) {
	err = c.Write(ctx, func() (err error) {
		live, err = c.in(resource, obj.GetNamespace()).Create(ctx, obj, metav1.CreateOptions{FieldManager: owner.FieldManager, DryRun: dryRun(ctx)})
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
func (c *Client) PatchMetadata(ctx context.Context, resource Resource, live *unstructured.Unstructured, patch MetadataPatch) (*unstructured.Unstructured, error) {
	return c.patch(ctx, resource, live, types.MergePatchType, map[string]MetadataPatch{"metadata": patch}, nil)
}

// Merge applies a JSON merge patch to live.
func (c *Client) Merge(ctx context.Context, resource Resource, live *unstructured.Unstructured, patch map[string]any) (*unstructured.Unstructured, error) {
	return c.patch(ctx, resource, live, types.MergePatchType, patch, nil)
}

// DeleteUnchanged deletes live, and answers with a conflict if that has changed since it was read.
func (c *Client) DeleteUnchanged(ctx context.Context, resource Resource, live *unstructured.Unstructured, propagation metav1.DeletionPropagation) error {
	err := c.Write(ctx, func() error {
		return c.in(resource, live.GetNamespace()).Delete(ctx, live.GetName(), metav1.DeleteOptions{
			Preconditions: metav1.NewRVDeletionPrecondition(live.GetResourceVersion()).Preconditions, PropagationPolicy: &propagation,
		})
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (c *Client) patch(ctx context.Context, resource Resource, obj *unstructured.Unstructured, patchType types.PatchType, body any, force *bool) (live *unstructured.Unstructured, err error) {
	text := []byte(object.Canonical(body))
	err = c.Write(ctx, func() (err error) {
		live, err = c.in(resource, obj.GetNamespace()).Patch(ctx, obj.GetName(), patchType, text,
			metav1.PatchOptions{FieldManager: owner.FieldManager, Force: force, DryRun: dryRun(ctx)})
		return err
	})
	return live, err
}

// Delete deletes live, and never another object that has since taken its name.
func (c *Client) Delete(ctx context.Context, resource Resource, live *unstructured.Unstructured, propagation metav1.DeletionPropagation) error {
	err := c.Write(ctx, func() error {
		return c.in(resource, live.GetNamespace()).Delete(ctx, live.GetName(), metav1.DeleteOptions{
			Preconditions:     metav1.NewUIDPreconditions(string(live.GetUID())),
			PropagationPolicy: &propagation,
		})
	})
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) && strings.Contains(err.Error(), "UID") {
		return nil
	}
	return err
}

func (c *Client) in(resource Resource, namespace string) dynamic.ResourceInterface {
	return c.dynamic.Resource(resource.GroupVersionResource).Namespace(resource.scope(namespace))
}

// scope drops the namespace that an object was given before its kind was known to have none.
func (r Resource) scope(namespace string) string {
	if !r.Namespaced {
		return ""
	}
	return namespace
}
