package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
)

// Follower is told of the objects of a query until it answers that it is done.
type Follower interface {
	// Listed passes all objects that exist.
	Listed(items []unstructured.Unstructured) (done bool)
	// Changed passes an object that was added, modified or deleted.
	Changed(obj *unstructured.Unstructured, deleted bool) (done bool)
}

// Follow watches a query from a resource version, or from a new list if that is empty, until ctx ends.
// A watch that ends is resumed, since a list does not tell how an object ended that has gone meanwhile.
func (c *Client) Follow(ctx context.Context, query Query, version string, follower Follower) error {
	return c.follow(ctx, query, version, follower, func(error) {})
}

const (
	// A server that has just started refuses every request until it has read its roles.
	toleratedRefusals = 3
	// Where no watch stays open, as behind some proxies, lists have to do.
	toleratedStalls = 3
)

// follow tells answered of each watch that opens, and of each request that fails.
func (c *Client) follow(
	ctx context.Context, query Query, version string, follower Follower, answered func(error),
) error {
	delay := Backoff()
	var refusals, stalls int
	for {
		started := time.Now()
		reached, done, err := c.followOnce(ctx, query, version, follower, func() { answered(nil) })
		if done {
			return nil
		}
		answered(err)
		if apierrors.IsForbidden(err) {
			refusals++
		} else if err == nil {
			refusals = 0
		}
		if refusals > toleratedRefusals {
			return c.Explain(err)
		}
		if err == nil && time.Since(started) > time.Second {
			stalls = 0
		} else if !isUnreachable(err) {
			stalls++
		}
		version = reached
		isLasting := err != nil && outage(err) == 0
		if isLasting || stalls > toleratedStalls {
			version, stalls = "", 0
		}
		if stopped := Pause(ctx, delay()); stopped != nil {
			return c.stoppedAfter(stopped, err)
		}
	}
}

func (c *Client) stoppedAfter(stopped, failure error) error {
	if failure != nil && !errors.Is(failure, stopped) {
		return fmt.Errorf("%w, and the last request failed: %w", stopped, c.Explain(failure))
	}
	return stopped
}

// followOnce returns the version from which to resume, which is empty if the server no longer has the history.
func (c *Client) followOnce(
	ctx context.Context, query Query, version string, follower Follower, opened func(),
) (reached string, done bool, err error) {
	if version == "" {
		var items []unstructured.Unstructured
		if items, version, err = c.List(ctx, query); err != nil {
			return "", false, err
		}
		if follower.Listed(items) {
			return version, true, nil
		}
	}
	options := query.options()
	options.ResourceVersion, options.AllowWatchBookmarks = version, true
	namespace := query.Resource.scope(query.Namespace)
	watcher, err := c.api.watches.Resource(query.Resource.GroupVersionResource).Namespace(namespace).Watch(ctx, options)
	if err != nil {
		return version, false, err
	}
	defer watcher.Stop()
	opened()
	for event := range watcher.ResultChan() {
		obj, isObject := event.Object.(*unstructured.Unstructured)
		if event.Type == watch.Error || !isObject {
			// The client reports a connection that is cut as an internal error.
			if !apierrors.IsInternalError(apierrors.FromObject(event.Object)) {
				version = ""
			}
			break
		}
		version = obj.GetResourceVersion()
		if event.Type != watch.Bookmark && follower.Changed(obj, event.Type == watch.Deleted) {
			return version, true, nil
		}
	}
	return version, false, nil
}
