package cluster

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// AwaitGone waits until live no longer exists. Its error names the finalizers that hold it.
func (c *Client) AwaitGone(ctx context.Context, resource Resource, live *unstructured.Unstructured) error {
	query := ByName(resource, live.GetNamespace(), live.GetName())
	follower := &departure{last: live}
	err := c.Follow(ctx, query, "", follower)
	if err == nil {
		return nil
	}
	if resource.Kind == object.Namespace.Kind {
		// The conditions of a Namespace say what it still contains.
		for _, condition := range object.Maps(object.Map(follower.last.Object, "status")["conditions"]) {
			if condition["status"] == "True" {
				err = fmt.Errorf("%v: %w", condition["message"], err)
			}
		}
	}
	if finalizers := follower.last.GetFinalizers(); len(finalizers) > 0 {
		return fmt.Errorf("it is held by the finalizer %s: %w", strings.Join(finalizers, ", "), err)
	}
	return err
}

// departure is a Follower that is done once its object has gone. last is the latest state of that object.
type departure struct{ last *unstructured.Unstructured }

func (d *departure) Listed(items []unstructured.Unstructured) bool {
	return len(items) == 0 || d.Changed(&items[0], false)
}

func (d *departure) Changed(obj *unstructured.Unstructured, deleted bool) bool {
	if deleted || obj.GetUID() != d.last.GetUID() {
		return true
	}
	d.last = obj
	return false
}
