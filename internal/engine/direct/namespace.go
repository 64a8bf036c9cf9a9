package direct

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// ensureNamespace makes a destination namespace that is missing. One that something
// else has made is used, and stays that one's.
func (a *applier) ensureNamespace(ctx context.Context, client *cluster.Client, s *step) (err error) {
	if a.survey.hidden[s.ID] {
		if entry := *a.entry(s.ID); entry.UID == "" {
			a.forget(s.ID)
		} else {
			a.setEntry(record.Entry{Item: s.Item, UID: entry.UID})
		}
		return nil
	}
	live := a.survey.get(s.ID)
	if live == nil {
		namespace := cluster.ImplicitNamespace(s.Name)
		owner.Mark(namespace, a.record.ID)
		// Unlike an apply, this cannot undo the work of an application that renders it.
		if live, err = client.Create(ctx, cluster.Namespaces, namespace); apierrors.IsAlreadyExists(err) {
			live, err = client.Get(ctx, cluster.Namespaces, "", s.Name)
		}
		if err != nil {
			return err
		}
	}
	if live == nil || !a.record.Names().Owns(live, a.entry(s.ID).UID) {
		a.forget(s.ID)
		return nil
	}
	if err := a.mark(ctx, client, cluster.Namespaces, live, owner.Implicit); errors.Is(err, errTaken) {
		a.forget(s.ID)
		return nil
	} else if err != nil {
		return err
	}
	a.survey.set(s.ID, live)
	a.setEntry(record.Entry{Item: s.Item, UID: live.GetUID()})
	return nil
}
