package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
)

// endRename leaves nothing under the former ids, which the finished record no longer knows. The apply
// has not written, and so not marked, the objects of hooks that did not run and of applications that are held.
func (a *applier) endRename(ctx context.Context) error {
	former := a.record.FormerIDs
	a.collect()
	err := forEach(a.record.Entries, func(entry *record.Entry) error {
		if seen := a.survey.get(entry.ID); seen == nil || entry.IsDelegated() || !slices.Contains(former, owner.Of(seen)) {
			return nil
		}
		where, _ := a.survey.where(entry.ID)
		return cluster.Retry(ctx, patience, func(bool) error {
			live, err := where.client.Get(ctx, where.query.Resource, entry.Namespace, entry.Name)
			if live != nil && a.record.Names().Owns(live, entry.UID) {
				err = a.mark(ctx, where.client, where.query.Resource, live, owner.Disclaimer(live))
			}
			if err != nil && !errors.Is(err, errTaken) {
				return fmt.Errorf("marking %s with the new name: %w", entry.ID, redacted(err, entry.Forms, nil))
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	closing, cancel := afterwards(ctx, closingTime)
	defer cancel()
	if err := a.deleteFormer(closing, former); err != nil {
		a.notes.add(fmt.Sprintf("The record under the former name is still there: %v.", err))
	}
	return nil
}

// renamedTo returns the record that continues rec under another id, or nil. State does not know of it
// if the run of the rename was killed, and only the marks on the objects lead there.
func renamedTo(ctx context.Context, records store.Store, rec *record.Record, s *survey) (*record.Record, error) {
	tried := rec.Names()
	for _, entry := range rec.Entries {
		live := s.get(entry.ID)
		if live == nil || owner.Of(live) == "" || slices.Contains(tried, owner.Of(live)) {
			continue
		}
		tried = append(tried, owner.Of(live))
		// Another resource's record need not be readable, with these rights or by this release.
		if other, _ := records.Load(ctx, owner.Of(live)); other != nil && other.Instance == rec.Instance &&
			(rec.Lost || other.Applies > rec.Applies || slices.Contains(other.FormerIDs, rec.ID)) {
			return other, nil
		}
	}
	return nil, ctx.Err()
}
