package remove

import (
	"cmp"
	"context"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
)

// setAsideGenerated stores the generated values apart from the record, if a removal would leave data whose password
// stands in no object.
func (r Remover) setAsideGenerated(ctx context.Context, request Request) error {
	s, rec := r.Session, r.Session.Record()
	decision, isNeeded := request.Situation.DeletesInlinePassword(request.Decisions)
	if !isNeeded {
		return nil
	}
	client, err := s.Reader.Clusters.Client(ctx, cluster.Home)
	if err != nil {
		return err
	}
	records := store.Store{Client: client}
	aside := &store.SetAside{Values: rec.Vault.Generated}
	if rec.Lost || len(aside.Values) == 0 {
		if aside, err = r.withHolders(ctx, records, request.Decisions); aside == nil {
			return err
		}
	}
	if err := records.SaveGenerated(ctx, rec.ID, *aside); err != nil {
		return err
	}
	s.Warnings.Addf("%s has a generated value, which may be the password to claims that stay. "+
		"It is kept in the Secret %s/%s, for the next application of this name.",
		s.Inventory.Entry(decision.ID).ShownID(), rec.ControlNamespace(), store.GeneratedName(rec.ID))
	return nil
}

// withHolders returns what is set aside already, with the objects that are about to take a generated value along.
// After the loss of the record only they have it, and nothing but a render can tell it from their other text.
// The result is nil if none of them exists.
func (r Remover) withHolders(
	ctx context.Context, records store.Store, decisions []prune.Decision,
) (*store.SetAside, error) {
	s := r.Session
	var holders []store.Holder
	for _, decision := range decisions {
		if obj := s.Live.Get(decision.ID); obj != nil && decision.DeletesInlinePassword() {
			kept := object.WithoutServerState(obj)
			holder := store.Holder{ID: decision.ID, Rotation: s.Record().Ledger.Rotation, Object: kept.Object}
			holders = append(holders, holder)
		}
	}
	if len(holders) == 0 {
		return nil, nil
	}
	// An earlier attempt may have deleted other holders.
	aside, err := records.LoadGenerated(ctx, s.Record().ID)
	if err != nil {
		return nil, err
	}
	aside = cmp.Or(aside, &store.SetAside{})
	aside.Holders = record.Replace(aside.Holders, holders, func(holder store.Holder) bool {
		return slices.ContainsFunc(holders, func(newer store.Holder) bool { return newer.ID == holder.ID })
	})
	return aside, nil
}
