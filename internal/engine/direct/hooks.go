package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// hookRunner runs Helm's hooks as Helm does: one at a time, by weight.
type hookRunner struct {
	*Engine
	record *record.Record
	adopt  bool
	// prepare makes what a hook needs, and track records its object, or forgets it if entry is nil.
	prepare func(context.Context, record.Item) error
	track   func(id object.ID, entry *record.Entry)
}

// run runs those of hooks that are for an event. As in Helm, the ones that are
// deleted on success stay until all have run, since a later Job may use an earlier role.
func (h hookRunner) run(ctx context.Context, hooks []record.Hook, event object.Event) error {
	hooks = slices.DeleteFunc(slices.Clone(hooks), func(hook record.Hook) bool { return !object.RunsAt(hook.Object(), event) })
	order.Hooks(hooks, record.Hook.Object)
	var succeeded []*hookRun
	var err error
	for _, hook := range hooks {
		r := &hookRun{hookRunner: h, Hook: hook}
		if err = r.execute(ctx); err != nil {
			err = hint.With(fmt.Errorf("%s: the %s hook %s: %w", hook.File, event, hook.ID, redacted(err, hook.Forms, nil)),
				"See why with kubectl describe and kubectl logs, unless its delete policy has removed it. Correct it, and run again.")
			if r.live != nil && ctx.Err() == nil && object.IsDeleted(hook.Object(), object.OnFailure) {
				err = errors.Join(err, r.delete(ctx))
			}
			break
		}
		succeeded = append(succeeded, r)
	}
	for _, r := range slices.Backward(succeeded) {
		if object.IsDeleted(r.Object(), object.OnSuccess) && ctx.Err() == nil {
			err = errors.Join(err, r.delete(ctx))
		}
	}
	return err
}

// hookRun is one run of one hook.
type hookRun struct {
	hookRunner
	record.Hook

	client   *cluster.Client
	resource cluster.Resource
	live     *unstructured.Unstructured
	result   health.Result
}

func (r *hookRun) execute(ctx context.Context) (err error) {
	if r.client, err = r.clusters.Client(ctx, r.Cluster); err != nil {
		return err
	}
	if err := r.prepare(ctx, r.Item); err != nil {
		return err
	}
	manifest := r.Object().DeepCopy()
	owner.Mark(manifest, r.record.ID)
	err = retry(ctx, patience, func(bool) error { return r.send(ctx, manifest) })
	if err != nil {
		return err
	}
	r.track(r.realID(), &record.Entry{Item: r.RealItem(r.live.GetName()), Forms: r.Forms, UID: r.live.GetUID()})
	if !r.Changed(r.live, false) {
		query := cluster.Query{Resource: r.resource, Namespace: r.Namespace, Fields: fields.OneTermEqualSelector("metadata.name", r.live.GetName()).String()}
		if err := r.client.Follow(ctx, query, r.live.GetResourceVersion(), r); err != nil {
			return fmt.Errorf("%s: %w", r.result.Reason, err)
		}
	}
	if r.result.Status == health.Degraded {
		return errors.New(r.result.Reason)
	}
	return nil
}

func (r *hookRun) realID() object.ID { return object.IDOf(r.Cluster, r.live) }

func (r *hookRun) send(ctx context.Context, manifest *unstructured.Unstructured) (err error) {
	if r.resource, err = r.client.FreshResource(ctx, manifest.GroupVersionKind(), time.Now()); err != nil {
		return err
	}
	if manifest.GetName() == "" {
		r.live, err = r.client.Create(ctx, r.resource, manifest)
		return err
	}
	earlier, err := r.client.Get(ctx, r.resource, r.Namespace, manifest.GetName())
	if err != nil {
		return err
	}
	if earlier != nil && !r.adopt && !r.record.Names().MayWrite(earlier, "") {
		return hint.With(fmt.Errorf("it exists and %s", owner.Describe(earlier)), "Remove that object, or set adopt = true to replace it.")
	}
	// Helm would refuse a finished Job that is in the way. Applied again, it would pass for a new run.
	if earlier != nil && (object.IsDeleted(manifest, object.BeforeCreation) || health.RunsOnce(manifest)) {
		r.live = earlier
		if err := r.delete(ctx); err != nil {
			return err
		}
	}
	r.live, err = r.client.Apply(ctx, r.resource, manifest)
	return err
}

// delete removes the hook's object. One that the data guard protects is applied in place from run to run.
func (r *hookRun) delete(ctx context.Context) error {
	if prune.IsContainer(r.ID) || prune.IsGuarded(r.Item, r.record.Applications.Nearest(r.Paths[0]).Policy) {
		return nil
	}
	if err := deleteAndAwait(ctx, r.client, r.resource, r.live); err != nil {
		return err
	}
	r.track(r.realID(), nil)
	return nil
}

func (r *hookRun) Listed(items []unstructured.Unstructured) bool {
	if len(items) == 0 {
		return r.Changed(r.live, true)
	}
	return r.Changed(&items[0], false)
}

func (r *hookRun) Changed(obj *unstructured.Unstructured, deleted bool) bool {
	if r.result = health.OfHook(obj); deleted && !r.result.Status.IsSettled() && r.result.Status != health.Degraded {
		r.result = health.Result{Status: health.Degraded, Reason: "it was deleted before it had finished"}
	}
	return r.result.Status != health.Progressing
}
