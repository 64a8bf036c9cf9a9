package plan

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Standings asks a controller about some applications and sets of a tree, by path.
type Standings func(t *tree.Tree, paths []string) (map[string]record.Standing, error)

// A child's revisions are known only once its parent has been rendered at its own.
const followedDepth = 4

// Follow returns an observation as if what a controller has delivered by itself had been applied from here. So that
// is no change in the plan, and the plan starts from what runs. A source that cannot be rendered is not followed.
func (r *Run) Follow(ctx context.Context, in Input, memory Memory, observation record.Observation, ask Standings) (record.Observation, error) {
	in.Sensitive.WriteOnlyShape = memory.WriteOnly
	followed := observation
	for range followedDepth {
		rendering, err := r.Render(ctx, in, memory)
		if err != nil {
			break
		}
		standings, err := ask(rendering.Tree, moved(observation.Record, rendering.Tree))
		if err != nil || len(standings) == 0 {
			return followed, err
		}
		if followed = follow(observation, rendering, standings); in.Delivered == nil && len(moved(followed.Record, rendering.Tree)) == 0 {
			followed.Record.Revisions = rendering.Revisions
		}
		// The controller may be between the record and the head of the branch.
		delivered := map[string][]string{}
		for path, standing := range standings {
			if !standing.Arrived && standing.At != nil && !slices.Equal(standing.At, observation.Record.Applications[path].Reviewed.Revisions) && in.Delivered[path] == nil {
				delivered[path] = standing.At
			}
		}
		if len(delivered) == 0 {
			break
		}
		maps.Copy(delivered, in.Delivered)
		in.Delivered = delivered
	}
	return followed, nil
}

// at returns an application with its sources at some revisions.
func at(application spec.Application, revisions []string) spec.Application {
	if len(revisions) == len(application.Sources) {
		application.Sources = slices.Clone(application.Sources)
		for i, revision := range revisions {
			application.Sources[i].TargetRevision = revision
		}
	}
	return application
}

// moved returns the paths of the applications and sets whose objects are not those of the record.
func moved(rec *record.Record, t *tree.Tree) (paths []string) {
	differences := map[string]map[string]int{}
	count := func(item record.Item, shown map[string]any, by int) {
		for _, path := range item.Paths {
			if differences[path] == nil {
				differences[path] = map[string]int{}
			}
			if item.IsDelegated() {
				differences[path][object.Digest(shown)] += by
			}
		}
	}
	for _, entry := range rec.Entries {
		if entry.Role == record.Rendered {
			count(entry.Item, entry.AsShown(), 1)
		}
	}
	for _, hook := range rec.Hooks {
		count(hook.Item, hook.AsShown(), 1)
	}
	for _, obj := range slices.Concat(t.Objects, t.Hooks) {
		count(itemOf(obj), obj.Object, -1)
	}
	for _, node := range t.Nodes {
		if !node.Held && slices.ContainsFunc(slices.Collect(maps.Values(differences[node.Path])), func(n int) bool { return n != 0 }) {
			paths = append(paths, node.Path)
		}
	}
	return paths
}

// follow takes from a rendering the applications that have arrived.
func follow(observation record.Observation, rendering *Rendering, standings map[string]record.Standing) record.Observation {
	was := observation.Record
	target := TargetOf(rendering.Tree, was.Items(), was.Applications)
	// An application that has left goes with its parent, and one that is new cannot come before that.
	var follows func(path string) bool
	follows = func(path string) bool {
		if _, existed := was.Applications[path]; path == "" || !existed && !follows(record.Parent(path)) {
			return false
		}
		application, isWanted := target.Applications[path]
		return standings[path].Arrived || (!isWanted || application.Gone) && follows(record.Parent(path))
	}
	isFollowed := func(item record.Item) bool { return item.IsDelegated() && slices.ContainsFunc(item.Paths, follows) }

	rec := *was
	rec.Applications = maps.Clone(was.Applications)
	maps.DeleteFunc(rec.Applications, func(path string, _ record.Application) bool { return follows(path) })
	for path, application := range target.Applications {
		if follows(path) && !application.Gone {
			rec.Applications[path] = application
		}
	}
	before, entries := was.EntriesByID(), was.EntriesByID()
	maps.DeleteFunc(entries, func(_ object.ID, entry *record.Entry) bool {
		return isFollowed(entry.Item) && entry.Role != record.Left
	})
	observation.Objects = maps.Clone(observation.Objects)
	for i, obj := range rendering.Objects {
		item, old := target.Items[i], before[obj.ID]
		switch {
		case !isFollowed(item):
		case old != nil && reflect.DeepEqual(old.AsShown(), obj.Object):
			entries[obj.ID] = new(*old)
			entries[obj.ID].Item = item
		default:
			entries[obj.ID] = &record.Entry{Item: item, Forms: obj.Forms()}
			observation.Objects[obj.ID] = stillDrifted(old, obj, observation.Objects[obj.ID], standings[item.Paths[0]])
		}
	}
	rec.Entries = record.Sorted(entries)
	rec.Hooks = record.Replace(was.Hooks, target.Hooks, func(hook record.Hook) bool { return isFollowed(hook.Item) })
	rec.Declarations = record.Replace(was.Declarations, rendering.Declarations, func(d record.Declaration) bool { return follows(d.Path) })
	observation.Record = &rec
	return observation
}

// stillDrifted keeps the drift on the fields that an object's newer form has not changed. For the others there is only the controller's word.
func stillDrifted(old *record.Entry, obj *tree.Object, observed record.Observed, standing record.Standing) record.Observed {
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
