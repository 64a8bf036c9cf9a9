package standin

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
)

// workers is generous, since a worker is busy for as long as a hook or a rollout takes.
const workers = 16

// queue holds the names of the objects to reconcile.
type queue = workqueue.TypedRateLimitingInterface[string]

// reconciler returns when to look again, or zero. After an error that is soon, and then ever later.
type reconciler func(ctx context.Context, obj live) (time.Duration, error)

func newQueue() queue {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[string](750*time.Millisecond, 15*time.Minute)
	return workqueue.NewTypedRateLimitingQueue(backoff)
}

// loop reconciles each new object of a kind, and each change that wakes accepts.
func (s *site) loop(k kind, pending queue, wakes func(before, after live) bool, reconcile reconciler) {
	context.AfterFunc(s.life, pending.ShutDown)
	s.watch(s.all(k), func(before, after live) {
		if after == nil {
			return
		}
		isNew := before == nil || before.GetUID() != after.GetUID()
		if isNew || wakes(before, after) {
			pending.Add(after.GetName())
		}
	})
	for range workers {
		s.running.Go(func() {
			for name, ended := pending.Get(); !ended; name, ended = pending.Get() {
				s.reconcileOne(k, name, pending, reconcile)
			}
		})
	}
}

// reconcileOne reconciles an object that the queue has handed out, and queues it again if that is due.
func (s *site) reconcileOne(k kind, name string, pending queue, reconcile reconciler) {
	defer pending.Done(name)
	obj, err := s.all(k).Get(s.life, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		pending.Forget(name)
		return
	}
	var again time.Duration
	if err == nil {
		again, err = reconcile(s.life, obj)
	}
	if err != nil {
		s.log.Printf("%s %s: %v", k.name, name, err)
		pending.AddRateLimited(name)
		return
	}
	pending.Forget(name)
	if again > 0 {
		pending.AddAfter(name, again)
	}
}

// watch reports each change. before is nil for a new object, and after for one that has gone.
func (s *site) watch(objects dynamic.ResourceInterface, changed func(before, after live)) cache.Store {
	report := func(before, after any) {
		was, _ := before.(live)
		is, _ := after.(live)
		changed(was, is)
	}
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &unstructured.Unstructured{},
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				return objects.List(ctx, options)
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				return objects.Watch(ctx, options)
			},
		},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(obj any) { report(nil, obj) },
			UpdateFunc: report,
			DeleteFunc: func(obj any) { report(obj, nil) },
		},
	})
	s.running.Go(func() { informer.RunWithContext(s.life) })
	return store
}
