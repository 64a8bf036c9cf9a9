package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/owner"
)

// Apply sends obj by server-side apply, taking its fields from other managers.
func (c *Client) Apply(ctx context.Context, resource Resource, obj *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	live, err := c.in(resource, obj.GetNamespace()).Patch(ctx, obj.GetName(), types.ApplyPatchType, []byte(object.Canonical(obj.Object)),
		metav1.PatchOptions{FieldManager: owner.FieldManager, Force: new(true)})
	if refused := refusedNulls(err); len(refused) > 0 {
		if pruned := obj.DeepCopy(); dropNulls(pruned.Object, "", refused) {
			return c.Apply(ctx, resource, pruned)
		}
	}
	return live, c.Explain(err)
}

// refusedNulls returns the fields of a custom resource that may not be null. A create
// drops such a null and server-side apply refuses it. Only the server knows which they
// are: elsewhere, as in a chart's values, a null has a meaning.
func refusedNulls(err error) map[string]bool {
	var status *apierrors.StatusError
	if !apierrors.IsInvalid(err) || !errors.As(err, &status) || status.ErrStatus.Details == nil {
		return nil
	}
	refused := map[string]bool{}
	for _, cause := range status.ErrStatus.Details.Causes {
		if strings.HasPrefix(cause.Message, `Invalid value: "null"`) {
			refused["."+cause.Field] = true
		}
	}
	return refused
}

func dropNulls(value any, path string, refused map[string]bool) (dropped bool) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			dropped = dropNulls(item, fmt.Sprintf("%s[%d]", path, i), refused) || dropped
		}
	case map[string]any:
		for name, item := range value {
			if item == nil && refused[path+"."+name] {
				delete(value, name)
				dropped = true
			}
			dropped = dropNulls(item, path+"."+name, refused) || dropped
		}
	}
	return dropped
}
