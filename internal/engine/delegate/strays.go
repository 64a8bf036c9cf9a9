package delegate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// A stray is an object that a controller counts to an application, and that neither state nor the plan has.
// It is from before an import or an adoption, or from a sync that someone else has made.

// StraysOfDestroy names the strays that the controller would delete with the resource of this outline.
func (q Inquiry) StraysOfDestroy(ctx context.Context, outline *record.Record) []tree.Warning {
	paths := applicationsOf(outline, func(string, record.Application) bool { return true })
	strays, err := q.findStrays(ctx, outline, paths, false, idsOf(outline))
	return q.warnOfStrays(ctx, outline, strays, err, prune.Situation{Destroy: true, Applications: outline.Applications})
}

// StraysOfApply names the strays that the controller would delete on the way from one record to another.
// before is empty for a create.
func (q Inquiry) StraysOfApply(ctx context.Context, before, after *record.Record) []tree.Warning {
	known := idsOf(before, after)
	staying := applicationsOf(after, func(_ string, application record.Application) bool { return application.IsActive() })
	strays, err := q.findStrays(ctx, after, staying, true, known)

	if before.Engine == after.Engine {
		// What goes is known to the controller by the objects that it has now.
		leaving := *before
		leaving.Applications = after.Applications
		shrinking := q.shrinking(before, after)
		paths := applicationsOf(after, func(path string, application record.Application) bool {
			return application.Gone || shrinking[path] && !application.Held
		})
		for _, stray := range strays {
			known[stray.ID] = true
		}
		more, moreErr := q.findStrays(ctx, &leaving, paths, false, known)
		strays = append(strays, more...)
		err = errors.Join(err, moreErr)
	}
	return q.warnOfStrays(ctx, after, strays, err, prune.Situation{Applications: after.Applications})
}

// shrinking returns the applications that lose a handed-over object with workloads, such as a HelmRelease.
func (q Inquiry) shrinking(before, after *record.Record) map[string]bool {
	kept := after.EntriesByID()
	paths := map[string]bool{}
	for _, entry := range before.Entries {
		if entry.IsHandedOver() && kept[entry.ID] == nil && q.Controller.HasInventory(entry.GroupKind()) {
			paths[entry.Path()] = true
		}
	}
	return paths
}

// applicationsOf returns the sorted paths of the applications that match. A set has no workloads of its own.
func applicationsOf(rec *record.Record, matches func(path string, application record.Application) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(rec.Applications)), func(path string) bool {
		return rec.Applications[path].IsSet() || !matches(path, rec.Applications[path])
	})
}

func idsOf(records ...*record.Record) map[object.ID]bool {
	ids := map[object.ID]bool{}
	for _, rec := range records {
		for _, entry := range rec.Entries {
			ids[entry.ID] = true
		}
		for _, hook := range rec.Hooks {
			ids[hook.ID] = true
		}
	}
	return ids
}

// findStrays returns what the controller counts to the applications at paths, and is not known.
// stay is passed to Controller.Inventory.
func (q Inquiry) findStrays(
	ctx context.Context, rec *record.Record, paths []string, stay bool, known map[object.ID]bool,
) ([]record.Item, error) {
	inventoryOf := func(ctx context.Context, subject Subject) ([]record.Item, error) {
		return q.Controller.Inventory(ctx, subject, stay)
	}
	inventories, err := ask(ctx, q.Reader.Clusters, rec, paths, inventoryOf)
	var strays []record.Item
	for _, path := range paths {
		for _, item := range inventories[path] {
			item.Cluster = rec.Applications[path].Cluster
			item.Paths = []string{path}
			item.AppliedBy = rec.Engine
			// Flux keeps the namespace that a chart has given to a cluster-scoped object.
			unscoped := item.ID
			unscoped.Namespace = ""
			if !known[item.ID] && !known[unscoped] {
				strays = append(strays, item)
			}
		}
	}
	return strays, err
}

// warnOfStrays looks at the strays for what protects them. A stray that cannot be read counts as unprotected.
func (q Inquiry) warnOfStrays(
	ctx context.Context, rec *record.Record, strays []record.Item, searchErr error, situation prune.Situation,
) []tree.Warning {
	var warnings []tree.Warning
	if searchErr != nil {
		warnings = append(warnings, tree.Warning{
			Path: rec.RootPath(), Code: warncode.ControllerMayDelete, Detail: searchErr.Error(),
		})
	}
	reachable := slices.DeleteFunc(slices.Clone(strays), func(item record.Item) bool {
		return !q.Reader.Clusters.Fleet.Reaches(ctx, item.Cluster)
	})
	found, _ := q.Reader.Get(ctx, reachable)
	for _, item := range strays {
		if obj := found.Get(item.ID); obj != nil {
			item.Markers = object.MarkersOf(obj)
		} else if _, wasRead := found.ListingOf(item.ID); wasRead {
			continue
		}
		if situation.DecideOne(item).Action == prune.Delete {
			warnings = append(warnings, tree.Warning{
				Path: item.Path(),
				Code: warncode.ControllerDeletesMore,
				Detail: fmt.Sprintf("%s is not in rendered, and %s counts it to this application.",
					item.ID, item.AppliedBy.Title()),
			})
		}
	}
	return warnings
}
