package cluster

import (
	"context"
	"fmt"
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Resources that every cluster serves.
var (
	Namespaces = Resource{
		GroupVersionResource: corev1.SchemeGroupVersion.WithResource("namespaces"), Kind: object.Namespace.Kind,
	}
	Secrets = Resource{
		GroupVersionResource: corev1.SchemeGroupVersion.WithResource("secrets"), Kind: object.Secret.Kind, Namespaced: true,
	}
	ConfigMaps = Resource{
		GroupVersionResource: corev1.SchemeGroupVersion.WithResource("configmaps"), Kind: "ConfigMap", Namespaced: true,
	}
	Claims = Resource{
		GroupVersionResource: corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims"),
		Kind:                 object.Claim.Kind, Namespaced: true,
	}
)

// Query selects objects of one kind.
type Query struct {
	Resource Resource
	// Namespace is empty for all namespaces.
	Namespace string
	Labels    string
	Fields    string
}

// ByName returns the query for one object.
func ByName(resource Resource, namespace, name string) Query {
	selector := fields.OneTermEqualSelector("metadata.name", name)
	return Query{Resource: resource, Namespace: namespace, Fields: selector.String()}
}

func (q Query) options() metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: q.Labels, FieldSelector: q.Fields}
}

// List returns the objects of a query, and the version to watch from. A kind that
// has gone since discovery has no objects.
func (c *Client) List(ctx context.Context, query Query) (items []unstructured.Unstructured, version string, err error) {
	err = c.Read(ctx, func() (err error) {
		items, version, err = decodeList(c.listRequest(query).Do(ctx))
		return err
	})
	if apierrors.IsNotFound(err) {
		return nil, "", nil
	} else if err != nil {
		return nil, "", fmt.Errorf("listing %s: %w", query.Resource.GroupResource(), err)
	}
	return items, version, nil
}

// listRequest passes by the dynamic client, which would parse the answer four times.
func (c *Client) listRequest(query Query) *rest.Request {
	resource, namespace := query.Resource, query.Resource.scope(query.Namespace)
	root := "/apis"
	if resource.Group == "" {
		root = "/api"
	}
	return c.api.raw.Get().AbsPath(root, resource.APIVersion()).
		NamespaceIfScoped(namespace, namespace != "").Resource(resource.Resource).
		SpecificallyVersionedParams(new(query.options()), metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

func decodeList(answer rest.Result) (items []unstructured.Unstructured, version string, err error) {
	if err := answer.Error(); err != nil {
		return nil, "", err
	}
	var list struct {
		metav1.TypeMeta
		Metadata metav1.ListMeta  `json:"metadata"`
		Items    []map[string]any `json:"items"`
	}
	body, _ := answer.Raw()
	if err := kubejson.Unmarshal(body, &list); err != nil {
		return nil, "", err
	}
	for _, content := range list.Items {
		// The items of a built-in kind do not say what they are.
		item := unstructured.Unstructured{Object: content}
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
	lister := c.api.metadata.Resource(query.Resource.GroupVersionResource).Namespace(query.Namespace)
	// With a limit, a server that cannot fill its cache of the kind answers from etcd.
	options := query.options()
	options.Limit = math.MaxInt32
	err := c.Read(ctx, func() (err error) {
		list, err = lister.List(ctx, options)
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
		obj.SetUID(item.UID)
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
func (c *Client) Get(
	ctx context.Context, resource Resource, namespace, name string,
) (live *unstructured.Unstructured, err error) {
	err = c.Read(ctx, func() (err error) {
		live, err = c.in(resource, namespace).Get(ctx, name, metav1.GetOptions{})
		return err
	})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return live, err
}

func (c *Client) in(resource Resource, namespace string) dynamic.ResourceInterface {
	return c.api.dynamic.Resource(resource.GroupVersionResource).Namespace(resource.scope(namespace))
}

// scope drops the namespace that an object was given before its kind was known to have none.
func (r Resource) scope(namespace string) string {
	if !r.Namespaced {
		return ""
	}
	return namespace
}
