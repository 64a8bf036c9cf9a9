package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// concurrentWrites is how many objects of one resource are sent at once.
const concurrentWrites = 2 * parallel.Limit

// Options are the settings of a Writer.
type Options struct {
	// AwaitsAll reports that every object will be waited for.
	AwaitsAll bool
	// Spared is the drift that is not to be healed, by object.
	Spared map[object.ID]record.Observed
}

// Writer brings objects to their manifests, and records the outcome. It is safe for concurrent use.
type Writer struct {
	session *session.Session
	waiter  *wait.Waiter
	options Options

	slots   chan struct{}
	lastCRD atomic.Pointer[time.Time]
}

// NewWriter returns the writer of a session.
func NewWriter(s *session.Session, waiter *wait.Waiter, options Options) *Writer {
	return &Writer{session: s, waiter: waiter, options: options, slots: make(chan struct{}, concurrentWrites)}
}

// LastCRD returns when a CRD was last written, or the zero time.
func (w *Writer) LastCRD() time.Time { return *cmp.Or(w.lastCRD.Load(), &time.Time{}) }

// Write brings one object to its manifest, unless it is there already.
func (w *Writer) Write(ctx context.Context, task *Task) error {
	s := w.session
	client, err := s.Reader.Clusters.Client(ctx, task.Cluster)
	if err != nil {
		return err
	}
	task.SetBefore(s.Live.Get(task.ID))
	if task.Role == record.Implicit {
		return ensureNamespace(ctx, s, client, task.Item)
	}
	if w.share(task, s.Live.Get(task.ID)) {
		return nil
	}
	if isCurrent, err := w.KeepIfCurrent(task); isCurrent || err != nil {
		return err
	}
	ctx = cluster.WithWarnings(ctx, func(warning string) {
		s.Warnings.Addf(warncode.ServerWarning.Label("%s: %v"), task.ID, task.Redact(errors.New(warning), task.Before()))
	})
	err = w.sendWithRetries(ctx, client, task)
	if errors.Is(err, session.ErrTaken) {
		s.Journal.Untouch(task.ID)
		return fmt.Errorf("%s: applying %s: %w", task.Origin, task.ID, err)
	}
	if err != nil {
		return refusal(task, WithHolder(ctx, client, task, s.Record().ID, err))
	}
	return nil
}

// KeepIfCurrent reports whether an object was applied from the task's manifest and has no drift to heal.
// If so it needs no write, and its entry takes the task's description.
func (w *Writer) KeepIfCurrent(task *Task) (bool, error) {
	s := w.session
	entry, obj := *s.Inventory.Entry(task.ID), s.Live.Get(task.ID)
	if entry.Role != record.Rendered || entry.Baseline == nil || !entry.HasManifestOf(task.Forms) {
		return false, nil
	}
	hasOtherRules := object.Canonical(entry.Ignored) != object.Canonical(s.Record().Rules(task.Item))
	// A write that went unrecorded may have added a field, which no comparison shows.
	if obj != nil && (hasOtherRules || s.Journal.MayBeWritten(task.ID)) {
		return false, nil
	}
	entry.Item, entry.Forms = task.Item, task.Forms
	observed, err := live.Compare(s.Record(), &entry, obj)
	if err != nil || !observed.Without(w.options.Spared[task.ID]).IsClean() {
		return false, err
	}
	s.Inventory.Set(entry)
	return true, nil
}

// share reports whether obj, which may be nil, is a CRD that another release has installed. If so it needs no write,
// and its entry takes the task's description.
func (w *Writer) share(task *Task, obj *unstructured.Unstructured) bool {
	s := w.session
	// Not even adopt takes what another release has got since this apply began.
	isTaken := task.IsSharedCRD() && s.Owners.CheckNotTaken(task.ID, obj) != nil
	if !isTaken && !s.Owners.Adoption.Shares(task.Item, task.Forms, s.Inventory.Entry(task.ID), obj) {
		return false
	}
	s.Live.Set(task.ID, obj)
	s.Journal.Untouch(task.ID)
	s.Inventory.Set(record.Entry{Item: task.Item, Forms: task.Forms})
	return true
}

// sparedIn returns the fields of the live object obj, which may be nil, that the write of a task leaves as they are.
func (w *Writer) sparedIn(task *Task, obj *unstructured.Unstructured) drift.Spared {
	entry := w.session.Inventory.Entry(task.ID)
	return entry.Baseline.Spare(entry.Manifest, task.Manifest, obj, w.options.Spared[task.ID].Changes)
}

// CheckOwner refuses to write a task over obj, which is nil if the object does not exist.
func (w *Writer) CheckOwner(task *Task, obj *unstructured.Unstructured) error {
	if task.Manifest == nil {
		return nil
	}
	return w.session.Owners.Adoption.Check(task.Item, w.session.Inventory.Entry(task.ID), obj)
}

func (w *Writer) sendWithRetries(ctx context.Context, client *cluster.Client, task *Task) error {
	progress, name := w.session.Progress, task.ID.String()
	defer progress.Await(name, "")
	window := func(err error) time.Duration {
		return max(RetryWindow(err), schemaWindow(task.ID, time.Since(w.LastCRD())))
	}
	return cluster.Retry(ctx, window, func(again bool) error {
		w.slots <- struct{}{}
		defer func() { <-w.slots }()
		err := w.send(ctx, client, task, again)
		if err != nil && RetryWindow(err) > 0 {
			progress.Await(name, cluster.Summarize(err))
		}
		return err
	})
}

// send makes one attempt. A later attempt starts from what the cluster has by then.
func (w *Writer) send(ctx context.Context, client *cluster.Client, task *Task, again bool) error {
	resource, err := client.FreshResource(ctx, task.GroupVersionKind(), time.Now())
	if err != nil {
		return err
	}
	obj := w.session.Live.Get(task.ID)
	switch {
	case again, obj != nil && obj.GetAPIVersion() != task.APIVersion:
		if obj, err = client.Get(ctx, resource, task.Namespace, task.Name); err != nil {
			return err
		}
	case obj == nil && (task.isLate.Load() || task.IsSharedCRD()):
		appeared, err := client.Get(ctx, resource, task.Namespace, task.Name)
		if w.share(task, appeared) {
			return nil
		}
		if err := cmp.Or(err, w.session.Owners.Adoption.CheckAppeared(appeared)); err != nil {
			return err
		}
	}
	at := live.Endpoint{Client: client, Resource: resource}
	return session.OverLatest(ctx, at, obj, func(obj *unstructured.Unstructured, version string) error {
		return w.sendOver(ctx, at, task, obj, version)
	})
}

// sendOver is the session.Write of a task.
func (w *Writer) sendOver(
	ctx context.Context, at live.Endpoint, task *Task, obj *unstructured.Unstructured, version string,
) error {
	s := w.session
	if w.share(task, obj) {
		return nil
	}
	if err := cmp.Or(s.Owners.CheckNotTaken(task.ID, obj), w.CheckOwner(task, obj)); err != nil {
		return err
	}
	s.Journal.Touch(task.ID)
	if obj == nil {
		// The object may have gone during this apply, and the record must not keep its UID.
		if err := s.Inventory.ExpectNew(ctx, task.Item, task.Forms); err != nil {
			return err
		}
	}
	spared := w.sparedIn(task, obj)
	answer, err := w.applyOrRecreate(ctx, at, task, obj, version)
	if err != nil {
		return err
	}
	if owner.Disclaimer(answer) != "" {
		withdrawal := cluster.MetadataPatch{Annotations: map[string]*string{owner.DisclaimerKey: nil}}
		if answer, err = at.Client.PatchMetadata(ctx, at.Resource, answer, withdrawal); err != nil {
			return err
		}
	}
	w.record(task, answer, spared)
	return nil
}

func (w *Writer) applyOrRecreate(
	ctx context.Context, at live.Endpoint, task *Task, obj *unstructured.Unstructured, version string,
) (*unstructured.Unstructured, error) {
	if obj == nil {
		return w.create(ctx, at, task)
	}
	if w.asksForRecreation(task, obj) {
		return w.recreate(ctx, at, task, obj)
	}
	answer, err := w.update(ctx, at, task, obj, version)
	if len(ImmutableFields(err)) > 0 && w.isForced(task) {
		return w.recreate(ctx, at, task, obj)
	}
	return answer, err
}

func (w *Writer) create(ctx context.Context, at live.Endpoint, task *Task) (*unstructured.Unstructured, error) {
	return Submit(ctx, w.session, at, task.Item, task.Object().DeepCopy())
}

func (w *Writer) update(
	ctx context.Context, at live.Endpoint, task *Task, obj *unstructured.Unstructured, version string,
) (*unstructured.Unstructured, error) {
	s := w.session
	entry := s.Inventory.Entry(task.ID)
	manifest := w.sparedIn(task, obj).Manifest(task.Manifest, obj)
	sparing := &Task{Item: task.Item, Forms: record.Forms{Manifest: manifest}}
	request, reclaimed, err := RequestOver(sparing, obj, entry, s.Record().Rules(task.Item))
	if err != nil {
		return nil, err
	}
	return Update{At: at, Entry: entry, Live: obj, Request: request, Reclaimed: reclaimed}.run(ctx, s, task, version)
}

// record notes the server's answer to a task.
func (w *Writer) record(task *Task, answer *unstructured.Unstructured, spared drift.Spared) {
	s := w.session
	s.Live.Set(task.ID, answer)
	s.Owners.Saw(task.ID, answer)
	isAwaited := w.options.AwaitsAll || task.isAwaited.Load()
	s.Inventory.Set(record.Entry{
		Item:     task.Item,
		Forms:    task.Forms,
		UID:      answer.GetUID(),
		Ignored:  s.Record().Rules(task.Item),
		Baseline: spared.Accept(task.Manifest, answer),
		Unproven: isAwaited && health.RemovesItself(task.Object()),
	})
	if task.GroupKind() == object.CRD {
		w.lastCRD.Store(new(time.Now()))
	}
}

// Await waits until the rendered objects among tasks are ready.
func (w *Writer) Await(ctx context.Context, tasks []*Task) error {
	var objects []wait.Applied
	for _, task := range rendered(tasks) {
		objects = append(objects, wait.Applied{Item: task.Item, Manifest: task.Object(), Before: task.Before()})
	}
	return w.waiter.AwaitApplied(ctx, objects)
}
