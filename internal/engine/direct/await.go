package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// await waits until the objects of steps are ready, with one watch for each kind that is not.
func (a *applier) await(ctx context.Context, steps []*step) error {
	facts := a.facts(ctx)
	waiters := map[listing]*waiter{}
	for _, s := range steps {
		live := a.survey.get(s.ID)
		if s.Role != record.Rendered || live == nil {
			continue
		}
		where, err := a.listingOf(ctx, s)
		if err != nil {
			return err
		}
		if waiters[where] == nil {
			waiters[where] = &waiter{applier: a, cluster: s.Cluster, facts: facts(s.Cluster), pending: map[object.ID]string{}, before: map[object.ID]*unstructured.Unstructured{}}
		}
		waiters[where].before[s.ID] = s.before
		waiters[where].judge(s.ID, live)
	}
	group, watching := errgroup.WithContext(ctx)
	for where, w := range waiters {
		group.Go(func() error {
			var err error
			if !w.isDone() {
				err = where.client.Follow(watching, where.query, where.version, w)
			}
			return errors.Join(w.failure, err)
		})
	}
	err := group.Wait()
	if err == nil || ctx.Err() == nil {
		return err
	}
	if errors.Is(context.Cause(ctx), errStopped) {
		return errStopped
	}
	var pending []string
	for _, w := range waiters {
		for id, reason := range w.pending {
			pending = append(pending, fmt.Sprintf("%s: %s", id, reason))
		}
	}
	slices.Sort(pending)
	if hint.Of(err) != "" {
		pending = append(pending, err.Error())
	}
	stopped := "timed out"
	if errors.Is(ctx.Err(), context.Canceled) {
		stopped = "interrupted"
	}
	return hint.With(fmt.Errorf("%s while waiting for:\n%s", stopped, strings.Join(pending, "\n")),
		"See why with kubectl describe, and apply again. Raise timeouts if it only needs longer.")
}

// listingOf returns where to watch an object. Continuing the list from before the
// writes shows a Job's outcome even if its TTL has removed it since.
func (a *applier) listingOf(ctx context.Context, s *step) (listing, error) {
	if where, found := a.survey.found[s.ID]; found && where.query.Resource.APIVersion() == s.APIVersion {
		return where, nil
	}
	client, err := a.clusters.Client(ctx, s.Cluster)
	if err != nil {
		return listing{}, err
	}
	resource, err := client.Resource(ctx, s.GroupVersionKind())
	return listing{client: client, query: cluster.Query{Resource: resource, Namespace: s.Namespace, Labels: ownedBy(a.record.ID)}}, err
}

// waiter follows the objects of one watch.
type waiter struct {
	*applier
	cluster string
	facts   health.Facts
	before  map[object.ID]*unstructured.Unstructured
	// pending holds what is not ready, and why.
	pending map[object.ID]string
	failure error
}

func (w *waiter) isDone() bool { return len(w.pending) == 0 || w.failure != nil }

func (w *waiter) judge(id object.ID, live *unstructured.Unstructured) {
	w.survey.set(id, live)
	switch result := health.Of(live, w.facts); {
	case result.Status.IsSettled():
		w.settle(id)
	case result.Status == health.Degraded && !health.IsOldFailure(w.before[id], live):
		w.failure = hint.With(fmt.Errorf("%s has failed: %s", id, result.Reason), "See why with kubectl describe, correct it, and apply again.")
	default:
		w.pending[id] = result.Reason
	}
}

func (w *waiter) settle(id object.ID) {
	delete(w.pending, id)
	entry := *w.entry(id)
	entry.Unproven = false
	w.setEntry(id, &entry)
}

func (w *waiter) gone(id object.ID) {
	w.survey.set(id, nil)
	if health.RemovesItself(w.entry(id).Object()) {
		w.settle(id)
	} else {
		w.failure = hint.With(fmt.Errorf("%s was deleted while it was awaited", id), "Find what deletes it, and apply again.")
	}
}

func (w *waiter) Listed(items []unstructured.Unstructured) bool {
	listed := map[object.ID]bool{}
	for i := range items {
		listed[object.IDOf(w.cluster, &items[i])] = true
		w.Changed(&items[i], false)
	}
	for id := range w.pending {
		if !listed[id] {
			w.gone(id)
		}
	}
	return w.isDone()
}

func (w *waiter) Changed(obj *unstructured.Unstructured, deleted bool) bool {
	id := object.IDOf(w.cluster, obj)
	if _, isPending := w.pending[id]; !isPending {
		return w.isDone()
	}
	// The watch starts before the write, so it first replays older states.
	if written := w.survey.get(id); written == nil || obj.GetUID() != written.GetUID() || obj.GetGeneration() < written.GetGeneration() {
		return w.isDone()
	}
	if deleted {
		w.gone(id)
	} else {
		w.judge(id, obj)
	}
	return w.isDone()
}
