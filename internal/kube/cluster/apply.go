package cluster

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Apply sends obj by server-side apply, taking its fields from other managers.
func (c *Client) Apply(
	ctx context.Context, resource Resource, obj *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	return c.apply(ctx, resource, obj, nil)
}

func (c *Client) apply(
	ctx context.Context, resource Resource, obj *unstructured.Unstructured, dryRun []string,
) (*unstructured.Unstructured, error) {
	forced := metav1.PatchOptions{Force: new(true), DryRun: dryRun}
	obj = obj.DeepCopy()
	if object.IsBuiltIn(resource.Group) {
		spellKeys(obj.Object)
	}
	live, err := c.patch(ctx, resource, obj, types.ApplyPatchType, obj.Object, forced)
	for dropNullItems(obj, err) {
		live, err = c.patch(ctx, resource, obj, types.ApplyPatchType, obj.Object, forced)
	}
	// Dropping a null may empty the map around it, which is then refused in its turn.
	mended := sets.New[string]()
	for refused := refusedNulls(err); !mended.IsSuperset(refused); refused = refusedNulls(err) {
		mended = mended.Union(refused)
		emptied := mendNulls(obj.Object, "", "", refused)
		if len(emptied) > 0 {
			live, err = c.patch(ctx, resource, obj, types.JSONPatchType, emptied, metav1.PatchOptions{DryRun: dryRun})
			// A dry run has emptied nothing, so the apply that would follow cannot be checked.
			if err != nil || dryRun != nil {
				return live, err
			}
			obj.SetResourceVersion(live.GetResourceVersion())
		}
		live, err = c.patch(ctx, resource, obj, types.ApplyPatchType, obj.Object, forced)
	}
	return live, err
}

// refusedNulls returns the fields of a custom resource that may not be null. A create
// drops such a null and server-side apply refuses it. Only the server knows which they
// are: elsewhere, as in a chart's values, a null has a meaning.
func refusedNulls(err error) sets.Set[string] {
	refused := sets.New[string]()
	for _, cause := range CausesOf(err) {
		if strings.HasPrefix(cause.Message, `Invalid value: "null"`) {
			refused.Insert("." + cause.Field)
		}
	}
	return refused
}

// emptying is a JSON patch operation that empties a map.
type emptying struct {
	Op    string   `json:"op"`
	Path  string   `json:"path"`
	Value struct{} `json:"value"`
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// mendNulls drops the refused nulls from value. Server-side apply also makes a null of
// a map that loses its last key, so it returns how to empty those beforehand.
func mendNulls(value any, path, pointer string, refused sets.Set[string]) (emptied []emptying) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			itemPath, itemPointer := fmt.Sprintf("%s[%d]", path, i), fmt.Sprintf("%s/%d", pointer, i)
			emptied = append(emptied, mendNulls(item, itemPath, itemPointer, refused)...)
		}
	case map[string]any:
		for name, item := range value {
			if item == nil && refused.Has(path+"."+name) {
				delete(value, name)
			}
			emptied = append(emptied, mendNulls(item, path+"."+name, pointer+"/"+pointerEscapes.Replace(name), refused)...)
		}
		if len(value) == 0 && refused.Has(path) {
			emptied = append(emptied, emptying{Op: "replace", Path: pointer})
		}
	}
	return emptied
}
