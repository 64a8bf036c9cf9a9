package plan

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Standings asks a controller about some applications and sets of a tree, by path.
type Standings func(ctx context.Context, t *tree.Tree, paths []string) (map[string]record.Standing, error)

// followedDepth limits the renders of Follow. Each level of a tree may take one, since a child's revisions are known
// only once its parent has been rendered at its own.
const followedDepth = 4

// Follow returns an observation as if what a controller has delivered by itself had been applied from here. Then
// such a delivery is no change in the plan, and the plan starts from what runs. A source that cannot be rendered is
// not followed.
func (r *Run) Follow(
	ctx context.Context, in Input, memory Memory, observation record.Observation, ask Standings,
) (record.Observation, error) {
	in = in.forRefresh(memory)
	followed := observation
	for range followedDepth {
		rendering, err := r.Render(ctx, in, memory)
		if err != nil {
			break
		}
		standings, err := ask(ctx, rendering.Tree, changedPaths(observation.Record, rendering.Tree))
		if err != nil || len(standings) == 0 {
			return followed, err
		}
		followed = follow(observation, rendering, standings)
		if in.Delivered == nil && len(changedPaths(followed.Record, rendering.Tree)) == 0 {
			followed.Record.Revisions = rendering.Revisions
		}
		delivered := deliveredBetween(observation.Record, standings, in.Delivered)
		if len(delivered) == 0 {
			break
		}
		maps.Copy(delivered, in.Delivered)
		in.Delivered = delivered
	}
	return followed, nil
}

// deliveredBetween returns, by path, the revisions of the applications that the controller has delivered neither as
// recorded nor as rendered: it is between the record and the head of the branch. It leaves out those of tried.
func deliveredBetween(
	rec *record.Record, standings map[string]record.Standing, tried map[string][]string,
) map[string][]string {
	delivered := map[string][]string{}
	for path, standing := range standings {
		if standing.Arrived || standing.At == nil || tried[path] != nil {
			continue
		}
		if !slices.Equal(standing.At, rec.Applications[path].Reviewed.Revisions) {
			delivered[path] = standing.At
		}
	}
	return delivered
}

// changedPaths returns the applications and sets for which the controller would apply other objects than the
// record has.
func changedPaths(rec *record.Record, t *tree.Tree) (paths []string) {
	// Each holds the digests of the objects, by path.
	recorded, rendered := map[string][]string{}, map[string][]string{}
	add := func(digests map[string][]string, item record.Item, shown map[string]any) {
		if !item.IsDelegated() {
			return
		}
		digest := object.Digest(shown)
		for _, path := range item.Paths {
			digests[path] = append(digests[path], digest)
		}
	}
	for _, entry := range rec.Entries {
		if entry.Role == record.Rendered {
			add(recorded, entry.Item, entry.AsShown())
		}
	}
	for _, hook := range rec.Hooks {
		add(recorded, hook.Item, hook.AsShown())
	}
	for _, obj := range slices.Concat(t.Objects, t.Hooks) {
		add(rendered, itemOf(obj), obj.Object)
	}
	for _, node := range t.Nodes {
		slices.Sort(recorded[node.Path])
		slices.Sort(rendered[node.Path])
		if !node.Held && !slices.Equal(recorded[node.Path], rendered[node.Path]) {
			paths = append(paths, node.Path)
		}
	}
	return paths
}

// following decides which applications a refresh takes from a rendering, in place of the record's.
type following struct {
	recorded, rendered record.Applications
	standings          map[string]record.Standing
}

func (f following) application(path string) bool {
	if path == "" {
		return false
	}
	parent := record.Parent(path)
	// A new application cannot arrive before its parent has.
	if _, existed := f.recorded[path]; !existed && !f.application(parent) {
		return false
	}
	if f.standings[path].Arrived {
		return true
	}
	// An application that has left the tree goes when its parent arrives.
	application, isRendered := f.rendered[path]
	hasLeft := !isRendered || application.Gone
	return hasLeft && f.application(parent)
}

func (f following) item(item record.Item) bool {
	return item.IsDelegated() && slices.ContainsFunc(item.Paths, f.application)
}

// applications returns the record's applications with the followed ones replaced.
func (f following) applications() record.Applications {
	applications := maps.Clone(f.recorded)
	maps.DeleteFunc(applications, func(path string, _ record.Application) bool { return f.application(path) })
	for path, application := range f.rendered {
		if f.application(path) && !application.Gone {
			applications[path] = application
		}
	}
	return applications
}

// follow returns an observation with the applications that have arrived as a rendering has them.
func follow(
	observation record.Observation, rendering *Rendering, standings map[string]record.Standing,
) record.Observation {
	was := observation.Record
	target := TargetOf(rendering.Tree, was.Items(), was.Applications)
	follows := following{recorded: was.Applications, rendered: target.Applications, standings: standings}

	before := was.EntriesByID()
	entries := maps.Clone(before)
	maps.DeleteFunc(entries, func(_ object.ID, entry *record.Entry) bool {
		return follows.item(entry.Item) && entry.Role != record.Left
	})
	observation.Objects = maps.Clone(observation.Objects)
	for i, obj := range rendering.Objects {
		item := target.Items[i]
		if !follows.item(item) {
			continue
		}
		old := before[obj.ID]
		if old != nil && reflect.DeepEqual(old.AsShown(), obj.Object) {
			entries[obj.ID] = new(*old)
			entries[obj.ID].Item = item
			continue
		}
		entries[obj.ID] = &record.Entry{Item: item, Forms: obj.Forms()}
		observation.Objects[obj.ID] = stillDrifted(old, obj, observation.Objects[obj.ID], standings[item.Paths[0]])
	}

	rec := *was
	rec.Applications = follows.applications()
	rec.Entries = record.Sorted(entries)
	rec.Hooks = record.Replace(was.Hooks, target.Hooks, func(hook record.Hook) bool { return follows.item(hook.Item) })
	rec.Declarations = record.Replace(was.Declarations, rendering.Declarations, func(d record.Declaration) bool {
		return follows.application(d.Path)
	})
	observation.Record = &rec
	return observation
}

// stillDrifted returns the drift of an object that the controller has applied in a newer form. Drift was measured
// against the old form, so it counts only for the fields that the newer form has not changed. For the other fields
// the controller's own verdict counts. A new object has neither an old entry nor drift.
func stillDrifted(
	old *record.Entry, obj *tree.Object, observed record.Observed, standing record.Standing,
) record.Observed {
	changes := slices.DeleteFunc(slices.Clone(observed.Changes), func(change drift.Change) bool {
		was, _ := change.Path.Get(old.Manifest)
		now, found := change.Path.Get(obj.Object)
		return !found || !reflect.DeepEqual(was, now)
	})
	if len(changes) == 0 && standing.HasDrifted(obj.ID) {
		return record.Observed{Notes: []string{record.OutOfSync}}
	}
	return record.Observed{Changes: changes, Missing: observed.Missing && old.UID != ""}
}
