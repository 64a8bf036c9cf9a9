// Package wait waits until objects are ready, and says why they are not.
package wait

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// Waiter does all the waiting of one session. It is safe for concurrent use.
type Waiter struct {
	session   *session.Session
	feeds     *feeds
	diagnoser *diagnoser
}

// New returns a waiter, which the caller must Close. Its watches keep the values of ctx, and outlive it.
func New(ctx context.Context, s *session.Session) *Waiter {
	return &Waiter{session: s, feeds: newFeeds(ctx), diagnoser: newDiagnoser(s.Redact)}
}

// Close ends the watches.
func (w *Waiter) Close() { w.feeds.stop() }

// Target is an object that has been written, and is waited for.
type Target struct {
	// Name says what the object is, and Failed starts the sentence about its failure.
	Name, Failed string
	// Listing is where the object is watched.
	Listing live.Listing
	// Object is its last state. Await keeps it current.
	Object *unstructured.Unstructured
	// Judge is given each state of the object, and nil if it has gone.
	Judge func(obj *unstructured.Unstructured) health.Result

	// reason is the object's own status, and cause what a glance at its pods has added.
	reason, cause string
	// isUnreported is set while the object's operator has said nothing.
	isUnreported bool
}

func (t *Target) unready() Unready {
	return Unready{Name: t.Name, Client: t.Listing.Client, Object: t.Object, Reason: t.reason, cause: t.cause}
}

// Await waits until all targets are ready, or until one has failed.
// It opens a watch only for those that are not ready yet.
func (w *Waiter) Await(ctx context.Context, targets ...*Target) error {
	watching, abort := context.WithCancel(ctx)
	defer abort()
	g := &group{session: w.session, abort: abort, pending: map[*Target]bool{}, changed: make(chan struct{}, 1)}
	followers := map[live.ListingKey]*follower{}
	for _, target := range targets {
		defer w.session.Progress.Await(target.Name, "")
		g.pending[target] = true
		if g.see(target, target.Object) {
			continue
		}
		key := target.Listing.Key()
		if followers[key] == nil {
			followers[key] = newFollower(g, target.Listing)
		}
		followers[key].add(target)
	}

	var background sync.WaitGroup
	background.Go(func() { g.glanceAround(watching, w.diagnoser) })
	background.Go(func() { g.endAfterGrace(watching) })
	watchErr := parallel.All(slices.Collect(maps.Values(followers)), func(f *follower) error {
		err := f.follow(watching, w.feeds)
		if err != nil {
			abort()
		}
		return err
	})
	abort()
	background.Wait()

	switch {
	case g.failure != nil:
		return w.diagnoser.failure(ctx, g.failure.Failed, g.failure.unready())
	case len(g.pending) == 0:
		return nil
	case ctx.Err() == nil:
		return watchErr
	}
	return w.explainEnd(ctx, g.sortedPending(), watchErr)
}

// explainEnd returns the error of a wait whose context has ended while some targets were pending.
func (w *Waiter) explainEnd(ctx context.Context, pending []*Target, watchErr error) error {
	ended := session.WhyEnded(ctx)
	if session.IsCalledOff(ended) {
		return ended
	}
	lines := make([]string, len(pending))
	var explaining sync.WaitGroup
	for i, target := range pending {
		explaining.Go(func() { lines[i] = w.Explain(ctx, target.unready()) })
	}
	explaining.Wait()
	if hint.Of(watchErr) != "" {
		lines = append(lines, watchErr.Error())
	}
	return Unfinished(ended, lines)
}

// Unfinished returns the error of a wait that has ended for this reason. Each line names something that was awaited.
func Unfinished(ended error, lines []string) error {
	return hint.With(fmt.Errorf("%w while waiting for:\n%s", ended, strings.Join(lines, "\n")),
		"Correct it, and apply again. Raise timeouts if it only needs longer.")
}
