package engine

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// inheritFields makes the provider the only holder of the fields that the predecessor has stated and the tasks lack.
// Server-side apply then removes them, as if they had left the source.
func (a *apply) inheritFields(ctx context.Context) error {
	tasks := slices.DeleteFunc(a.inheritedTasks(), (*write.Task).IsDelegated)
	return a.takeOverEach(ctx, tasks, func(task *write.Task) error {
		_, err := a.claimDropped(ctx, task)
		return err
	})
}

// shedFields removes such fields from a controller's workloads. A controller removes only what it has set itself.
func (a *apply) shedFields(ctx context.Context) error {
	tasks := slices.DeleteFunc(a.inheritedTasks(), func(task *write.Task) bool { return !task.IsDelegated() })
	return a.takeOverEach(ctx, tasks, func(task *write.Task) error {
		hasClaimed, err := a.claimDropped(ctx, task)
		if !hasClaimed {
			return err
		}
		// An apply that states no field removes those that only the provider holds.
		nothing := &unstructured.Unstructured{}
		nothing.SetGroupVersionKind(task.GroupVersionKind())
		nothing.SetNamespace(task.Namespace)
		nothing.SetName(task.Name)
		at := a.session.Live.EndpointOf(task.ID)
		answer, err := at.Client.Apply(ctx, at.Resource, nothing)
		if err == nil {
			a.session.Live.Set(task.ID, answer)
		}
		return err
	})
}

// inheritedTasks returns a new list of the tasks whose objects exist, and were the predecessor's.
func (a *apply) inheritedTasks() []*write.Task {
	return slices.DeleteFunc(slices.Clone(a.change.wanted.tasks), func(task *write.Task) bool {
		isInherited := a.request.Takeover.Former[task.ID] != nil && a.session.Live.Get(task.ID) != nil
		return !isInherited || task.Role != record.Rendered
	})
}

// takeOverEach acts on tasks side by side, and repeats what fails for a passing reason.
func (a *apply) takeOverEach(ctx context.Context, tasks []*write.Task, act func(*write.Task) error) error {
	return parallel.Each(tasks, func(task *write.Task) error {
		err := cluster.Retry(ctx, write.RetryWindow, func(bool) error { return act(task) })
		if err != nil {
			return fmt.Errorf("taking over %s: %w", task.ID, task.Redact(err, a.session.Live.Get(task.ID)))
		}
		return nil
	})
}

// claimDropped reports whether the object has had any field to take over.
func (a *apply) claimDropped(ctx context.Context, task *write.Task) (hasClaimed bool, err error) {
	s := a.session
	at := s.Live.EndpointOf(task.ID)
	err = s.Owners.UnlessTaken(ctx, at, s.Live.Get(task.ID), func(obj *unstructured.Unstructured, version string) error {
		request, err := drift.Request(task.Object(), obj, s.Record().Rules(task.Item))
		if err != nil {
			return err
		}
		dropped := drift.Dropped(a.request.Takeover.Former[task.ID], request, obj)
		if len(dropped) == 0 {
			return nil
		}
		s.Journal.Touch(task.ID)
		patch := cluster.MetadataPatch{ResourceVersion: version, ManagedFields: drift.TakeOver(obj, dropped)}
		patched, err := at.Client.PatchMetadata(ctx, at.Resource, obj, patch)
		if err == nil {
			hasClaimed = true
			s.Live.Set(task.ID, patched)
		}
		return err
	})
	return hasClaimed, err
}

// inheritLeaving enters the predecessor's objects that the sources lack in the record, for the prune. It comes after
// the walk, so that no rollback has to know of them.
func (a *apply) inheritLeaving() {
	if a.request.Adoption == adopt.Bootstrap {
		return
	}
	for _, entry := range a.request.Takeover.Leaving {
		a.session.Inventory.Set(entry)
	}
}

// removals decides on what has left the source. The predecessor's objects count as the resource's own.
func (a *apply) removals(rec *record.Record) []prune.Decision {
	removals := a.change.target.Removals(rec.Items())
	spared := recovery.SpareAdopted(rec, removals)
	for i, removal := range removals {
		if slices.ContainsFunc(a.request.Takeover.Leaving, func(entry record.Entry) bool { return entry.ID == removal.ID }) {
			spared[i] = removal
		}
	}
	return spared
}
