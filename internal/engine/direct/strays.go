package direct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// A stray is an object that a controller counts to an application, and that neither state nor the plan has.
// It is from before an import or an adoption, or from a sync that someone else has made.

// ReviewDestroy names the strays that a controller would delete with a resource.
func (e *Engine) ReviewDestroy(ctx context.Context, outline *record.Record) []tree.Warning {
	if outline == nil || outline.Engine == spec.Direct {
		return nil
	}
	ctx = reaching(ctx, outline.Engine)
	e.expectClusters(outline)
	strays, err := e.straysOf(ctx, outline, false, func(string, record.Application) bool { return true }, outline)
	return e.strayWarnings(ctx, outline.ID, strays, err, prune.Situation{Destroy: true, Applications: outline.Applications})
}

// reviewStrays names the strays that a controller would delete on the way from an outline, which may be nil, to a tree.
func (e *Engine) reviewStrays(ctx context.Context, id string, outline *record.Record, t *tree.Tree) []tree.Warning {
	if t.Root.Engine == spec.Direct {
		return nil
	}
	before := cmp.Or(outline, &record.Record{})
	after := recordOf(t, plan.TargetOf(t, before.Items(), before.Applications))
	stays := func(_ string, application record.Application) bool { return !application.Gone && !application.Held }
	strays, err := e.straysOf(ctx, after, true, stays, before, after)
	if before.Engine == after.Engine {
		leaving := *before
		leaving.Applications = after.Applications
		// One that stays may still lose a HelmRelease or a Kustomization.
		shrinks, kept := map[string]bool{}, after.EntriesByID()
		for _, entry := range before.Entries {
			if spec.IsFluxConsumer(entry.GroupKind()) && entry.HandedTo == spec.Flux && kept[entry.ID] == nil {
				shrinks[entry.Paths[0]] = true
			}
		}
		goes := func(path string, application record.Application) bool {
			return application.Gone || shrinks[path] && !application.Held
		}
		more, moreErr := e.straysOf(ctx, &leaving, false, goes, before, after)
		more = slices.DeleteFunc(more, func(item record.Item) bool {
			return slices.ContainsFunc(strays, func(named record.Item) bool { return named.ID == item.ID })
		})
		strays, err = append(strays, more...), errors.Join(err, moreErr)
	}
	return e.strayWarnings(ctx, id, strays, err, prune.Situation{Applications: after.Applications})
}

// straysOf returns what the controller counts to some applications of rec, and none of the known records has.
func (e *Engine) straysOf(ctx context.Context, rec *record.Record, stay bool, isAsked func(path string, application record.Application) bool, known ...*record.Record) (strays []record.Item, err error) {
	isKnown := map[object.ID]bool{}
	for _, one := range known {
		for _, item := range one.Items() {
			isKnown[item.ID] = true
		}
		for _, hook := range one.Hooks {
			isKnown[hook.ID] = true
		}
	}
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(rec.Applications)), func(path string) bool {
		return rec.Applications[path].IsSet() || !isAsked(path, rec.Applications[path])
	})
	inventories, err := askAbout(ctx, e, rec, paths, func(ctx context.Context, subject engine.Subject) ([]record.Item, error) {
		return e.controllers[rec.Engine].Inventory(ctx, subject, stay)
	})
	for _, path := range paths {
		for _, item := range inventories[path] {
			item.Cluster, item.Paths, item.AppliedBy = rec.Applications[path].Cluster, []string{path}, rec.Engine
			// Flux keeps the namespace that a chart has given to an object of the whole cluster.
			unscoped := item.ID
			if unscoped.Namespace = ""; !isKnown[item.ID] && !isKnown[unscoped] {
				strays = append(strays, item)
			}
		}
	}
	return strays, err
}

// strayWarnings looks at the strays for what protects them. One that cannot be read counts as unprotected.
func (e *Engine) strayWarnings(ctx context.Context, id string, strays []record.Item, searchErr error, situation prune.Situation) (warnings []tree.Warning) {
	if _, name := record.SplitID(id); searchErr != nil {
		warnings = append(warnings, tree.Warning{Path: name, Summary: "The controller may delete more than the plan shows", Detail: searchErr.Error()})
	}
	found, _ := e.surveyByName(ctx, slices.DeleteFunc(slices.Clone(strays), func(item record.Item) bool { return !e.clusters.Reaches(ctx, item.Cluster) }))
	for _, item := range strays {
		if live := found.get(item.ID); live != nil {
			item.Markers = object.MarkersOf(live)
		} else if _, wasRead := found.where(item.ID); wasRead {
			continue
		}
		if situation.DecideOne(item).Action == prune.Delete {
			warnings = append(warnings, tree.Warning{
				Path: item.Paths[0], Summary: "The controller will delete more than the plan shows",
				Detail: fmt.Sprintf("%s is not in rendered, and %s counts it to this application.", item.ID, item.AppliedBy.Title()),
			})
		}
	}
	return warnings
}
