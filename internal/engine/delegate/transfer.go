package delegate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// A workload changes engines without being applied: only who manages its fields, and its marks, change.

// CanTransfer reports whether the workloads of one engine can be given to another without deleting them.
// The plan of an update is stricter, and allows only a change that could be taken back: see TransfersInPlace.
func (c Controllers) CanTransfer(from, to spec.Engine) bool {
	if from == to || !from.Delegates() {
		return true
	}
	_, detaches := c[from].(Detacher)
	return detaches && !to.Delegates()
}

// Transfer readies the workloads of an apply for the engine to, before the session's record names that.
// excluded are the nested applications that the tree leaves alone.
func (c Controllers) Transfer(
	ctx context.Context, s *session.Session, to spec.Engine, tasks []*write.Task, excluded []object.ID,
) error {
	rec := s.Record()
	if !c.CanTransfer(rec.Engine, to) {
		err := fmt.Errorf("the cluster has %s under the %s engine, which cannot change to %s in place",
			rec.ID, rec.Engine.Name(), to.Name())
		return hint.With(err, "Nothing was changed. Apply with engine = %q first.", rec.Engine.Name())
	}
	if detacher, detaches := c[rec.Engine].(Detacher); detaches && to != rec.Engine {
		return takeBack(ctx, s, c[rec.Engine], detacher, tasks, excluded)
	}
	return parallel.Each(tasks, func(task *write.Task) error {
		obj := s.Live.Get(task.ID)
		wasAppliedByProvider := obj != nil && owner.Of(obj) != "" && !s.Inventory.Entry(task.ID).IsDelegated()
		if task.IsDelegated() && task.Role == record.Rendered && wasAppliedByProvider {
			return giveAway(ctx, s, c[task.AppliedBy], task)
		}
		return nil
	})
}

// giveAway makes the fields that the provider has applied the controller's, so that it can remove them.
func giveAway(ctx context.Context, s *session.Session, controller Controller, task *write.Task) error {
	rec, entry, obj := s.Record(), s.Inventory.Entry(task.ID), s.Live.Patchable(task.ID)
	err := obj.Change(ctx, func() map[string]any {
		labels := map[string]any{owner.Key: nil}
		annotations := map[string]any{owner.Key: nil, owner.DisclaimerKey: nil}
		if !rec.Names().Owns(obj.Unstructured, "") && owner.Disclaimer(obj.Unstructured) == "" {
			// Without a mark, the resource that had the object would know it by its UID, and prune it.
			labels[owner.Key] = owner.Hash(rec.ID)
			annotations[owner.Key] = rec.ID
		}
		if last := lastApplied(rec.Applications, entry, task); last != "" {
			annotations[corev1.LastAppliedConfigAnnotation] = last
		}
		metadata := map[string]any{"labels": labels, "annotations": annotations}
		manager := controller.FieldManager(task.Item)
		fields := drift.HandFields(obj.Unstructured, owner.IsProvider, manager, metav1.ManagedFieldsOperationApply)
		if fields != nil {
			metadata["managedFields"] = fields
		}
		return map[string]any{"metadata": metadata}
	})
	if err != nil {
		return entry.Redact(err, nil)
	}
	s.Live.Set(task.ID, obj.Unstructured)
	return nil
}

// lastApplied returns kubectl's last-applied annotation for a workload, or "" if it needs none. A controller that
// applies client-side removes only the fields that this annotation has and the source has not.
func lastApplied(applications record.Applications, entry *record.Entry, task *write.Task) string {
	isClientSide := task.AppliedBy.Capabilities().AppliesClientSide &&
		applications.Option(task.Item, "ServerSideApply") != "true"
	if !isClientSide || entry.Manifest == nil || entry.HasManifestOf(task.Forms) {
		return ""
	}
	last := object.Canonical(entry.Manifest)
	if len(last) >= apivalidation.TotalAnnotationSizeLimitB/2 {
		return ""
	}
	return last
}

// takeBack deletes the controller's objects without cascade, and makes the workloads the provider's.
func takeBack(
	ctx context.Context, s *session.Session, controller Controller, detacher Detacher,
	tasks []*write.Task, excluded []object.ID,
) error {
	wanted := map[object.ID]bool{}
	for _, task := range tasks {
		wanted[task.ID] = true
	}
	var own, workloads []*record.Entry
	for _, entry := range s.Inventory.Entries() {
		switch {
		case entry.IsHandedOver():
			own = append(own, entry)
		case !entry.IsDelegated():
		case slices.Contains(excluded, entry.ID):
			s.Inventory.Forget(entry.ID)
		case spec.IsNodeKind(entry.GroupKind()) && !wanted[entry.ID]:
			own = append(own, entry)
		default:
			workloads = append(workloads, entry)
		}
	}
	err := parentsFirst(own, func(entry *record.Entry) error { return detach(ctx, s, detacher, entry) })
	if err != nil {
		return err
	}
	return parallel.Each(workloads, func(entry *record.Entry) error { return takeWorkload(ctx, s, controller, entry) })
}

// parentsFirst acts on a controller's objects from the root down, and stops after the first level with an error.
// A parent that is still at work would make its children again.
func parentsFirst(entries []*record.Entry, act func(*record.Entry) error) error {
	for _, tier := range order.Group(entries, depthOf) {
		if err := parallel.Each(tier, act); err != nil {
			return err
		}
	}
	return nil
}

func depthOf(entry *record.Entry) int {
	if entry.IsHandedOver() {
		return -1
	}
	return strings.Count(entry.Path(), "/")
}

func detach(ctx context.Context, s *session.Session, detacher Detacher, entry *record.Entry) error {
	client, err := s.Reader.Clusters.Client(ctx, entry.Cluster)
	if err != nil {
		return err
	}
	if err := detacher.Detach(ctx, client, manifestOf(entry)); err != nil {
		return err
	}
	s.Inventory.Forget(entry.ID)
	return nil
}

// takeWorkload makes the fields that the controller has applied the provider's. A workload that is someone
// else's by now keeps its managers and gets no UID, so that the apply has to adopt it.
func takeWorkload(ctx context.Context, s *session.Session, controller Controller, entry *record.Entry) error {
	taken := record.Entry{Item: entry.Item, Forms: entry.Forms}
	taken.Handling = record.Handling{}
	obj := s.Live.Patchable(entry.ID)
	withoutAdopting := adopt.Policy{Names: s.Record().Names(), ControllerNames: s.Owners.Adoption.ControllerNames}
	if obj == nil || withoutAdopting.Check(entry.Item, entry, obj.Unstructured) != nil {
		s.Inventory.Set(taken)
		return nil
	}
	isController := func(manager string) bool { return manager == controller.FieldManager(entry.Item) }
	err := obj.Change(ctx, func() map[string]any {
		fields := drift.HandFields(obj.Unstructured, isController, owner.FieldManager, metav1.ManagedFieldsOperationApply)
		if fields == nil {
			return nil
		}
		return map[string]any{"metadata": map[string]any{"managedFields": fields}}
	})
	taken.UID = obj.GetUID()
	s.Live.Set(entry.ID, obj.Unstructured)
	s.Inventory.Set(taken)
	return err
}
