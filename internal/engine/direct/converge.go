package direct

import (
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// errStopped ends the work that is under way when another part of the tree has failed.
var errStopped = errors.New("stopped")

// step is one object that the tree wants.
type step struct {
	record.Item
	// Forms are empty for an implicit namespace, and for what a hook has made.
	record.Forms
	origin object.Origin
	// before is the live object as it was before the apply, or nil.
	before *unstructured.Unstructured

	once sync.Once
	err  error
}

func (s *step) id() object.ID { return s.ID }

// walk applies a tree: each application wave by wave, with its children as members
// of its waves, and each set step by step. All else goes in parallel.
type walk struct {
	*applier
	byPath map[string][]*step
	byID   map[object.ID]*step
	// definitions are the CRDs, by the kind that they add.
	definitions map[definedKind]*step
	writes      chan struct{}
	// releases are chosen before the first write, by path.
	releases map[string]release
	// turns holds a lock for each hook, by name.
	turns sync.Map

	// running ends, with errStopped, at the first failure. Writes do not use it, since one
	// that is cut off leaves its outcome unknown.
	running context.Context
	stop    context.CancelCauseFunc
	lock    sync.Mutex
	errs    []error
	// synced are the applications that have been applied to the end.
	synced []string
}

type definedKind struct{ cluster, name string }

func (a *applier) converge(ctx context.Context) error {
	w := &walk{
		applier: a, byPath: map[string][]*step{}, byID: map[object.ID]*step{}, definitions: map[definedKind]*step{},
		writes: make(chan struct{}, 2*parallelism), releases: map[string]release{},
	}
	for _, s := range a.steps {
		if s.Role == record.Hooked {
			// It may have been an ordinary object until now.
			a.setEntry(s.ID, &record.Entry{Item: s.Item, Forms: a.entry(s.ID).Forms, UID: a.entry(s.ID).UID})
			continue
		}
		s.before = a.survey.get(s.ID)
		w.byID[s.ID], w.definitions[definedKind{s.Cluster, s.Defines}] = s, s
		for _, path := range s.Paths {
			w.byPath[path] = append(w.byPath[path], s)
		}
	}
	for _, node := range a.request.Tree.Nodes {
		w.releases[node.Path] = w.releaseOf(node)
	}
	w.running, w.stop = context.WithCancelCause(ctx)
	defer w.stop(nil)
	w.node(ctx, a.request.Tree.Nodes[0], a.request.Wait)
	for path, r := range w.releases {
		application := a.record.Applications[path]
		if slices.Contains(w.synced, path) {
			application.Synced = r.content
		} else if !application.Held {
			application.Synced = r.synced(application.Synced)
		}
		a.record.Applications[path] = application
	}
	return errors.Join(w.errs...)
}

// needsOf returns an object's Namespace and its CRD, where the tree has them.
func (w *walk) needsOf(item record.Item) []*step {
	needs := []*step{w.byID[object.NamespaceID(item.Cluster, item.Namespace)], w.definitions[definedKind{item.Cluster, item.GroupKind().String()}]}
	return slices.DeleteFunc(needs, func(needed *step) bool { return needed == nil })
}

// check notes the failure of a node, if err is one, and reports whether the walk goes on.
func (w *walk) check(node *tree.Node, err error) bool {
	w.lock.Lock()
	defer w.lock.Unlock()
	if err != nil && !errors.Is(err, errStopped) {
		if node != w.request.Tree.Nodes[0] {
			err = &tree.Error{Path: node.Path, Err: err}
		}
		w.errs = append(w.errs, err)
		w.stop(errStopped)
	}
	return len(w.errs) == 0
}

// node applies a node and all below it. With awaited, they are ready when it returns.
func (w *walk) node(ctx context.Context, node *tree.Node, awaited bool) {
	if node.Held {
		return
	}
	if node.Steps != nil {
		w.rollout(ctx, node, awaited)
		return
	}
	r := w.releases[node.Path]
	if !w.check(node, nil) || !w.check(node, w.runHooks(ctx, node, r, r.pre)) {
		return
	}
	w.waves(ctx, node, awaited || r.hasPostHooks())
	if w.check(node, nil) && w.check(node, w.runHooks(ctx, node, r, r.post)) {
		w.lock.Lock()
		defer w.lock.Unlock()
		w.synced = append(w.synced, node.Path)
	}
}

func (w *walk) waves(ctx context.Context, node *tree.Node, awaited bool) {
	waves := order.Waves(w.byPath[node.Path], (*step).wave, node.Children, func(child *tree.Node) int { return child.Wave })
	for i, wave := range waves {
		gate := awaited || i < len(waves)-1
		for _, tier := range order.ForApply(wave.Objects, (*step).id) {
			if !w.check(node, nil) || !w.check(node, forAll(tier, func(s *step) error { return w.ensure(ctx, s) })) {
				return
			}
		}
		var group sync.WaitGroup
		for _, child := range wave.Children {
			group.Go(func() { w.node(ctx, child, gate) })
		}
		if gate {
			w.check(node, w.await(w.running, wave.Objects))
		}
		group.Wait()
	}
}

func (s *step) wave() int {
	if s.Role == record.Implicit {
		return order.FirstWave
	}
	wave, _ := object.WaveOf(s.Object())
	return wave
}

// rollout starts each step when the one before is ready, and none after a failure.
func (w *walk) rollout(ctx context.Context, set *tree.Node, awaited bool) {
	for i, step := range set.Steps {
		gate := awaited || i < len(set.Steps)-1 || step.MaxUpdate < len(step.Nodes)
		slots := make(chan struct{}, step.MaxUpdate)
		var group sync.WaitGroup
		for _, node := range step.Nodes {
			slots <- struct{}{}
			group.Go(func() {
				w.node(ctx, node, gate)
				<-slots
			})
		}
		group.Wait()
	}
}

// ensure writes an object once, however many applications have it. Its Namespace and
// its CRD go first, whichever wave or application they are of.
func (w *walk) ensure(ctx context.Context, s *step) error {
	s.once.Do(func() {
		for _, needed := range w.needsOf(s.Item) {
			if s.err = w.ensure(ctx, needed); s.err != nil {
				return
			}
		}
		if s.err = w.write(ctx, s, w.writes); s.err == nil && s.GroupKind() == object.CRD {
			s.err = w.await(w.running, []*step{s})
		}
	})
	return s.err
}
