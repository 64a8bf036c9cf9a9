package direct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// errStopped ends the work that is under way when another part of the tree has failed.
var errStopped = errors.New("stopped")

func stoppedUnless(succeeded bool) error {
	if succeeded {
		return nil
	}
	return errStopped
}

// step is one object that the tree wants.
type step struct {
	record.Item
	// Forms are empty for an implicit namespace, and for what a hook has made.
	record.Forms
	origin object.Origin
	// forced lets it be made anew whatever its own sync options say.
	forced bool
	// late reports that its turn has come after a wait, and gates that something waits for it to be ready.
	late, gates atomic.Bool

	lock    sync.Mutex
	written bool
	// before is the live object as it was before it was written, or nil.
	before *unstructured.Unstructured
}

func (s *step) id() object.ID { return s.ID }

func (s *step) wave() int {
	if s.Role == record.Implicit {
		return order.FirstWave
	}
	wave, _ := object.WaveOf(s.Object())
	return wave
}

// walk applies a tree: each application wave by wave, with its children as members
// of its waves, and each set step by step. All else goes in parallel.
type walk struct {
	*applier
	root     string
	children map[string][]string
	byPath   map[string][]*step
	byID     map[object.ID]*step
	// definitions are the CRDs, by the kind that they add.
	definitions map[definedKind]*step
	writes      chan struct{}
	// releases are chosen before the first write, by path.
	releases map[string]release
	// workFor, unless it is nil, says what a controller is to do with each application, and prunesNothing keeps it from pruning.
	workFor       func(path string) (engine.Work, bool)
	prunesNothing bool
	// recorded returns the workloads that a controller has had for each application.
	recorded func() map[string][]record.Item
	// turns holds a lock for each hook, by name.
	turns sync.Map

	outcomes sync.Mutex
	failures []*tree.Error
	// synced are the applications that have been applied to the end.
	synced map[string]bool
}

type definedKind struct{ cluster, name string }

// unit is the part of a tree that fails together: all of it, or one application of a set that is the root.
type unit struct {
	// running ends, with errStopped, at the unit's first failure. Writes do not use it, since
	// one that is cut off leaves its outcome unknown.
	running context.Context
	stop    context.CancelCauseFunc
	// hasWaited reports that a wave, a hook or a step has been awaited on the way to this copy.
	hasWaited bool
}

func newUnit(ctx context.Context) unit {
	running, stop := context.WithCancelCause(ctx)
	return unit{running: running, stop: stop}
}

func (a *applier) newWalk() *walk {
	w := &walk{
		applier: a, children: map[string][]string{}, byPath: map[string][]*step{}, byID: map[object.ID]*step{}, definitions: map[definedKind]*step{},
		writes: make(chan struct{}, 2*parallelism), releases: map[string]release{}, synced: map[string]bool{},
	}
	_, w.root = record.SplitID(a.record.ID)
	w.recorded = sync.OnceValue(a.delegatedByPath)
	for _, s := range a.steps {
		if s.Role == record.Hooked {
			// It may have been an ordinary object until now.
			a.setEntry(record.Entry{Item: s.Item, Forms: a.entry(s.ID).Forms, UID: a.entry(s.ID).UID})
			continue
		}
		w.byID[s.ID], w.definitions[definedKind{s.Cluster, s.Defines}] = s, s
		for _, path := range s.Paths {
			w.byPath[path] = append(w.byPath[path], s)
		}
	}
	hooks := map[string][]record.Hook{}
	for _, hook := range a.target.Hooks {
		hooks[hook.Paths[0]] = append(hooks[hook.Paths[0]], hook)
	}
	for _, path := range slices.Sorted(maps.Keys(a.record.Applications)) {
		if application := a.record.Applications[path]; !application.Gone && !application.Held {
			w.children[record.Parent(path)] = append(w.children[record.Parent(path)], path)
			w.releases[path] = w.releaseOf(path, hooks[path])
		}
	}
	return w
}

// run applies the tree, and notes in the record how far each application got.
func (w *walk) run(ctx context.Context, awaited bool) error {
	w.progress.Count(len(slices.DeleteFunc(slices.Clone(w.steps), func(s *step) bool { return s.Role != record.Rendered })), "ready")
	w.keepHookObjects()
	whole := newUnit(ctx)
	defer whole.stop(nil)
	succeeded := w.node(ctx, whole, w.root, awaited)

	for path, r := range w.releases {
		application := w.record.Applications[path]
		if application.Synced = r.synced(application.Synced); w.synced[path] {
			application.Synced = r.content
		}
		w.record.Applications[path] = application
	}
	var errs []error
	for _, failure := range w.failures {
		if failure.Path == w.root {
			errs = append(errs, failure.Err)
		} else {
			errs = append(errs, failure)
		}
	}
	if !succeeded && len(errs) == 0 {
		return hint.With(whyEnded(ctx), "Apply again. Raise timeouts if it only needs longer.")
	}
	return errors.Join(errs...)
}

// finished returns the applications that stay although another has failed.
func (w *walk) finished() []string {
	if !w.record.Applications[w.root].IsSet() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(w.children[w.root]), func(path string) bool { return !w.synced[path] })
}

func (w *walk) fail(u unit, path string, err error) {
	w.outcomes.Lock()
	defer w.outcomes.Unlock()
	w.failures = append(w.failures, &tree.Error{Path: path, Err: err})
	u.stop(errStopped)
}

// hasFailed reports whether an application at or below path has.
func (w *walk) hasFailed(path string) bool {
	w.outcomes.Lock()
	defer w.outcomes.Unlock()
	return slices.ContainsFunc(w.failures, func(failure *tree.Error) bool { return record.IsWithin(failure.Path, path) })
}

// node applies a node and all below it, unless that is done. With awaited, they are ready when it has succeeded.
func (w *walk) node(ctx context.Context, u unit, path string, awaited bool) (succeeded bool) {
	w.outcomes.Lock()
	succeeded = w.synced[path]
	w.outcomes.Unlock()
	if succeeded || u.running.Err() != nil {
		return succeeded
	}
	defer w.progress.Stage(path, "")
	if w.record.Applications[path].IsSet() {
		succeeded = w.deliverSet(ctx, u, path) && w.rollout(ctx, u, path, awaited)
	} else {
		// Its former place is pruned afterwards, so the new one has to be ready.
		succeeded = w.application(ctx, u, path, awaited || w.moved[path])
	}
	w.outcomes.Lock()
	defer w.outcomes.Unlock()
	w.synced[path] = succeeded
	return succeeded
}

// rollout starts each step of a set when the one before is ready, and no application after a failure.
func (w *walk) rollout(ctx context.Context, u unit, set string, awaited bool) bool {
	applications := w.record.Applications
	steps := order.Group(w.children[set], func(path string) int { return cmp.Or(applications[path].Step, applications[path].Wave) })
	var failed atomic.Bool
	for i, members := range steps {
		first := applications[members[0]]
		if first.Step > 0 && !failed.Load() {
			w.progress.Stage(set, fmt.Sprintf("step %d", first.Step))
		}
		slots := make(chan struct{}, cmp.Or(first.MaxUpdate, len(members)))
		gate := awaited || i < len(steps)-1 || cap(slots) < len(members)
		var group sync.WaitGroup
		for n, path := range members {
			// Those that start together do so whichever of them fails first.
			if slots <- struct{}{}; (n == 0 || n >= cap(slots)) && failed.Load() {
				break
			}
			group.Go(func() {
				own := u
				if set == w.root {
					own = newUnit(ctx)
					defer own.stop(nil)
				}
				own.hasWaited = u.hasWaited || i > 0 || n >= cap(slots)
				if !w.node(ctx, own, path, gate) {
					failed.Store(true)
				}
				<-slots
			})
		}
		group.Wait()
	}
	return !failed.Load()
}

// needsOf returns an object's Namespace and its CRD, where the tree has them.
func (w *walk) needsOf(item record.Item) []*step {
	needs := []*step{w.byID[object.NamespaceID(item.Cluster, item.Namespace)], w.definitions[definedKind{item.Cluster, item.GroupKind().String()}]}
	return slices.DeleteFunc(needs, func(needed *step) bool { return needed == nil || needed.IsDelegated() })
}

// ensure writes an object once, however many applications have it. Its Namespace and
// its CRD go first, whichever wave or application they are of.
func (w *walk) ensure(ctx context.Context, s *step) error {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.written {
		return nil
	}
	for _, needed := range w.needsOf(s.Item) {
		if err := w.ensure(ctx, needed); err != nil {
			return err
		}
	}
	err := w.write(ctx, s, w.writes)
	if err == nil && s.GroupKind() == object.CRD {
		err = w.awaitSteps(ctx, []*step{s})
	}
	s.written = err == nil
	return err
}
