package write

import (
	"context"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// Batch is the tasks of one walk of a tree. It writes each of them once, and after what the object needs.
type Batch struct {
	Writer *Writer

	tasks  []*Task
	byID   map[object.ID]*Task
	byPath map[string][]*Task
	// crds are the CRDs, and the objects of which a controller makes one, by the kind that they define.
	crds map[definedKind]*Task
}

type definedKind struct{ cluster, name string }

// NewBatch indexes tasks. No application gets the task of what a hook has made, since only a run of the
// hook writes that.
func NewBatch(writer *Writer, tasks []*Task) *Batch {
	b := &Batch{
		Writer: writer, tasks: tasks,
		byID: map[object.ID]*Task{}, byPath: map[string][]*Task{}, crds: map[definedKind]*Task{},
	}
	for _, task := range tasks {
		if task.Role == record.Hooked {
			continue
		}
		b.byID[task.ID] = task
		if task.Defines != "" {
			b.crds[definedKind{task.Cluster, task.Defines}] = task
		}
		for _, definition := range object.ImpliedDefinitions(task.Object()) {
			b.crds[definedKind{task.Cluster, definition.Kind.String()}] = task
		}
		for _, path := range task.Paths {
			b.byPath[path] = append(b.byPath[path], task)
		}
	}
	return b
}

// Tasks returns all tasks. The caller must not change the slice.
func (b *Batch) Tasks() []*Task { return b.tasks }

// Of returns the tasks of the application at path. The caller must not change the slice.
func (b *Batch) Of(path string) []*Task { return b.byPath[path] }

// Find returns the task of an object, or nil.
func (b *Batch) Find(id object.ID) *Task { return b.byID[id] }

// CountRendered returns the number of objects that come from a source.
func (b *Batch) CountRendered() int { return len(rendered(b.tasks)) }

// NeedsOf returns the tasks of an object's Namespace and of its CRD, where the provider applies those.
func (b *Batch) NeedsOf(item record.Item) []*Task {
	namespace := b.byID[object.NamespaceID(item.Cluster, item.Namespace)]
	crd := b.crds[definedKind{item.Cluster, item.GroupKind().String()}]
	return slices.DeleteFunc([]*Task{namespace, crd}, func(task *Task) bool { return task == nil || task.IsDelegated() })
}

// Ensure writes tasks side by side, unless that has been done. The Namespace and the CRD of an object go
// first, whichever wave or application they belong to.
func (b *Batch) Ensure(ctx context.Context, tasks []*Task) error {
	return parallel.All(tasks, func(task *Task) error { return b.ensure(ctx, task) })
}

func (b *Batch) ensure(ctx context.Context, task *Task) error {
	task.lock.Lock()
	defer task.lock.Unlock()
	if task.isWritten {
		return nil
	}
	for _, needed := range b.NeedsOf(task.Item) {
		if err := b.ensure(ctx, needed); err != nil {
			return err
		}
	}
	err := b.Writer.Write(ctx, task)
	if err == nil && task.GroupKind() == object.CRD {
		err = b.Writer.Await(ctx, []*Task{task})
	}
	task.isWritten = err == nil
	return err
}

// Reopen readies the application at path for another attempt. It reads its objects again, so that no wait replays
// the failed attempt, and has those written again that have gone or ask to be re-created.
func (b *Batch) Reopen(ctx context.Context, path string) error {
	s := b.Writer.session
	if err := s.Reread(ctx, ItemsOf(b.Of(path))); err != nil {
		return err
	}
	for _, task := range rendered(b.Of(path)) {
		task.lock.Lock()
		// An object's absence would pass for success.
		if obj := s.Live.Get(task.ID); obj == nil || b.Writer.asksForRecreation(task, obj) {
			task.isWritten = false
		}
		task.lock.Unlock()
	}
	return nil
}
