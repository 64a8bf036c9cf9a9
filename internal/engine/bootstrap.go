package engine

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// A bootstrap is an apply with adopt.Bootstrap, followed by EndBootstrap.

// Argo CD, Flux and kubectl all take over the fields of this manager when they first apply an object server-side.
const migratedManager = "kubectl-client-side-apply"

// withoutExisting drops the objects and hooks that the session's adoption leaves alone.
func withoutExisting(s *session.Session, w wanted) wanted {
	isLeftAlone := func(item record.Item) bool {
		return s.Owners.Adoption.LeavesAlone(item, s.Inventory.Entry(item.ID), s.Live.Get(item.ID))
	}
	tasks := slices.DeleteFunc(slices.Clone(w.tasks), func(task *write.Task) bool {
		return task.Role == record.Rendered && isLeftAlone(task.Item)
	})
	if len(tasks) < len(w.tasks) {
		s.Warnings.Add("Some objects exist already, and bootstrap_only leaves them as they are.")
	}
	hooks := slices.DeleteFunc(slices.Clone(w.hooks), func(hook record.Hook) bool {
		item, isFixed := hook.FixedItem()
		return isFixed && isLeftAlone(item)
	})
	return wanted{tasks: tasks, hooks: hooks}
}

// EndBootstrap leaves every object of a resource to its next owner, and deletes only the record.
// It has nothing to do, and nothing to say, if there is no record.
func (e *Engine) EndBootstrap(ctx context.Context, request Destroy) (warnings []string, err error) {
	if request.Outline == nil {
		if rec, err := e.load(ctx, request.ID); rec == nil {
			return nil, err
		}
	}
	return e.endRecord(ctx, request, func(ctx context.Context, s *session.Session) error {
		return parallel.Each(s.Record().Entries, func(entry *record.Entry) error { return disclaim(ctx, s, entry) })
	})
}

// disclaim marks an object as free for whoever renders it, and gives up its fields.
func disclaim(ctx context.Context, s *session.Session, entry *record.Entry) error {
	obj := s.Live.Patchable(entry.ID)
	if obj == nil || entry.IsDelegated() {
		return nil
	}
	return obj.Change(ctx, func() map[string]any {
		if !s.Record().Names().MayDelete(obj.Unstructured, entry.UID) || owner.Disclaimer(obj.Unstructured) != "" {
			return nil
		}
		metadata := map[string]any{"annotations": map[string]string{owner.DisclaimerKey: owner.Bootstrapped}}
		fields := drift.HandFields(obj.Unstructured, owner.IsProvider, migratedManager, metav1.ManagedFieldsOperationUpdate)
		if fields != nil {
			metadata["managedFields"] = fields
		}
		return map[string]any{"metadata": metadata}
	})
}
