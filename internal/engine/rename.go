package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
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

// findRenamed returns the record that continues rec under another id, or nil. If the run of a rename was killed,
// only the owner marks on the objects lead there.
func findRenamed(
	ctx context.Context, records store.Store, rec *record.Record, snapshot *live.Snapshot,
) (*record.Record, error) {
	tried := rec.Names()
	for _, entry := range rec.Entries {
		obj := snapshot.Get(entry.ID)
		if obj == nil {
			continue
		}
		mark := owner.Of(obj)
		if slices.Contains(tried, mark) || !isID(mark) {
			continue
		}
		tried = append(tried, mark)
		other, err := records.Load(ctx, mark)
		// Another resource's record need not be readable, with these rights or by this version of the provider.
		if err != nil && !apierrors.IsForbidden(err) && !store.IsUnreadable(err) {
			return nil, err
		}
		if other != nil && recovery.IsRenamedTo(rec, other) {
			return other, nil
		}
	}
	return nil, nil
}

// isID reports whether an owner mark, which anyone may edit, can name a record.
func isID(mark string) bool {
	namespace, _ := record.SplitID(mark)
	return len(validation.IsDNS1123Label(namespace)) == 0 && len(validation.IsDNS1123Subdomain(store.Name(mark))) == 0
}
