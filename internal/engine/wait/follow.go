package wait

import (
	"context"
	"maps"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
)

// feeds are the watches that continue the lists of a snapshot. All waits share them: with a watch each,
// the applications of a set would all get each other's events.
type feeds struct {
	ctx  context.Context
	stop context.CancelFunc

	lock      sync.Mutex
	byListing map[live.ListingKey]*cluster.Feed
}

func newFeeds(ctx context.Context) *feeds {
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	return &feeds{ctx: lasting, stop: stop, byListing: map[live.ListingKey]*cluster.Feed{}}
}

func (f *feeds) of(listing live.Listing) *cluster.Feed {
	f.lock.Lock()
	defer f.lock.Unlock()
	key := listing.Key()
	if f.byListing[key] == nil {
		f.byListing[key] = listing.Client.NewFeed(f.ctx, listing.Query, listing.Version)
	}
	return f.byListing[key]
}

// follower passes the events of one watch to the targets that it covers. Only their follower changes their Object.
type follower struct {
	group   *group
	listing live.Listing
	targets map[object.ID]*Target
}

func newFollower(g *group, listing live.Listing) *follower {
	return &follower{group: g, listing: listing, targets: map[object.ID]*Target{}}
}

func (f *follower) add(target *Target) { f.targets[object.IDOf("", target.Object)] = target }

// follow returns once there is no more to wait for, or ctx has ended.
func (f *follower) follow(ctx context.Context, shared *feeds) error {
	continuesAList := f.listing.Version != "" && f.listing.Query.Fields == ""
	if !continuesAList {
		return f.listing.Client.Follow(ctx, f.listing.Query, f.listing.Version, f)
	}
	var objects []*unstructured.Unstructured
	for _, target := range f.targets {
		objects = append(objects, target.Object)
	}
	return shared.of(f.listing).Follow(ctx, objects, f.Changed)
}

// Listed takes a target that the list lacks for deleted.
func (f *follower) Listed(items []unstructured.Unstructured) bool {
	unlisted := maps.Clone(f.targets)
	for i := range items {
		id := object.IDOf("", &items[i])
		if target := unlisted[id]; target != nil && target.Object.GetUID() == items[i].GetUID() {
			delete(unlisted, id)
			f.Changed(&items[i], false)
		}
	}
	for _, target := range unlisted {
		f.Changed(target.Object, true)
	}
	return len(f.targets) == 0
}

// Changed judges the last state of a deleted object before its absence, since that state may be a success.
func (f *follower) Changed(obj *unstructured.Unstructured, deleted bool) bool {
	id := object.IDOf("", obj)
	if target := f.targets[id]; target != nil && isCurrent(obj, target.Object) {
		isDone := f.group.see(target, obj)
		if deleted && !isDone {
			isDone = f.group.see(target, nil)
		}
		if isDone {
			delete(f.targets, id)
		}
	}
	return len(f.targets) == 0
}

// isCurrent reports whether an event is about the object as it was written. A watch starts before the
// write, so it first replays older states.
func isCurrent(event, written *unstructured.Unstructured) bool {
	return event.GetUID() == written.GetUID() && event.GetGeneration() >= written.GetGeneration()
}
