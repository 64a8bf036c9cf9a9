package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// endRename leaves nothing under the former ids, which the finished record no longer knows. The apply
// has not written, and so not marked, the objects of hooks that did not run and of applications that are held.
func endRename(ctx context.Context, s *session.Session) error {
	rec := s.Inventory.Collect()
	stale := slices.DeleteFunc(slices.Clone(rec.Entries), func(entry *record.Entry) bool {
		obj := s.Live.Get(entry.ID)
		return obj == nil || entry.IsDelegated() || !slices.Contains(rec.FormerIDs, owner.Of(obj))
	})
	err := parallel.Each(stale, func(entry *record.Entry) error {
		return cluster.Retry(ctx, write.RetryWindow, func(bool) error { return markAgain(ctx, s, entry) })
	})
	if err != nil {
		return err
	}
	closing, cancel := session.Afterwards(ctx, session.ClosingTime)
	defer cancel()
	if err := s.Inventory.DeleteFormer(closing); err != nil {
		s.Warnings.Addf("The record under the former name is still there: %v.", err)
	}
	return nil
}

// markAgain gives an object the resource's present id, if it is still the resource's.
func markAgain(ctx context.Context, s *session.Session, entry *record.Entry) error {
	at := s.Live.EndpointOf(entry.ID)
	obj, err := at.Client.Get(ctx, at.Resource, entry.Namespace, entry.Name)
	if obj != nil && s.Record().Names().Owns(obj, entry.UID) {
		err = s.Owners.Mark(ctx, at, obj, owner.Disclaimer(obj))
	}
	if err != nil && !errors.Is(err, session.ErrTaken) {
		return fmt.Errorf("marking %s with the new name: %w", entry.ID, entry.Redact(err, nil))
	}
	return nil
}
