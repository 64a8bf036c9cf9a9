package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// Reversal puts the objects that a failed apply has taken over back as it found them, and returns them to their
// former owners. A rollback calls Start, Await and Finish, in that order.
type Reversal struct {
	Session *session.Session
	Waiter  *wait.Waiter
	// Entries are from recovery.Takeovers.
	Entries []*record.Entry
	// ManagerOf names the field manager of a controller that has applied an object. It is called for no other object.
	ManagerOf func(record.Item) string

	// reverted has, as keys, the ids of the objects whose content is back.
	reverted sync.Map
}

// Start writes the former content back. It leaves what fails for Finish, since a webhook that the failed apply has
// added may be in the way.
func (r *Reversal) Start(ctx context.Context) {
	writing, cancel := withShare(ctx, 8, firstTryTime)
	defer cancel()
	_ = parallel.All(r.Entries, func(entry *record.Entry) error { return r.revert(writing, entry) })
}

// Await waits, for half of the time that is left, until the objects that had been ready are so again.
func (r *Reversal) Await(ctx context.Context) error {
	s := r.Session
	var objects []wait.Applied
	for _, entry := range r.Entries {
		before := r.before(entry)
		wasReady := s.HealthOf(entry.Cluster, before).Status.IsSettled()
		_, isReverted := r.reverted.Load(entry.ID)
		if wasReady && isReverted && !health.RunsOnce(before) {
			objects = append(objects, wait.Applied{Item: entry.Item, Manifest: before, Before: s.Live.Get(entry.ID)})
		}
	}
	waiting, cancel := withShare(ctx, 2, cluster.Forever)
	defer cancel()
	return r.Waiter.AwaitApplied(waiting, objects)
}

// Finish drops the objects from the record. One that cannot be put back stays in it.
func (r *Reversal) Finish(ctx context.Context) error {
	return unrestored(parallel.All(r.Entries, func(entry *record.Entry) error {
		err := r.revert(ctx, entry)
		if err == nil {
			err = r.change(ctx, entry, adopt.Disowned)
		}
		if err != nil {
			return fmt.Errorf("putting back %s: %w", entry.ShownID(), entry.Redact(err, r.before(entry)))
		}
		r.Session.Inventory.Forget(entry.ID)
		return nil
	}))
}

func (r *Reversal) before(entry *record.Entry) *unstructured.Unstructured {
	return r.Session.Journal.HistoryOf(entry.ID).Live
}

// revert leaves the object of a hook as it is: writing that would run the hook.
func (r *Reversal) revert(ctx context.Context, entry *record.Entry) error {
	if _, isReverted := r.reverted.Load(entry.ID); isReverted || entry.Role == record.Hooked {
		return nil
	}
	s, before := r.Session, r.before(entry)
	err := r.change(ctx, entry, adopt.Reverted)
	obj := s.Live.Get(entry.ID)
	wasRecreated := obj != nil && obj.GetUID() != before.GetUID()
	wasDeleted := obj == nil && (entry.UID == "" || entry.IsDelegated())
	switch {
	case wasRecreated && health.RunsOnce(before):
		// A Job that had run does not run again for this.
		err = nil
	case wasRecreated && cluster.RefusesContent(err), wasDeleted && err == nil:
		err = r.remake(ctx, entry, obj)
	}
	if err != nil {
		return err
	}
	r.reverted.Store(entry.ID, true)
	if s.Live.Get(entry.ID) != nil && entry.GroupKind() == object.StatefulSet {
		return deleteStuckPods(ctx, s, r.Waiter, entry.ID)
	}
	return nil
}

// remake takes back a re-creation. obj is nil if that was cut off after its deletion.
func (r *Reversal) remake(ctx context.Context, entry *record.Entry, obj *unstructured.Unstructured) error {
	s, at := r.Session, r.Session.Live.EndpointOf(entry.ID)
	if obj != nil {
		if err := write.Delete(ctx, s, entry.ID, at, obj, ""); err != nil {
			return err
		}
	}
	s.Inventory.Update(entry.ID, func(entry *record.Entry) { entry.UID = "" })
	made, err := write.Submit(ctx, s, at, entry.Item, object.WithoutServerState(r.before(entry)))
	s.Live.Set(entry.ID, made)
	return err
}

// change replaces an object by what next makes of it, unless it has gone or has a third owner by now.
func (r *Reversal) change(
	ctx context.Context, entry *record.Entry,
	next func(before, live *unstructured.Unstructured, isTaker func(string) bool) *unstructured.Unstructured,
) error {
	s, at, before := r.Session, r.Session.Live.EndpointOf(entry.ID), r.before(entry)
	isTaker := func(manager string) bool {
		return owner.IsProvider(manager) || entry.IsDelegated() && manager == r.ManagerOf(entry.Item)
	}
	read := func() (obj *unstructured.Unstructured, err error) {
		if at, obj, err = live.Find(ctx, at, entry.Item); err == nil {
			s.Live.Set(entry.ID, obj)
		}
		return obj, err
	}
	return cluster.Retry(ctx, write.RetryWindow, func(bool) error {
		obj, err := read()
		if obj == nil || err != nil || !isStillTaken(s, entry, before, obj) {
			return err
		}
		err = s.Owners.UnlessTaken(ctx, at, obj, func(latest *unstructured.Unstructured, _ string) error {
			return at.Client.Replace(ctx, at.Resource, latest, next(before, latest, isTaker))
		})
		if err != nil && !errors.Is(err, session.ErrTaken) {
			return err
		}
		_, err = read()
		return err
	})
}

// isStillTaken reports whether obj has the resource's mark, or has not got it because its write failed halfway.
// A controller's workload needs no mark.
func isStillTaken(s *session.Session, entry *record.Entry, before, obj *unstructured.Unstructured) bool {
	if entry.IsDelegated() && owner.Of(obj) == "" {
		return true
	}
	isUnmarked := obj.GetUID() == before.GetUID() && owner.Of(obj) == owner.Of(before)
	return isUnmarked || slices.Contains(s.Record().Names(), owner.Of(obj))
}
