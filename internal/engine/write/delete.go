package write

import (
	"cmp"
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
)

// propagations are by the value of the sync option PrunePropagationPolicy.
var propagations = map[string]metav1.DeletionPropagation{
	"foreground": metav1.DeletePropagationForeground,
	"background": metav1.DeletePropagationBackground,
	"orphan":     metav1.DeletePropagationOrphan,
}

// Delete deletes obj, the live object of the entry with this id, unless another resource has taken it.
// It waits until the object has gone. The claims that it owns stay, unless the policy lets data be deleted.
// propagation is a value of the sync option PrunePropagationPolicy, or empty.
func Delete(
	ctx context.Context, s *session.Session, id object.ID,
	at live.Endpoint, obj *unstructured.Unstructured, propagation string,
) error {
	policy := cmp.Or(propagations[propagation], usualPropagation(at.Resource.Group))
	var spared []sparedClaim
	var err error
	if policy != metav1.DeletePropagationOrphan {
		if spared, err = spareClaims(ctx, s, id, at, obj); err != nil {
			return err
		}
	}
	err = s.Owners.UnlessTaken(ctx, at, obj, func(latest *unstructured.Unstructured, version string) error {
		if version == "" {
			return at.Client.Delete(ctx, at.Resource, latest, policy)
		}
		return at.Client.DeleteUnchanged(ctx, at.Resource, latest, policy)
	})
	if err != nil {
		return err
	}
	if err := wait.Gone(ctx, s.Progress, s.Inventory.Entry(id).ShownID(), at, obj); err != nil {
		return err
	}
	return orphanClaims(ctx, s, id, at.Client, spared)
}

// usualPropagation waits for the pods of a workload, which is gone only when they are. For a kind that the
// garbage collector has yet to discover, waiting for dependents would stall for no gain.
func usualPropagation(group string) metav1.DeletionPropagation {
	if group == "apps" || group == "batch" {
		return metav1.DeletePropagationForeground
	}
	return metav1.DeletePropagationBackground
}
