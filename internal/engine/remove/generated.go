package remove

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
)

// setAsideGenerated stores the generated values apart from the record, if a removal would leave data whose password
// stands in no object.
func (r Remover) setAsideGenerated(ctx context.Context, request Request) error {
	s, rec := r.Session, r.Session.Record()
	decision, isNeeded := request.Situation.DeletesInlinePassword(request.Decisions)
	if !isNeeded || len(rec.Vault.Generated) == 0 {
		return nil
	}
	client, err := s.Reader.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return err
	}
	if err := (store.Store{Client: client}).SaveGenerated(ctx, rec.ID, rec.Vault.Generated); err != nil {
		return err
	}
	s.Warnings.Addf("%s has a generated value, which may be the password to claims that stay. "+
		"It is kept in the Secret %s/%s, for the next application of this name.",
		s.Inventory.Entry(decision.ID).ShownID(), rec.ControlNamespace(), store.GeneratedName(rec.ID))
	return nil
}
