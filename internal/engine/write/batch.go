package write

import (
	"context"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// Batch is the steps of one walk of a tree. It writes each of them once, and after what the object needs.
type Batch struct {
	Writer *Writer

	steps  []*Step
	byID   map[object.ID]*Step
	byPath map[string][]*Step
	// crds are by the kind that they define.
	crds map[definedKind]*Step
}

type definedKind struct{ cluster, name string }

// NewBatch indexes steps. No application gets the step of what a hook has made, since only a run of the
// hook writes that.
func NewBatch(writer *Writer, steps []*Step) *Batch {
	b := &Batch{
		Writer: writer, steps: steps,
		byID: map[object.ID]*Step{}, byPath: map[string][]*Step{}, crds: map[definedKind]*Step{},
	}
	for _, step := range steps {
		if step.Role == record.Hooked {
			continue
		}
		b.byID[step.ID] = step
		if step.Defines != "" {
			b.crds[definedKind{step.Cluster, step.Defines}] = step
		}
		for _, path := range step.Paths {
			b.byPath[path] = append(b.byPath[path], step)
		}
	}
	return b
}

// Steps returns all steps. The caller must not change the slice.
func (b *Batch) Steps() []*Step { return b.steps }

// Of returns the steps of the application at path. The caller must not change the slice.
func (b *Batch) Of(path string) []*Step { return b.byPath[path] }

// Find returns the step of an object, or nil.
func (b *Batch) Find(id object.ID) *Step { return b.byID[id] }

// CountRendered returns the number of objects that come from a source.
func (b *Batch) CountRendered() int { return len(rendered(b.steps)) }

// NeedsOf returns the steps of an object's Namespace and of its CRD, where the provider applies those.
func (b *Batch) NeedsOf(item record.Item) []*Step {
	namespace := b.byID[object.NamespaceID(item.Cluster, item.Namespace)]
	crd := b.crds[definedKind{item.Cluster, item.GroupKind().String()}]
	return slices.DeleteFunc([]*Step{namespace, crd}, func(step *Step) bool { return step == nil || step.IsDelegated() })
}

// Ensure writes steps side by side, unless that has been done. The Namespace and the CRD of an object go
// first, whichever wave or application they belong to.
func (b *Batch) Ensure(ctx context.Context, steps []*Step) error {
	return parallel.All(steps, func(step *Step) error { return b.ensure(ctx, step) })
}

func (b *Batch) ensure(ctx context.Context, step *Step) error {
	step.lock.Lock()
	defer step.lock.Unlock()
	if step.isWritten {
		return nil
	}
	for _, needed := range b.NeedsOf(step.Item) {
		if err := b.ensure(ctx, needed); err != nil {
			return err
		}
	}
	err := b.Writer.Write(ctx, step)
	if err == nil && step.GroupKind() == object.CRD {
		err = b.Writer.Await(ctx, []*Step{step})
	}
	step.isWritten = err == nil
	return err
}

// Reopen readies the application at path for another attempt. It reads its objects again, so that no wait replays
// the failed attempt, and has those written again that have gone or ask to be re-created.
func (b *Batch) Reopen(ctx context.Context, path string) error {
	s := b.Writer.session
	if err := s.Reread(ctx, ItemsOf(b.Of(path))); err != nil {
		return err
	}
	for _, step := range rendered(b.Of(path)) {
		step.lock.Lock()
		// An object's absence would pass for success.
		if obj := s.Live.Get(step.ID); obj == nil || b.Writer.asksForRecreation(step, obj) {
			step.isWritten = false
		}
		step.lock.Unlock()
	}
	return nil
}

// Await waits until the rendered objects among steps are ready.
func (w *Writer) Await(ctx context.Context, steps []*Step) error {
	var objects []wait.Applied
	for _, step := range rendered(steps) {
		objects = append(objects, wait.Applied{Item: step.Item, Manifest: step.Object(), Before: step.Before()})
	}
	return w.waiter.AwaitApplied(ctx, objects)
}

func rendered(steps []*Step) []*Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step *Step) bool { return step.Role != record.Rendered })
}
