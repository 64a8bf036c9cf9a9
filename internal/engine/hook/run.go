package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilrand "k8s.io/apimachinery/pkg/util/rand"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// The API server makes a name from at most this much of generateName, and this many random characters.
const (
	prefixLength = 58
	suffixLength = 5
)

// Named returns a copy of a hook's manifest that has a name. The server would make the same kind of name
// from generateName, but too late for the record, and twice if its answer were lost.
func Named(hook record.Hook) *unstructured.Unstructured {
	manifest := hook.Object().DeepCopy()
	if manifest.GetName() == "" {
		prefix := manifest.GetGenerateName()
		manifest.SetName(prefix[:min(len(prefix), prefixLength)] + utilrand.String(suffixLength))
	}
	return manifest
}

// run is one run of one hook.
type run struct {
	runner  *Runner
	session *session.Session
	hook    record.Hook
	event   object.Event

	// manifest and item are those of the object that this run makes.
	manifest *unstructured.Unstructured
	item     record.Item

	// endpoint and obj are set once that object has been made.
	endpoint  live.Endpoint
	obj       *unstructured.Unstructured
	succeeded bool
}

func newRun(runner *Runner, hook record.Hook, events []object.Event) *run {
	first := slices.IndexFunc(events, func(event object.Event) bool { return object.RunsAt(hook.Object(), event) })
	manifest := Named(hook)
	return &run{
		runner: runner, session: runner.Session, hook: hook, event: events[first],
		manifest: manifest, item: hook.RealItem(manifest.GetName()),
	}
}

func (r *run) String() string { return fmt.Sprintf("the %s hook %s", r.event, r.hook.ID) }

// execute makes the hook's object, and waits for its outcome.
func (r *run) execute(ctx context.Context) error {
	err := r.create(ctx)
	if errors.Is(context.Cause(ctx), session.ErrStopped) {
		return session.ErrStopped
	}
	if err != nil {
		err = fmt.Errorf("%s: %s: %w", r.hook.File, r, r.hook.Redact(err, nil))
		return hint.With(err, "Correct it, and run again.")
	}
	r.session.Inventory.Set(record.Entry{Item: r.item, Forms: r.hook.Forms, UID: r.obj.GetUID()})
	r.session.Owners.Saw(r.item.ID, r.obj)
	r.runner.Made(r.item)

	listing := live.Listing{
		Client:  r.endpoint.Client,
		Query:   cluster.ByName(r.endpoint.Resource, r.item.Namespace, r.item.Name),
		Version: r.obj.GetResourceVersion(),
	}
	target := &wait.Target{
		Name: r.String(), Failed: r.hook.File + ": " + r.String(), Listing: listing, Object: r.obj, Judge: r.judge,
	}
	err = r.runner.Waiter.Await(ctx, target)
	r.obj = target.Object
	r.succeeded = err == nil
	return err
}

// judge follows the hook's tool: Helm awaits only a Job or a Pod, and Argo CD whatever has a health.
func (r *run) judge(obj *unstructured.Unstructured) health.Result {
	switch {
	case obj == nil:
		return wait.Absence(r.manifest)
	case object.HasArgoHook(r.manifest) && !health.RunsOnce(obj):
		return r.session.HealthOf(r.item.Cluster, obj)
	}
	return health.OfHook(obj)
}

func (r *run) create(ctx context.Context) error {
	client, err := r.session.Reader.Clusters.Client(ctx, r.item.Cluster)
	if err != nil {
		return err
	}
	if r.runner.Prepare != nil {
		if err := r.runner.Prepare(ctx, r.hook.Item); err != nil {
			return err
		}
	}
	return cluster.Retry(ctx, write.RetryWindow, func(bool) error { return r.send(ctx, client) })
}

// send makes one attempt to replace what an earlier run has left.
func (r *run) send(ctx context.Context, client *cluster.Client) error {
	s, id := r.session, r.item.ID
	resource, err := client.FreshResource(ctx, r.manifest.GroupVersionKind(), time.Now())
	if err != nil {
		return err
	}
	r.endpoint = live.Endpoint{Client: client, Resource: resource}
	earlier, err := client.Get(ctx, resource, id.Namespace, id.Name)
	if err != nil {
		return err
	}
	err = cmp.Or(s.Owners.CheckNotTaken(id, earlier), s.Owners.Adoption.CheckHook(s.Inventory.Entry(id), earlier))
	if err != nil {
		return err
	}

	s.Journal.Touch(id)
	if _, hasFixedName := r.hook.FixedItem(); !hasFixedName {
		s.Journal.NoteMissing(id)
	}
	if err := s.Inventory.ExpectNew(ctx, r.item, r.hook.Forms); err != nil {
		return err
	}
	// A finished Job that is applied again would pass for a new run.
	startsAfresh := object.IsDeleted(r.manifest, object.BeforeCreation) || health.RunsOnce(r.manifest)
	if earlier != nil && startsAfresh && r.mayDelete() {
		if err := write.Delete(ctx, s, id, r.endpoint, earlier, ""); err != nil {
			return err
		}
	}
	r.obj, err = write.Submit(ctx, s, r.endpoint, r.item, r.manifest)
	return err
}

func (r *run) mayDelete() bool { return write.MayRecreate(r.session.Record().Applications, r.item) }

// cleanUp deletes the hook's object if its delete policy for this outcome says so.
func (r *run) cleanUp(ctx context.Context, succeeded bool) error {
	s, id := r.session, r.item.ID
	policy := object.OnFailure
	if succeeded {
		policy = object.OnSuccess
	}
	if r.obj == nil || !object.IsDeleted(r.manifest, policy) || !r.mayDelete() {
		return nil
	}
	err := s.Owners.CheckNotTaken(id, r.obj)
	if err == nil {
		err = write.Delete(ctx, s, id, r.endpoint, r.obj, "")
	}
	if errors.Is(err, session.ErrTaken) {
		s.Warnings.Addf("%s is left alone: %v.", r.hook.ID, err)
	} else if err != nil {
		return fmt.Errorf("deleting %s: %w", r, err)
	}
	// Another application may have run a hook of this name since.
	if s.Inventory.Entry(id).UID == r.obj.GetUID() {
		s.Inventory.Forget(id)
	}
	return nil
}
