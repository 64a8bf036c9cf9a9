package direct

import (
	"context"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
)

// readingTime limits a read, which must not hold up a hook that is there to repair a conversion webhook.
const readingTime = 30 * time.Second

// patchWatch finds what the hooks of one phase do to the objects of their tree. A hook's kubectl looks like
// a person's, so only the time tells them apart.
type patchWatch struct {
	session *session.Session
	objects []watched
	before  *live.Snapshot
}

// watched is an object as the record had it when the hooks started.
type watched struct {
	entry     *record.Entry
	isWritten bool
}

// watchPatches reads the objects of the application at path, and the written ones of the applications around it.
func (d *Driver) watchPatches(ctx context.Context, path string) (w patchWatch, err error) {
	w.session = d.Session
	top := topOfReach(d.Session.Record().Applications, path)
	for _, task := range d.Batch.Tasks() {
		isWritten := task.IsWritten()
		isWatched := slices.Contains(task.Paths, path) || isWritten && isWithin(task.Item, path)
		// The CRDs of a whole platform are too large to read for each hook.
		isNeighbor := isWritten && isWithin(task.Item, top) && task.GroupKind() != object.CRD
		entry := d.Session.Inventory.Entry(task.ID)
		if entry.Baseline != nil && (isWatched || isNeighbor) {
			w.objects = append(w.objects, watched{entry: entry, isWritten: isWritten})
		}
	}
	w.before, err = w.read(ctx)
	return w, err
}

// topOfReach returns the highest application whose objects the hooks at path are taken to patch. The reach ends
// below a set, whose applications are independent of each other, and may be too many to read for each one's hooks.
func topOfReach(applications record.Applications, path string) string {
	parent := record.Parent(path)
	if parent == "" || applications[parent].IsSet() {
		return path
	}
	return topOfReach(applications, parent)
}

// isWithin reports whether an object belongs to the application at top, or to one below it.
func isWithin(item record.Item, top string) bool {
	return slices.ContainsFunc(item.Paths, func(path string) bool { return record.IsWithin(path, top) })
}

func (w patchWatch) read(ctx context.Context) (*live.Snapshot, error) {
	ctx, cancel := withShare(ctx, 4, readingTime)
	defer cancel()
	var items []record.Item
	for _, one := range w.objects {
		items = append(items, one.entry.Item)
	}
	return w.session.Reader.List(ctx, w.session.Record().ID, items)
}

// accept reads the objects again, and makes what has changed since watchPatches part of their baselines.
func (w patchWatch) accept(ctx context.Context) error {
	after, err := w.read(ctx)
	if err != nil {
		return err
	}
	for _, one := range w.objects {
		w.acceptIn(one, after.Get(one.entry.ID))
	}
	return nil
}

// acceptIn accepts the patches of one object. obj is nil if the object has gone.
func (w patchWatch) acceptIn(one watched, obj *unstructured.Unstructured) {
	s := w.session
	// The hooks of another application may have added to the baseline meanwhile.
	entry := s.Inventory.Entry(one.entry.ID)
	before := w.before.Get(entry.ID)
	isWrittenMeanwhile := !one.isWritten && entry.Baseline != one.entry.Baseline
	if before == nil || entry.Baseline == nil || isWrittenMeanwhile {
		return
	}
	patches := w.changesBetween(entry, before, obj)
	if !one.isWritten && (obj == nil || len(patches) > 0) {
		// As under Helm and Argo CD, the write that follows puts back what the source states, such as the replicas
		// that a migration has scaled down.
		s.Live.Set(entry.ID, obj)
		patches = slices.DeleteFunc(patches, func(patch drift.Change) bool { return patch.Verb != drift.Added })
	}
	if len(patches) == 0 {
		return
	}
	s.Live.Set(entry.ID, obj)
	s.Inventory.Update(entry.ID, func(entry *record.Entry) {
		entry.Baseline = entry.Baseline.WithPatches(entry.Manifest, obj, patches)
	})
	for _, patch := range patches {
		s.Warnings.Add(s.Redact(entry.ID.String() + ": " + patch.String() + " while a hook ran, and counts as its work."))
	}
}

// changesBetween returns the drift that after has, and before has not.
func (w patchWatch) changesBetween(entry *record.Entry, before, after *unstructured.Unstructured) []drift.Change {
	// The plan has reported a rule of ignore_differences that fails.
	was, _ := live.Compare(w.session.Record(), entry, before)
	now, _ := live.Compare(w.session.Record(), entry, after)
	return slices.DeleteFunc(now.Changes, func(change drift.Change) bool {
		return slices.ContainsFunc(was.Changes, func(earlier drift.Change) bool {
			return slices.Equal(earlier.Path, change.Path) && reflect.DeepEqual(earlier.Value, change.Value)
		})
	})
}
