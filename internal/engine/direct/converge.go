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
	// manifest is the zero Manifest for an implicit namespace.
	manifest object.Manifest
	// before is the live object as it was before the apply, or nil.
	before *unstructured.Unstructured
	// needs are its Namespace and its CRD, where the tree has them.
	needs []*step

	once sync.Once
	err  error
}

func (s *step) id() object.ID { return s.ID }

// walk applies a tree: each application wave by wave, with its children as members
// of its waves, and each set step by step. All else goes in parallel.
type walk struct {
	*application
	byPath map[string][]*step
	byID   map[object.ID]*step
	writes chan struct{}

	// running ends, with errStopped, at the first failure. Writes do not use it, since one
	// that is cut off leaves its outcome unknown.
	running context.Context
	stop    context.CancelCauseFunc
	lock    sync.Mutex
	errs    []error
}

func (a *application) converge(ctx context.Context) error {
	w := &walk{application: a, byPath: map[string][]*step{}, byID: map[object.ID]*step{}, writes: make(chan struct{}, 2*parallelism)}
	type kind struct{ cluster, name string }
	definitions := map[kind]*step{}
	for _, s := range a.steps {
		w.byID[s.ID], definitions[kind{s.Cluster, s.Defines}] = s, s
		for _, path := range s.Paths {
			w.byPath[path] = append(w.byPath[path], s)
		}
	}
	for _, s := range a.steps {
		s.before = a.survey.get(s.ID)
		s.needs = slices.DeleteFunc([]*step{
			w.byID[object.NamespaceID(s.Cluster, s.Namespace)], definitions[kind{s.Cluster, s.GroupKind().String()}],
		}, func(needed *step) bool { return needed == nil })
	}
	w.running, w.stop = context.WithCancelCause(ctx)
	defer w.stop(nil)
	w.node(ctx, a.request.Tree.Nodes[0], a.request.Wait)
	return errors.Join(w.errs...)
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
	wave, _ := object.WaveOf(s.manifest.Unstructured)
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
		for _, needed := range s.needs {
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
