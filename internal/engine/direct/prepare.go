package direct

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// prepare reads the record and the cluster.
func (a *applier) prepare(ctx context.Context) error {
	rec, err := openRecord(ctx, a.store, a.request)
	if err != nil {
		return err
	}
	a.deliverers = deliverersOf(rec, a.real.Tree)
	if outline := a.request.Outline; outline != nil && rec.Engine != spec.Direct && !rec.Unfinished {
		// A controller may have moved on since the last apply, and a rollback goes back to what the plan has found.
		for path, application := range rec.Applications {
			if seen := outline.Applications[path].Reviewed; seen.Revisions != nil {
				application.Reviewed = seen
				rec.Applications[path] = application
			}
		}
	}
	if a.takesOver = a.request.PriorID == "" && rec.Phase() != record.Creating; a.takesOver {
		// Terraform replaces a create that fails, and only one that has never finished is resumed in place.
		rec.Applies, rec.Good = 0, nil
	}
	if a.resumes = rec.Unfinished; !a.request.LeaveDrift {
		rec.KeepGood()
	}
	a.target = plan.TargetOf(a.real.Tree, rec.Items(), rec.Applications)
	if err := checkReviewed(a.request.Outline, a.target.Removals(rec.Items())); err != nil {
		return err
	}
	for path, before := range rec.Applications {
		now := a.target.Applications[path]
		a.moved[path] = before.Releases != now.Releases || before.Cluster != now.Cluster
	}
	before := rec.Applications
	rec.Spec, rec.Applications, rec.HealthChecks = a.request.Spec, a.target.Applications, a.request.HealthChecks
	rec.Arguments = a.request.Arguments

	entries := rec.EntriesByID()
	for i, item := range a.target.Items {
		a.steps = append(a.steps, &step{Item: item})
		if item.Role == record.Rendered {
			obj := a.real.Tree.Objects[i]
			a.steps[i].Forms, a.steps[i].origin = obj.Forms(), obj.Origin
		}
		if entry := entries[item.ID]; entry != nil && item.Role == record.Rendered && len(entry.Paths) == 1 {
			a.continued[entry.Paths[0]] = true
		}
	}
	if err := a.read(ctx, rec); err != nil {
		return err
	}
	if a.findUninstalled(before); a.adoption != adopt.Bootstrap {
		return nil
	}
	a.steps = slices.DeleteFunc(a.steps, func(s *step) bool {
		live := a.survey.get(s.ID)
		exists := live != nil && s.Role == record.Rendered && !s.IsDelegated() && owner.Disclaimer(live) != owner.Implicit && (a.entry(s.ID).Paths == nil || owner.Disclaimer(live) != "")
		if exists {
			a.notes.add("Some objects exist already, and bootstrap_only leaves them as they are.")
		}
		return exists
	})
	a.target.Hooks = slices.DeleteFunc(a.target.Hooks, func(hook record.Hook) bool {
		id := hook.RealItem(hook.Object().GetName()).ID
		live := a.survey.get(id)
		return live != nil && !hook.IsDelegated() && (a.entry(id).Paths == nil || owner.Disclaimer(live) != "")
	})
	return nil
}

// checkReviewed refuses to prune what the plan did not know of.
func checkReviewed(outline *record.Record, removals []prune.Decision) error {
	reviewed := outline.EntriesByID()
	for _, removal := range removals {
		if outline != nil && removal.Role == record.Rendered && !removal.IsDelegated() && removal.Action == prune.Delete && reviewed[removal.ID] == nil {
			return hint.With(fmt.Errorf("another run has added %s since the plan, and this one would prune it", removal.ID), "Nothing was changed. Plan again, with a refresh.")
		}
	}
	return nil
}

// read opens a record, and surveys its objects, the steps' and the hooks'.
func (a *applier) read(ctx context.Context, rec *record.Record) (err error) {
	items := map[object.ID]record.Item{}
	var forms []record.Forms
	for _, hook := range a.target.Hooks {
		if item := hook.RealItem(hook.Object().GetName()); item.Name != "" {
			items[item.ID] = item
		}
		forms = append(forms, hook.Forms)
	}
	for _, entry := range rec.Entries {
		items[entry.ID] = entry.Item
	}
	for _, s := range a.steps {
		items[s.ID], forms = s.Item, append(forms, s.Forms)
	}
	if err := a.open(ctx, rec, forms...); err != nil {
		return err
	}
	all := slices.Collect(maps.Values(items))
	a.occupy(rec.ID, all)
	if err := a.discoverAll(ctx, all); err != nil {
		return err
	}
	if rec.Clusters, err = a.identify(ctx, all); err != nil {
		return err
	}
	for waited := true; waited; {
		if a.survey, err = a.Engine.survey(ctx, rec.ID, all); err != nil {
			return err
		}
		if waited, err = a.awaitTerminating(ctx); err != nil {
			return err
		}
	}
	a.survey.readMarkers(rec)
	a.known, a.found = rec.EntriesByID(), maps.Clone(a.survey.live)
	for id := range items {
		a.fresh[id] = a.found[id] == nil && !a.survey.unknown[id.Cluster] && !a.survey.hidden[id]
		a.sawOwner(id, a.found[id])
	}
	return nil
}

// awaitTerminating waits for wanted objects that are being deleted, since they can
// only be made again once they are gone.
func (a *applier) awaitTerminating(ctx context.Context) (waited bool, err error) {
	terminating := slices.DeleteFunc(slices.Clone(a.steps), func(s *step) bool {
		live := a.survey.get(s.ID)
		return live == nil || live.GetDeletionTimestamp() == nil || s.Role == record.Hooked || a.request.LeaveDrift
	})
	return len(terminating) > 0, forEach(terminating, func(s *step) error {
		where := a.survey.found[s.ID]
		if err := a.awaitGone(ctx, s.ID, where.client, where.query.Resource, a.survey.get(s.ID)); err != nil {
			return hint.With(fmt.Errorf("%s is being deleted and has not gone: %w", s.ID, err), "Find what keeps it from going, and apply again.")
		}
		return nil
	})
}

// reread replaces what the survey knows of steps, so that no wait replays an earlier attempt.
func (a *applier) reread(ctx context.Context, steps []*step) error {
	items := make([]record.Item, len(steps))
	for i, s := range steps {
		items[i] = s.Item
	}
	now, err := a.Engine.survey(ctx, a.record.ID, items)
	if err == nil {
		a.survey.update(items, now)
	}
	return err
}
