package write

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// sparedClaim is a claim that is kept from going with its owners.
type sparedClaim struct {
	claim  *unstructured.Unstructured
	owners []doomedOwner
	reason string
}

// spareClaims keeps the guarded claims that would go with obj, by making each an owner of itself. The garbage
// collector spares an object that still has an owner. Taking the doomed owner's reference away would not do,
// since its controller may put it back before the deletion.
func spareClaims(
	ctx context.Context, s *session.Session, id object.ID, at live.Endpoint, obj *unstructured.Unstructured,
) ([]sparedClaim, error) {
	if !prune.MayOwnClaims(id) {
		return nil, nil
	}
	var policy spec.Policy
	if entry := s.Inventory.Entry(id); entry.IsRecorded() {
		policy = s.Record().Applications.Nearest(entry.Path()).Policy
	}
	spared, err := claimsToSpare(ctx, at.Client, doomedOwner{resource: at.Resource, obj: obj}, policy)
	if apierrors.IsForbidden(err) {
		if policy.DeleteData || !prune.MayTakeClaims(obj) {
			return nil, nil
		}
		return nil, fmt.Errorf("looking for its claims, which stay without sync_policy.delete_data: %w", err)
	}
	for _, one := range spared {
		itself := metav1.OwnerReference{
			APIVersion: "v1", Kind: object.Claim.Kind, Name: one.claim.GetName(), UID: one.claim.GetUID(),
		}
		err = errors.Join(err, ignoreNotFound(at.Client.AddOwner(ctx, cluster.Claims, one.claim, itself)))
	}
	if err != nil {
		return nil, hint.With(fmt.Errorf("keeping its claims: %w", err), "It was not deleted. Apply again.")
	}
	if len(spared) > 0 {
		s.SparedClaims.Note(id)
	}
	return spared, nil
}

func claimsToSpare(
	ctx context.Context, client *cluster.Client, root doomedOwner, policy spec.Policy,
) ([]sparedClaim, error) {
	claims, err := client.ListMetadata(ctx, cluster.Query{Resource: cluster.Claims, Namespace: root.obj.GetNamespace()})
	if err != nil {
		return nil, err
	}
	doom := cascadeFrom(client, root)
	var spared []sparedClaim
	for _, claim := range claims {
		reason := prune.WhyClaimStays(claim, policy)
		if reason == "" {
			continue
		}
		owners, err := doom.ownersOf(ctx, claim)
		if err != nil {
			return nil, err
		}
		if len(owners) == 0 && prune.IsClaimOf(root.obj, claim) {
			owners = []doomedOwner{root}
		}
		if len(owners) > 0 {
			spared = append(spared, sparedClaim{claim: claim, owners: owners, reason: reason})
		}
	}
	return spared, nil
}

// orphanClaims takes the references that have served their purpose from spared claims, once their owners have gone.
func orphanClaims(
	ctx context.Context, s *session.Session, id object.ID, client *cluster.Client, spared []sparedClaim,
) error {
	for _, one := range spared {
		uids := []types.UID{one.claim.GetUID()}
		for _, doomed := range one.owners {
			uids = append(uids, doomed.obj.GetUID())
			if err := client.AwaitGone(ctx, doomed.resource, doomed.obj); err != nil {
				return fmt.Errorf("waiting for %s to go: %w", object.IDOf(id.Cluster, doomed.obj), err)
			}
		}
		if err := ignoreNotFound(client.RemoveOwners(ctx, cluster.Claims, one.claim, uids)); err != nil {
			return err
		}
		s.Warnings.Addf("The claims of %s are not deleted with it: %s.", s.Inventory.Entry(id).ShownID(), one.reason)
	}
	return nil
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
