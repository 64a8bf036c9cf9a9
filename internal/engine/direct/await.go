package direct

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// awaited is an object that has been written, and is waited for.
type awaited struct {
	// name says what it is, and failed starts the sentence about its failure.
	name, failed string
	where        listing
	live         *unstructured.Unstructured
	// judge is given each state of it, or nil if it has gone.
	judge func(live *unstructured.Unstructured) health.Result

	// reason is its own status, and cause what a glance at its pods has added.
	reason, cause string
}

// wait is some objects that are awaited together.
type wait struct {
	*operation
	abort context.CancelFunc

	mutex   sync.Mutex
	pending map[*awaited]bool
	failure *awaited
}

// await waits until objects are ready, with one watch for each kind that is not, or until one has failed.
func (o *operation) await(ctx context.Context, objects []*awaited) error {
	watching, abort := context.WithCancel(ctx)
	defer abort()
	w := &wait{operation: o, abort: abort, pending: map[*awaited]bool{}}
	followers := map[listing]follower{}
	for _, obj := range objects {
		defer o.progress.Await(obj.name, "")
		if w.pending[obj] = true; w.see(obj, obj.live) {
			continue
		}
		if followers[obj.where].objects == nil {
			followers[obj.where] = follower{w, map[object.ID]*awaited{}}
		}
		followers[obj.where].objects[object.IDOf("", obj.live)] = obj
	}
	var group sync.WaitGroup
	group.Go(func() { w.glanceAround(watching) })
	err := forAll(slices.Collect(maps.Keys(followers)), func(where listing) error {
		err := followers[where].follow(watching, where)
		if err != nil {
			abort()
		}
		return err
	})
	abort()
	group.Wait()
	return w.verdict(ctx, err)
}

// see judges a state of an object, and reports whether there is no more to wait for.
func (w *wait) see(obj *awaited, live *unstructured.Unstructured) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.pending[obj] {
		return true
	}
	result := obj.judge(live)
	obj.live = cmp.Or(live, obj.live)
	if result.Status.IsSettled() {
		delete(w.pending, obj)
		w.progress.Await(obj.name, "")
		return true
	}
	// That a failed Job has gone says less than why it failed.
	if live != nil || w.failure != obj {
		obj.reason = w.redact(cmp.Or(result.Reason, "not ready"))
	}
	w.report(obj, result.Status == health.Degraded)
	return false
}

// report needs the mutex.
func (w *wait) report(obj *awaited, failed bool) {
	if obj.cause == "" {
		w.progress.Await(obj.name, obj.reason)
	} else {
		w.progress.Await(obj.name, obj.reason+" ("+obj.cause+")")
	}
	if failed && w.failure == nil {
		w.failure = obj
		w.abort()
	}
}

// follower follows the objects of one watch. Each follower has its own, and only it changes their live.
type follower struct {
	*wait
	objects map[object.ID]*awaited
}

// follow shares the watch that continues a survey's list. With one each, a set's applications would all get each other's events.
func (f follower) follow(ctx context.Context, where listing) error {
	if where.version == "" || where.query.Fields != "" {
		return where.client.Follow(ctx, where.query, where.version, f)
	}
	var objects []*unstructured.Unstructured
	for _, obj := range f.objects {
		objects = append(objects, obj.live)
	}
	feed, _ := f.feeds.LoadOrStore(where, sync.OnceValue(func() *cluster.Feed { return where.client.NewFeed(f.lasting, where.query, where.version) }))
	return feed.(func() *cluster.Feed)().Follow(ctx, objects, f.Changed)
}

func (f follower) Listed(items []unstructured.Unstructured) bool {
	unlisted := maps.Clone(f.objects)
	for i := range items {
		id := object.IDOf("", &items[i])
		if obj := unlisted[id]; obj != nil && obj.live.GetUID() == items[i].GetUID() {
			delete(unlisted, id)
			f.Changed(&items[i], false)
		}
	}
	for _, obj := range unlisted {
		f.Changed(obj.live, true)
	}
	return len(f.objects) == 0
}

func (f follower) Changed(live *unstructured.Unstructured, deleted bool) bool {
	id := object.IDOf("", live)
	// The watch starts before the write, so it first replays older states.
	if obj := f.objects[id]; obj != nil && live.GetUID() == obj.live.GetUID() && live.GetGeneration() >= obj.live.GetGeneration() {
		if f.see(obj, live) || deleted && f.see(obj, nil) {
			delete(f.objects, id)
		}
	}
	return len(f.objects) == 0
}

// awaitSteps waits until the objects of steps are ready.
func (a *applier) awaitSteps(ctx context.Context, steps []*step) error {
	var objects []*awaited
	for _, s := range steps {
		live := a.survey.get(s.ID)
		if s.Role != record.Rendered {
			continue
		} else if live == nil && a.entry(s.ID).Unproven {
			// Another application that has it has seen it go.
			return hint.With(fmt.Errorf("%s has failed: %s", s.ID, absence(s.Object()).Reason), "Apply again.")
		} else if live == nil {
			a.progress.Done(s.ID.String())
			continue
		}
		where, err := a.listingOf(ctx, s)
		if err != nil {
			return err
		}
		objects = append(objects, &awaited{
			name: s.ID.String(), failed: s.ID.String() + " has failed", where: where, live: live,
			judge: func(live *unstructured.Unstructured) health.Result { return a.judge(s, live) },
		})
	}
	return a.await(ctx, objects)
}

func (a *applier) judge(s *step, live *unstructured.Unstructured) health.Result {
	a.survey.set(s.ID, live)
	result := absence(s.Object())
	if live != nil {
		result = health.Of(live, a.facts(s.Cluster))
	}
	switch {
	case result.Status.IsSettled():
		entry := *a.entry(s.ID)
		entry.Unproven = false
		a.setEntry(entry)
		a.progress.Done(s.ID.String())
	case health.RemovesItself(s.Object()):
		// It may have been written by an apply, or for an application, that did not await it.
		entry := *a.entry(s.ID)
		entry.Unproven = true
		a.setEntry(entry)
	case live != nil && health.IsOldFailure(s.before, live):
		result.Status = health.Progressing
	}
	return result
}

// absence judges an object that has gone before it was seen ready. A TTL removes a Job that has failed too.
func absence(manifest *unstructured.Unstructured) health.Result {
	if health.RemovesItself(manifest) {
		return health.Result{Status: health.Degraded, Reason: "it was removed before its outcome was seen; a longer ttlSecondsAfterFinished leaves time for that"}
	}
	return health.Result{Status: health.Degraded, Reason: "it was deleted while it was awaited"}
}

// listingOf returns where to watch an object. Continuing the list from before the
// writes shows a Job's outcome even if its TTL has removed it since.
func (a *applier) listingOf(ctx context.Context, s *step) (listing, error) {
	if where, _ := a.survey.where(s.ID); s.IsDelegated() {
		// It has no label of ours to be found by.
		byName := listing{client: where.client, query: cluster.Query{Resource: where.query.Resource, Namespace: s.Namespace, Fields: "metadata.name=" + s.Name}}
		if live := a.survey.get(s.ID); live != nil && health.RemovesItself(live) {
			byName.version = live.GetResourceVersion()
		}
		return byName, nil
	}
	if where, found := a.survey.where(s.ID); found && where.query.Resource.APIVersion() == s.APIVersion {
		return where, nil
	}
	client, err := a.clusters.Client(ctx, s.Cluster)
	if err != nil {
		return listing{}, err
	}
	resource, err := client.Resource(ctx, s.GroupVersionKind())
	return listing{client: client, query: cluster.Query{Resource: resource, Namespace: s.Namespace, Labels: ownedBy(a.record.ID)}}, err
}
