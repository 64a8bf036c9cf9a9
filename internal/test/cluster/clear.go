package testcluster

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
)

// Clear deletes the objects, of any kind and namespace, whose names match, and waits until they have gone.
// A custom resource loses its finalizers, since its controller may wait for a server that has stopped.
func (c *Cluster) Clear(ctx context.Context, names *regexp.Regexp) error {
	client, err := metadata.NewForConfig(c.Config)
	if err != nil {
		return err
	}
	// An aggregated API that is down has nothing of the tests'.
	lists, err := c.client.Discovery().ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return err
	}
	deletable := discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "delete"}}, lists)
	resources, err := discovery.GroupVersionResources(deletable)
	if err != nil {
		return err
	}
	// A controller may re-create an object whose owner has yet to go, so this repeats until a round finds nothing.
	return c.await(ctx, "the objects named "+names.String()+" to go", func(context.Context) error {
		var found []string
		for resource := range resources {
			if resource.Resource == "events" {
				continue
			}
			cleared, err := clearResource(ctx, client, resource, names)
			if err != nil {
				return err
			}
			found = append(found, cleared...)
		}
		if len(found) > 0 {
			slices.Sort(found)
			return fmt.Errorf("still there: %s", strings.Join(found, ", "))
		}
		return nil
	})
}

func clearResource(
	ctx context.Context, client metadata.Interface, resource schema.GroupVersionResource, names *regexp.Regexp,
) (found []string, err error) {
	list, err := client.Resource(resource).List(ctx, metav1.ListOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	isCustom := strings.Contains(resource.Group, ".") && !strings.HasSuffix(resource.Group, ".k8s.io")
	for _, item := range list.Items {
		if !names.MatchString(item.Name) {
			continue
		}
		found = append(found, resource.GroupResource().String()+"/"+item.Name)
		objects := client.Resource(resource).Namespace(item.Namespace)
		if isCustom && len(item.Finalizers) > 0 {
			patch := []byte(`{"metadata": {"finalizers": null}}`)
			_, err = objects.Patch(ctx, item.Name, types.MergePatchType, patch, metav1.PatchOptions{})
		}
		if err == nil && item.DeletionTimestamp == nil {
			options := metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}
			err = objects.Delete(ctx, item.Name, options)
		}
		if err != nil && !apierrors.IsNotFound(err) {
			return nil, err
		}
		err = nil
	}
	return found, nil
}
