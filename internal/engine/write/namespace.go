package write

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// ensureNamespace makes a destination namespace that is missing. A namespace that something else has made
// is used, and does not enter the record.
func ensureNamespace(ctx context.Context, s *session.Session, client *cluster.Client, item record.Item) error {
	s.Journal.Touch(item.ID)
	uid := s.Inventory.Entry(item.ID).UID
	if s.Live.IsForbidden(item.ID) {
		if uid == "" {
			s.Inventory.Forget(item.ID)
		} else {
			s.Inventory.Set(record.Entry{Item: item, UID: uid})
		}
		return nil
	}
	var own *unstructured.Unstructured
	err := cluster.Retry(ctx, RetryWindow, func(bool) (err error) {
		own, err = claimNamespace(ctx, s, client, item)
		return err
	})
	if err != nil {
		return fmt.Errorf("creating %s: %w", item.ID, err)
	}
	if own == nil {
		s.Inventory.Forget(item.ID)
		return nil
	}
	s.Live.Set(item.ID, own)
	s.Inventory.Set(record.Entry{Item: item, UID: own.GetUID()})
	return nil
}

// claimNamespace returns the Namespace, marked as implicit, or nil if it is not the resource's.
func claimNamespace(
	ctx context.Context, s *session.Session, client *cluster.Client, item record.Item,
) (namespace *unstructured.Unstructured, err error) {
	namespace = s.Live.Get(item.ID)
	if namespace == nil {
		manifest := cluster.ImplicitNamespace(item.Name)
		owner.Mark(manifest, s.Record().ID)
		// Unlike an apply, a create cannot undo the work of an application that renders the Namespace.
		namespace, err = client.Create(ctx, cluster.Namespaces, manifest)
		if apierrors.IsAlreadyExists(err) {
			namespace, err = client.Get(ctx, cluster.Namespaces, "", item.Name)
		}
		if err != nil {
			return nil, err
		}
	}
	if namespace == nil || !s.Record().Names().Owns(namespace, s.Inventory.Entry(item.ID).UID) {
		return nil, nil
	}
	err = s.Owners.Mark(ctx, live.Endpoint{Client: client, Resource: cluster.Namespaces}, namespace, owner.Implicit)
	if errors.Is(err, session.ErrTaken) {
		return nil, nil
	}
	return namespace, err
}
