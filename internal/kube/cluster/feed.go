package cluster

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// Feed is one watch for any number of waits. It keeps the last state of each object,
// also of a deleted one, so that a wait which starts late has missed no outcome.
type Feed struct {
	client *Client
	query  Query

	lock   sync.Mutex
	states map[types.UID]state
	// lists counts the times that the watch had to start again, and so may have passed over an object's whole life.
	lists int
	// failure is that of the last request, and refusal what has ended the feed.
	failure, refusal error
	waits            map[types.UID]map[chan struct{}]bool
}

type state struct {
	obj     *unstructured.Unstructured
	deleted bool
}

// NewFeed watches a query from a resource version, until ctx ends.
func (c *Client) NewFeed(ctx context.Context, query Query, version string) *Feed {
	f := &Feed{client: c, query: query, states: map[types.UID]state{}, waits: map[types.UID]map[chan struct{}]bool{}}
	go func() {
		err := c.follow(ctx, query, version, feeder{f}, func(failure error) {
			f.lock.Lock()
			defer f.lock.Unlock()
			f.failure = failure
		})
		f.lock.Lock()
		defer f.lock.Unlock()
		f.refusal = err
		f.wakeAll()
	}()
	return f
}

// feeder is the Follower that fills a feed. It is never done.
type feeder struct{ *Feed }

func (f feeder) Listed(items []unstructured.Unstructured) bool {
	f.lock.Lock()
	defer f.lock.Unlock()
	for uid, last := range f.states {
		f.states[uid] = state{last.obj, true}
	}
	for i := range items {
		f.states[items[i].GetUID()] = state{obj: &items[i]}
	}
	f.lists++
	f.failure = nil
	f.wakeAll()
	return false
}

func (f feeder) Changed(obj *unstructured.Unstructured, deleted bool) bool {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.states[obj.GetUID()] = state{obj, deleted}
	f.wake(obj.GetUID())
	return false
}

// wake needs the lock, as wakeAll does.
func (f *Feed) wake(uid types.UID) {
	for wait := range f.waits[uid] {
		select {
		case wait <- struct{}{}:
		default:
		}
	}
}

func (f *Feed) wakeAll() {
	for uid := range f.waits {
		f.wake(uid)
	}
}

// subscribe returns a channel that signals news of objects.
func (f *Feed) subscribe(objects []*unstructured.Unstructured) (news chan struct{}, cancel func()) {
	news = make(chan struct{}, 1)
	f.lock.Lock()
	defer f.lock.Unlock()
	for _, obj := range objects {
		if f.waits[obj.GetUID()] == nil {
			f.waits[obj.GetUID()] = map[chan struct{}]bool{}
		}
		f.waits[obj.GetUID()][news] = true
	}
	return news, func() {
		f.lock.Lock()
		defer f.lock.Unlock()
		for _, obj := range objects {
			delete(f.waits[obj.GetUID()], news)
		}
	}
}

// Follow passes the states of objects to changed, until that answers that it is done.
func (f *Feed) Follow(
	ctx context.Context, objects []*unstructured.Unstructured,
	changed func(obj *unstructured.Unstructured, deleted bool) (done bool),
) error {
	news, cancel := f.subscribe(objects)
	defer cancel()
	// For each object: the last state that changed was given, and the count of lists at its last lookup.
	passed := make([]state, len(objects))
	listsAtLookup := make([]int, len(objects))
	for {
		var refusal error
		for i, obj := range objects {
			f.lock.Lock()
			now, lists := f.states[obj.GetUID()], f.lists
			refusal = f.refusal
			f.lock.Unlock()
			if now.obj == nil && lists > listsAtLookup[i] {
				// That list may be from before the object was made, or from after it had gone.
				var err error
				if now, err = f.lookUp(ctx, obj); err != nil {
					return err
				}
				listsAtLookup[i] = lists
			}
			if now.obj == nil || now == passed[i] {
				continue
			}
			passed[i] = now
			if now.deleted && now.obj.GetGeneration() < obj.GetGeneration() {
				now.obj = obj
			}
			if changed(now.obj, now.deleted) {
				return nil
			}
		}
		if refusal != nil {
			return refusal
		}
		select {
		case <-news:
		case <-ctx.Done():
			f.lock.Lock()
			defer f.lock.Unlock()
			return f.client.stoppedAfter(ctx.Err(), f.failure)
		}
	}
}

func (f *Feed) lookUp(ctx context.Context, obj *unstructured.Unstructured) (state, error) {
	query := ByName(f.query.Resource, obj.GetNamespace(), obj.GetName())
	query.Labels = f.query.Labels
	items, _, err := f.client.List(ctx, query)
	if len(items) == 0 || items[0].GetUID() != obj.GetUID() {
		return state{obj, true}, err
	}
	return state{obj: &items[0]}, nil
}
