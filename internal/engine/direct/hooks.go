package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	utilrand "k8s.io/apimachinery/pkg/util/rand"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// hookRunner runs the hooks of one sync or deletion of an application.
type hookRunner struct {
	*operation
	// prepare makes what a hook needs, and made is told of its object.
	prepare func(context.Context, record.Item) error
	made    func(record.Item)
	// ofArgoCD are the runs whose delete policies wait for the outcome of the whole.
	ofArgoCD []*hookRun
}

func hooksOf(hooks []record.Hook, events ...object.Event) []record.Hook {
	return slices.DeleteFunc(slices.Clone(hooks), func(hook record.Hook) bool { return !object.RunsAt(hook.Object(), events...) })
}

// run runs the hooks of one phase, wave by wave, until starting ends. In a wave Argo CD's
// go side by side, and Helm's one at a time. Those of Helm's that are deleted on success
// stay until all have run, since a later Job may use an earlier role.
func (h *hookRunner) run(ctx, starting context.Context, hooks []record.Hook, events ...object.Event) (err error) {
	var ofHelm []*hookRun
	for _, tier := range order.Hooks(hooks, record.Hook.Object) {
		queues := [][]*hookRun{nil}
		for _, hook := range tier {
			r := &hookRun{hookRunner: h, Hook: hook}
			r.event = events[slices.IndexFunc(events, func(event object.Event) bool { return object.RunsAt(hook.Object(), event) })]
			if object.HasArgoHook(hook.Object()) {
				queues, h.ofArgoCD = append(queues, []*hookRun{r}), append(h.ofArgoCD, r)
			} else {
				queues[0], ofHelm = append(queues[0], r), append(ofHelm, r)
			}
		}
		var stopped atomic.Bool
		err = forAll(queues, func(queue []*hookRun) error {
			for _, r := range queue {
				if starting.Err() != nil {
					stopped.Store(true)
				} else if err := r.execute(ctx); errors.Is(err, errStopped) {
					stopped.Store(true)
				} else if err != nil {
					return err
				}
			}
			return nil
		})
		if err == nil && stopped.Load() {
			err = whyEnded(starting)
		}
		if err != nil {
			break
		}
	}
	for _, r := range slices.Backward(ofHelm) {
		if ctx.Err() == nil {
			err = errors.Join(err, r.tidy(ctx, r.succeeded))
		}
	}
	return err
}

// tidy applies the delete policies of Argo CD's hooks.
func (h *hookRunner) tidy(ctx context.Context, succeeded bool) error {
	return forEach(h.ofArgoCD, func(r *hookRun) error { return r.tidy(ctx, succeeded) })
}

// hookRun is one run of one hook.
type hookRun struct {
	*hookRunner
	record.Hook
	event object.Event

	// item is that of its object.
	item      record.Item
	client    *cluster.Client
	resource  cluster.Resource
	live      *unstructured.Unstructured
	succeeded bool
}

func (r *hookRun) execute(ctx context.Context) error {
	name := fmt.Sprintf("the %s hook %s", r.event, r.ID)
	if err := r.create(ctx); errors.Is(context.Cause(ctx), errStopped) {
		return errStopped
	} else if err != nil {
		return hint.With(fmt.Errorf("%s: %s: %w", r.File, name, redacted(err, r.Forms, nil)), "Correct it, and run again.")
	}
	r.setEntry(record.Entry{Item: r.item, Forms: r.Forms, UID: r.live.GetUID()})
	r.sawOwner(r.item.ID, r.live)
	r.made(r.item)
	query := cluster.Query{Resource: r.resource, Namespace: r.Namespace, Fields: fields.OneTermEqualSelector("metadata.name", r.item.Name).String()}
	run := &awaited{
		name: name, failed: r.File + ": " + name, live: r.live, judge: r.judge,
		where: listing{client: r.client, query: query, version: r.live.GetResourceVersion()},
	}
	err := r.await(ctx, []*awaited{run})
	r.live, r.succeeded = run.live, err == nil
	return err
}

// judge awaits, as Helm does, only a Job or a Pod of Helm's. Argo CD awaits whatever has a health.
func (r *hookRun) judge(live *unstructured.Unstructured) health.Result {
	switch {
	case live == nil:
		return absence(r.Object())
	case object.HasArgoHook(r.Object()) && !health.RunsOnce(live):
		return health.Of(live, r.facts(r.Cluster))
	}
	return health.OfHook(live)
}

func (r *hookRun) create(ctx context.Context) (err error) {
	if r.client, err = r.clusters.Client(ctx, r.Cluster); err != nil {
		return err
	}
	if err := r.prepare(ctx, r.Item); err != nil {
		return err
	}
	manifest := named(r.Object())
	owner.Mark(manifest, r.record.ID)
	r.item = r.RealItem(manifest.GetName())
	return cluster.Retry(ctx, r.patienceFor(r.Item), func(bool) error { return r.send(ctx, manifest) })
}

// named returns a copy of a hook that has a name. The server would make the same kind of
// name from generateName, but too late for the record, and twice if its answer were lost.
func named(hook *unstructured.Unstructured) *unstructured.Unstructured {
	hook = hook.DeepCopy()
	if prefix := hook.GetGenerateName(); hook.GetName() == "" {
		hook.SetName(prefix[:min(len(prefix), 58)] + utilrand.String(5))
	}
	return hook
}

func (r *hookRun) send(ctx context.Context, manifest *unstructured.Unstructured) (err error) {
	if r.resource, err = r.client.FreshResource(ctx, manifest.GroupVersionKind(), time.Now()); err != nil {
		return err
	}
	earlier, err := r.client.Get(ctx, r.resource, r.Namespace, r.item.Name)
	if err != nil {
		return err
	}
	if err := r.checkNotTaken(r.item.ID, earlier); err != nil {
		return err
	}
	if earlier != nil && r.adoption == adopt.Nothing && !r.predecessor.Has(earlier) && !r.record.Names().MayWrite(earlier, r.entry(r.item.ID).UID) {
		return hint.With(fmt.Errorf("it exists and %s", owner.Describe(earlier)), "Remove that object, or set adopt = true to replace it.")
	}
	r.touch(r.item.ID)
	if r.Object().GetName() == "" {
		r.lock.Lock()
		r.fresh[r.item.ID] = true
		r.lock.Unlock()
	}
	if err := r.expectNew(ctx, r.item, r.Forms); err != nil {
		return err
	}
	// A finished Job that is applied again would pass for a new run.
	if earlier != nil && (object.IsDeleted(manifest, object.BeforeCreation) || health.RunsOnce(manifest)) && r.mayMakeAnew(r.Item) {
		if err := r.delete(ctx, r.ID, r.client, r.resource, earlier, ""); err != nil {
			return err
		}
	}
	r.live, err = r.submit(ctx, r.client, r.resource, r.Item, manifest)
	return err
}

// tidy deletes the hook's object if its policy for the outcome says so.
func (r *hookRun) tidy(ctx context.Context, succeeded bool) error {
	policy := object.OnFailure
	if succeeded {
		policy = object.OnSuccess
	}
	if r.live == nil || !object.IsDeleted(r.Object(), policy) || !r.mayMakeAnew(r.Item) {
		return nil
	}
	err := r.checkNotTaken(r.item.ID, r.live)
	if err == nil {
		err = r.delete(ctx, r.ID, r.client, r.resource, r.live, "")
	}
	if errors.Is(err, errTaken) {
		r.noteLeftAlone(r.item.ID, err)
	} else if err != nil {
		return fmt.Errorf("deleting the %s hook %s: %w", r.event, r.ID, err)
	}
	if r.entry(r.item.ID).UID == r.live.GetUID() {
		r.forget(r.item.ID)
	}
	return nil
}
