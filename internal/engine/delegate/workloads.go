package delegate

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
)

// workloads are the objects that a controller applies for one application. The provider only reads them.
type workloads struct {
	session *session.Session
	path    string
	tasks   []*write.Task
	// hooks are those of the whole tree.
	hooks []record.Hook
}

// drifted returns the workloads that are not as they were applied.
// A workload that has never been applied counts only if no change is about to bring it.
func (w workloads) drifted(work Work) []object.ID {
	var ids []object.ID
	for _, task := range w.tasks {
		entry := w.session.Inventory.Entry(task.ID)
		// The plan has reported a rule of ignore_differences that fails.
		observed, _ := live.Compare(w.session.Record(), entry, w.session.Live.Get(task.ID))
		if !observed.IsClean() && (entry.UID != "" || work == Verify) {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

// record enters the workloads as the controller has left them. Unless they were written, their baselines stay.
func (w workloads) record(ctx context.Context, wereWritten bool) error {
	s := w.session
	for _, task := range w.tasks {
		task.SetBefore(s.Live.Get(task.ID))
	}
	if err := s.Reread(ctx, write.ItemsOf(w.tasks)); err != nil {
		return err
	}
	for _, task := range w.tasks {
		old, obj := s.Inventory.Entry(task.ID), s.Live.Get(task.ID)
		entry := record.Entry{Item: task.Item, Forms: task.Forms}
		switch {
		case s.Live.IsUnknownCluster(task.Cluster):
		case obj == nil:
			entry.Absent = true
			if !old.Absent && !health.RemovesItself(task.Object()) {
				s.Warnings.Add(s.Redact(task.ID.String() + " is in the plan, and " + task.AppliedBy.Title() +
					" has not applied it."))
			}
		case !wereWritten && old.Baseline != nil && old.IsDelegated():
			entry.UID, entry.Baseline = old.UID, old.Baseline
		default:
			entry.UID = obj.GetUID()
			entry.Baseline = drift.Witness(task.Manifest, task.AsShown(), task.LacksSecrets, obj)
		}
		s.Inventory.Set(entry)
	}
	return nil
}

// progressing returns the workloads and hooks with pods that the controller has written, and that are on their way.
// The faults of those that it has yet to get to are what it is about to mend.
func (w workloads) progressing(ctx context.Context) []wait.Unready {
	return w.find(ctx, hasPods, func(id object.ID, obj *unstructured.Unstructured, status health.Status) bool {
		before := w.session.Live.Get(id)
		isUnchanged := before != nil && before.GetUID() == obj.GetUID() && before.GetGeneration() == obj.GetGeneration()
		return !isUnchanged && status == health.Progressing
	})
}

// unready returns the workloads and hooks that are not ready.
func (w workloads) unready(ctx context.Context) []wait.Unready {
	mayFail := func(id object.ID) bool { return hasPods(id) || !object.IsBuiltIn(id.Group) }
	return w.find(ctx, mayFail, func(_ object.ID, _ *unstructured.Unstructured, status health.Status) bool {
		return !status.IsSettled()
	})
}

func hasPods(id object.ID) bool {
	return id.Group == "apps" || id.Group == "batch" || id.GroupKind() == object.Pod
}

// find reads the hooks and the workloads that isRead selects, and returns those that match.
func (w workloads) find(
	ctx context.Context,
	isRead func(object.ID) bool,
	matches func(object.ID, *unstructured.Unstructured, health.Status) bool,
) []wait.Unready {
	items := slices.DeleteFunc(write.ItemsOf(w.tasks), func(item record.Item) bool { return !isRead(item.ID) })
	for _, hook := range w.hooks {
		if item, isFixed := hook.FixedItem(); isFixed && hook.Path() == w.path {
			items = append(items, item)
		}
	}
	// What cannot be read is left to the controller's word.
	now, _ := w.session.Reader.Get(ctx, items)
	var found []wait.Unready
	for _, item := range items {
		obj := now.Get(item.ID)
		if obj == nil {
			continue
		}
		if result := w.session.HealthOf(item.Cluster, obj); matches(item.ID, obj, result.Status) {
			found = append(found, wait.Unready{
				Name:   item.ID.String(),
				Client: now.EndpointOf(item.ID).Client,
				Object: obj,
				Reason: w.session.Redact(result.Reason),
			})
		}
	}
	return found
}

// isAtWork is a Delivery's IsAtWork. An object that cannot be read may be at work.
func (w workloads) isAtWork(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) bool {
	cluster := w.session.Record().Applications[w.path].Cluster
	id := object.ID{Cluster: cluster, Group: kind.Group, Kind: kind.Kind, Namespace: namespace, Name: name}
	item := record.Item{ID: id, APIVersion: kind.GroupVersion().String(), Paths: []string{w.path}}
	now, err := w.session.Reader.Get(ctx, []record.Item{item})
	if err != nil {
		return true
	}
	obj := now.Get(id)
	if obj == nil {
		return false
	}
	status := w.session.HealthOf(cluster, obj).Status
	return !health.RunsOnce(obj) || status == health.Progressing || status == health.Suspended
}

// prunable returns a Delivery's Leaving and Has for the application at path. known are the workloads that the
// application has had, and batch has the objects that the tree wants.
func prunable(
	applications record.Applications, path string, known []record.Item, batch *write.Batch,
) (leaving []object.ID, has func(object.ID) bool) {
	own := map[object.ID]bool{}
	for _, item := range known {
		wanted := batch.Find(item.ID)
		// The controller must not prune a workload that moves to another application.
		isMoving := wanted != nil && wanted.IsDelegated() && !slices.Contains(wanted.Paths, path)
		id := item.ID
		id.Cluster = ""
		if own[id] || isMoving || item.Cluster != applications[path].Cluster {
			continue
		}
		own[id] = true
		isDeleted := prune.Situation{Applications: applications}.DecideOne(item).Action == prune.Delete
		if wanted == nil && item.Role != record.Hooked && isDeleted {
			leaving = append(leaving, id)
		}
	}
	return leaving, func(id object.ID) bool { return own[id] }
}
