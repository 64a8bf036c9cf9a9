package direct

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// prepare reads the record and the cluster.
func (a *applier) prepare(ctx context.Context) (err error) {
	if a.store, err = a.Engine.store(ctx); err != nil {
		return err
	}
	if a.record, err = openRecord(ctx, a.store, a.request); err != nil {
		return err
	}
	a.expectClusters(a.record)
	a.target = plan.TargetOf(a.request.Tree, a.record.Items(), a.record.Applications)
	for path, before := range a.record.Applications {
		now := a.target.Applications[path]
		a.moved[path] = before.Releases != now.Releases || before.Cluster != now.Cluster
	}
	a.record.Spec, a.record.Applications = a.request.Spec, a.target.Applications
	items := map[object.ID]record.Item{}
	for _, entry := range a.record.Entries {
		a.entries[entry.ID] = entry
		items[entry.ID] = entry.Item
	}
	for i, item := range a.target.Items {
		a.steps = append(a.steps, &step{Item: item})
		if item.Role == record.Rendered {
			obj := a.request.Tree.Objects[i]
			a.steps[i].Forms, a.steps[i].origin = record.FormsOf(obj), obj.Origin
		}
		items[item.ID] = item
		if entry := a.entries[item.ID]; entry != nil && item.Role == record.Rendered && len(entry.Paths) == 1 {
			a.continued[entry.Paths[0]] = true
		}
	}
	all := slices.Collect(maps.Values(items))
	if err := a.discoverAll(ctx, all); err != nil {
		return err
	}
	if a.record.Clusters, err = a.identify(ctx, all); err != nil {
		return err
	}
	if a.survey, err = a.Engine.survey(ctx, a.request.ID, all); err != nil {
		return err
	}
	a.survey.readMarkers(a.record)
	if waited, err := a.awaitTerminating(ctx); err != nil || !waited {
		return err
	}
	a.survey, err = a.Engine.survey(ctx, a.request.ID, all)
	return err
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
		if err := where.client.AwaitGone(ctx, where.query.Resource, a.survey.get(s.ID)); err != nil {
			return hint.With(fmt.Errorf("%s is being deleted and has not gone: %w", s.ID, err), "Find what keeps it from going, and apply again.")
		}
		return nil
	})
}

// checkOwner refuses to write over live, which is nil if the object does not exist.
func (a *applier) checkOwner(s *step, live *unstructured.Unstructured) error {
	if a.request.Adopt || live == nil || s.Role != record.Rendered || a.record.Names().MayWrite(live, a.entry(s.ID).UID) {
		return nil
	}
	return hint.With(fmt.Errorf("%s exists and %s", s.ID, owner.Describe(live)), "Remove the object from one of the two, or set adopt = true to take it over.")
}
