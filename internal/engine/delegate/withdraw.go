package delegate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/helmstore"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/predecessor"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// Withdrawal takes the objects of a failed takeover from a controller, which knows no state from before it had them.
// The provider's own rollback then deletes the new objects, and puts the others back.
type Withdrawal struct {
	session    *session.Session
	controller Controller
	items      []record.Item
	// histories are those of the Helm releases that the controller upgrades.
	histories []helmstore.History
	// dropped are the objects that such an upgrade deletes.
	dropped []predecessor.Object
}

// PrepareWithdrawal must be called before the controller is handed anything. It returns nil if the apply takes
// nothing over, or could not give it back.
func PrepareWithdrawal(
	ctx context.Context, s *session.Session, controller Controller, dropped []predecessor.Object,
) *Withdrawal {
	rec := s.Inventory.Collect()
	w := &Withdrawal{session: s, controller: controller, items: rec.Items(), dropped: dropped}
	isFirstApply := rec.Phase() == record.Creating && len(s.Journal.Entries) == 0
	if !isFirstApply || !recovery.CanWithdraw(w.items, rec.Applications, s.Journal.HistoryOf) {
		return nil
	}
	isRead := map[record.Release]bool{{}: true}
	for _, item := range w.items {
		if isRead[item.Release] || w.keepsRelease(item.Release) {
			continue
		}
		isRead[item.Release] = true
		client, err := s.Reader.Clusters.Client(ctx, item.Cluster)
		if err != nil {
			return nil
		}
		history, err := helmstore.HistoryOf(ctx, client, item.Release.Namespace, item.Release.Name)
		if err != nil {
			return nil
		}
		w.histories = append(w.histories, history)
	}
	return w
}

func (w *Withdrawal) before(id object.ID) *unstructured.Unstructured {
	return w.session.Journal.HistoryOf(id).Live
}

func (w *Withdrawal) wasSynced(item record.Item) bool {
	return recovery.IsSynced(item) && w.before(item.ID) != nil
}

// keepsRelease reports whether the controller had a Helm release before the apply. The controller then keeps the
// release, so its history is not restored.
func (w *Withdrawal) keepsRelease(release record.Release) bool {
	return slices.ContainsFunc(w.items, func(item record.Item) bool {
		return item.Name == release.Object && w.wasSynced(item)
	})
}

// IsAllowed reports whether the credentials may write the workloads, which they need not under a controller.
// w may be nil.
func (w *Withdrawal) IsAllowed(ctx context.Context) bool {
	if w == nil {
		return false
	}
	refusal := parallel.Each(w.items, func(item record.Item) error {
		obj, at := w.before(item.ID), w.session.Live.EndpointOf(item.ID)
		if obj == nil || !item.IsDelegated() {
			return nil
		}
		if _, err := at.Client.DryRun().Replace(ctx, at.Resource, obj, obj); cluster.LacksRight(err) {
			return err
		}
		return nil
	})
	return refusal == nil
}

// Run stops the controller, and leaves the record and the journal as if the provider had applied the workloads.
func (w *Withdrawal) Run(ctx context.Context) error {
	synced := slices.DeleteFunc(w.session.Inventory.Entries(), func(entry *record.Entry) bool {
		return !recovery.IsSynced(entry.Item)
	})
	if err := parentsFirst(synced, func(entry *record.Entry) error { return w.stop(ctx, entry) }); err != nil {
		return err
	}
	if err := w.session.Reread(ctx, w.items); err != nil {
		return err
	}
	for _, entry := range w.session.Inventory.Entries() {
		w.reclaim(entry)
	}
	return nil
}

func (w *Withdrawal) stop(ctx context.Context, entry *record.Entry) error {
	s := w.session
	client, err := s.Reader.Clusters.Client(ctx, entry.Cluster)
	if err != nil {
		return err
	}
	err = w.controller.Halt(ctx, client, manifestOf(entry), ReporterOf(s))
	if err != nil || w.wasSynced(entry.Item) {
		return err
	}
	if err := w.controller.Abandon(ctx, client, manifestOf(entry)); err != nil {
		return err
	}
	s.Inventory.Forget(entry.ID)
	return nil
}

// reclaim has the rollback put an object back or, if the controller has made it, delete it.
func (w *Withdrawal) reclaim(entry *record.Entry) {
	s := w.session
	history, obj := s.Journal.HistoryOf(entry.ID), s.Live.Get(entry.ID)
	switch {
	case history.Live != nil && (entry.IsDelegated() || history.Touched):
		s.Journal.Withdraw(entry.ID)
	case !entry.IsDelegated():
	case obj != nil && s.Owners.Adoption.ControllerNames[owner.ControllerName(obj)]:
		s.Inventory.Update(entry.ID, func(entry *record.Entry) {
			entry.Handling = record.Handling{}
			entry.UID = obj.GetUID()
		})
	default:
		s.Inventory.Forget(entry.ID)
	}
}

// RestoreReleases takes back what the controller's Helm has done beside writing the workloads.
func (w *Withdrawal) RestoreReleases(ctx context.Context) error {
	errs := []error{parallel.All(w.dropped, func(obj predecessor.Object) error { return w.remake(ctx, obj) })}
	for _, history := range w.histories {
		errs = append(errs, history.Restore(ctx))
	}
	return errors.Join(errs...)
}

func (w *Withdrawal) remake(ctx context.Context, obj predecessor.Object) error {
	s := w.session
	now, err := s.Reader.Get(ctx, []record.Item{obj.Item})
	if err != nil {
		return err
	}
	if live := now.Get(obj.ID); live != nil && live.GetDeletionTimestamp() == nil {
		return nil
	}
	if recovery.IsLostWithItsData(obj.ID) {
		s.Warnings.Addf("%s has been deleted by the upgrade of its release, and cannot be put back.", obj.ID)
		return nil
	}
	at, request := now.EndpointOf(obj.ID), object.WithoutServerState(obj.Live)
	request.SetManagedFields(obj.Live.GetManagedFields())
	if _, err = at.Client.Create(ctx, at.Resource, request); apierrors.IsAlreadyExists(err) {
		err = errors.New("it is being deleted")
	}
	if err != nil {
		return fmt.Errorf("putting back %s: %s", obj.ID, object.Redact(err.Error(), obj.Live))
	}
	return nil
}
