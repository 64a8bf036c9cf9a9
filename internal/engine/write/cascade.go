package write

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// doomedOwner is an object that is about to be deleted, or that the garbage collector will delete after it.
type doomedOwner struct {
	resource cluster.Resource
	obj      *unstructured.Unstructured
}

// cascade follows owner references, to tell what the garbage collector deletes after one object.
type cascade struct {
	client *cluster.Client
	// isFlat reports that nothing stands between the object and its claims, so that no other owner is read.
	isFlat bool
	// group is the object's API group.
	group string
	// seen holds nil for an owner that stays.
	seen map[types.UID]*doomedOwner
}

func cascadeFrom(client *cluster.Client, root doomedOwner) cascade {
	return cascade{
		client: client,
		isFlat: object.KindOf(root.obj) == object.StatefulSet,
		group:  root.resource.Group,
		seen:   map[types.UID]*doomedOwner{root.obj.GetUID(): &root},
	}
}

// ownersOf returns those owners of obj that are doomed.
func (c cascade) ownersOf(ctx context.Context, obj *unstructured.Unstructured) ([]doomedOwner, error) {
	var owners []doomedOwner
	for _, reference := range obj.GetOwnerReferences() {
		if _, isSeen := c.seen[reference.UID]; !isSeen && !c.isFlat {
			if err := c.visit(ctx, obj.GetNamespace(), reference); err != nil {
				return nil, err
			}
		}
		if doomed := c.seen[reference.UID]; doomed != nil {
			owners = append(owners, *doomed)
		}
	}
	return owners, nil
}

// visit notes an owner as doomed if all of its own owners are. An owner that may not be read is taken to stay,
// unless it is of a kind that the object's operator is likely to have made.
func (c cascade) visit(ctx context.Context, namespace string, reference metav1.OwnerReference) error {
	c.seen[reference.UID] = nil
	kind := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind)
	if !prune.MayOwnClaims(object.ID{Group: kind.Group, Kind: kind.Kind}) {
		return nil
	}
	resource, err := c.client.Resource(ctx, kind)
	if errors.Is(err, cluster.ErrNotServed) {
		return nil
	}
	if err != nil {
		return err
	}
	obj, err := c.client.Get(ctx, resource, namespace, reference.Name)
	mayBeItsOwn := kind.GroupKind() == object.StatefulSet || kind.Group == c.group
	if apierrors.IsForbidden(err) && !mayBeItsOwn {
		return nil
	}
	if obj == nil || obj.GetUID() != reference.UID {
		return err
	}
	owners, err := c.ownersOf(ctx, obj)
	if len(owners) > 0 && len(owners) == len(obj.GetOwnerReferences()) {
		c.seen[reference.UID] = &doomedOwner{resource: resource, obj: obj}
	}
	return err
}
