package helm

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// emptyCluster answers lookup with nothing, and notes that it was called.
type emptyCluster struct{ asked bool }

func (c *emptyCluster) GetClientFor(_, _ string) (dynamic.NamespaceableResourceInterface, bool, error) {
	c.asked = true
	return noObjects{}, false, nil
}

// noObjects has the two methods that lookup calls on a cluster-scoped kind.
type noObjects struct {
	dynamic.NamespaceableResourceInterface
}

func (noObjects) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	return nil, apierrors.NewNotFound(schema.GroupResource{}, name)
}

func (noObjects) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	return nil, apierrors.NewNotFound(schema.GroupResource{}, "")
}
