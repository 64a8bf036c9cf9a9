package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// sparedDrift returns, by object, the drift that an apply leaves as it is: what is conceded to a controller, and what
// has come since the plan. planned is the state that the plan started from, and former are the applications whose
// ignore rules that state was refreshed under. Drift that the apply could not leave is an error.
func (e *Engine) sparedDrift(
	ctx context.Context, s *session.Session, tasks []*write.Task, planned plan.State, former record.Applications,
) (map[object.ID]record.Observed, error) {
	spared, conceded := map[object.ID]record.Observed{}, plan.Conceded(planned.Memory.Fights)
	refreshed := *s.Record()
	refreshed.Applications = former
	var errs []error
	for _, task := range tasks {
		entry := s.Inventory.Entry(task.ID)
		if entry.Baseline == nil || entry.Role != record.Rendered || s.Live.IsUnreadable(task.ID) {
			continue
		}
		// The plan has reported a rule of ignore_differences that fails.
		observed, _ := live.Compare(&refreshed, entry, s.Live.Get(task.ID))
		unplanned := planned.Unshown(entry, observed)
		unplanned.Missing = unplanned.Missing && mayStayDeleted(s, task, tasks)
		if task.IsDelegated() || task.IsHandedOver() {
			errs = append(errs, e.checkNoHotfix(ctx, s, &refreshed, task, unplanned))
		}
		for _, path := range conceded[task.ID] {
			unplanned.Changes = append(unplanned.Changes, drift.Change{Verb: drift.Changed, Path: path})
		}
		spared[task.ID] = unplanned
	}
	return spared, errors.Join(errs...)
}

// mayStayDeleted is false for an object that the plan changes, and for a Job that its TTL has removed. A Namespace or
// a CRD comes back with its contents: planned objects may need it, or the plan has seen it on its way out.
func mayStayDeleted(s *session.Session, task *write.Task, tasks []*write.Task) bool {
	lacksCRD := slices.ContainsFunc(tasks, func(crd *write.Task) bool {
		isItsCRD := crd.Defines != "" && crd.Cluster == task.Cluster && crd.Defines == task.GroupKind().String()
		return isItsCRD && s.Live.Get(crd.ID) == nil
	})
	if prune.IsContainer(task.ID) || s.Live.LacksNamespace(task.ID) || lacksCRD {
		return false
	}
	entry := s.Inventory.Entry(task.ID)
	return entry.UID != "" && entry.HasManifestOf(task.Forms) && !health.RemovesItself(task.Object())
}

// checkNoHotfix refuses unplanned drift under a controller, whose sync cannot be told to leave it.
// refreshed is the record with the applications of the last apply.
func (e *Engine) checkNoHotfix(
	ctx context.Context, s *session.Session, refreshed *record.Record, task *write.Task, unplanned record.Observed,
) error {
	entry := s.Inventory.Entry(task.ID)
	changes := unplanned.Changes
	if entry.IsDelegated() {
		workload := drift.Workload{
			Last: entry.Manifest, Next: task.Manifest, Controller: e.controllers[entry.AppliedBy].FieldManager(entry.Item),
			HasMovedOn: sync.OnceValue(func() bool { return e.hasMovedOn(ctx, s, refreshed, entry) }),
		}
		changes = workload.Hotfixes(changes)
	}
	var hotfix string
	switch {
	case unplanned.Missing:
		hotfix = entry.ID.String() + " was deleted"
	case len(changes) > 0:
		hotfix = s.Redact(entry.ID.String() + ": " + changes[0].String())
	default:
		return nil
	}
	return hint.With(fmt.Errorf("%s since the plan, and a sync would undo that", hotfix),
		"Nothing was changed. Plan again, with a refresh.")
}

// hasMovedOn reports whether a workload's controller has synced a revision that is neither the last nor the planned.
func (e *Engine) hasMovedOn(
	ctx context.Context, s *session.Session, refreshed *record.Record, entry *record.Entry,
) bool {
	path := entry.Path()
	// A controller that cannot be asked counts as idle, which stops the apply.
	standings, _ := e.inquiry(entry.AppliedBy).Standings(ctx, refreshed, []string{path})
	standing := standings[path]
	isAtPlanned := slices.Equal(standing.At, s.Record().Applications[path].Reviewed.Revisions)
	return standing.At != nil && !standing.Arrived && !isAtPlanned
}
