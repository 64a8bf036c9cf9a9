package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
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
func sparedDrift(
	s *session.Session, tasks []*write.Task, planned plan.State, former record.Applications,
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
			errs = append(errs, checkNoHotfix(s, entry, unplanned))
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
func checkNoHotfix(s *session.Session, entry *record.Entry, unplanned record.Observed) error {
	// A controller that follows its source by itself changes its workloads at any time.
	i := slices.IndexFunc(unplanned.Changes, func(change drift.Change) bool {
		return !entry.IsDelegated() || owner.IsPerson(change.Manager)
	})
	var hotfix string
	switch {
	case unplanned.Missing:
		hotfix = entry.ID.String() + " was deleted"
	case i >= 0:
		hotfix = s.Redact(entry.ID.String() + ": " + unplanned.Changes[i].String())
	default:
		return nil
	}
	return hint.With(fmt.Errorf("%s since the plan, and a sync would undo that", hotfix),
		"Nothing was changed. Plan again, with a refresh.")
}
