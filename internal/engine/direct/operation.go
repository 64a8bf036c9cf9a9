package direct

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/lease"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/progress"
)

// Recording how far an operation got must work after its time is up, or after Ctrl-C.
const closingTime = 30 * time.Second

// operation is an apply, a sync or a destroy under way. It holds the resource's Lease.
type operation struct {
	*Engine
	store    store.Store
	record   *record.Record
	survey   *survey
	adoption adopt.Mode
	leases   []*lease.Lease

	predecessor owner.Predecessor

	facts    func(cluster string) health.Facts
	redact   func(message string) string
	progress *progress.Tracker
	notes    notes
	// explained counts the objects whose failure has been looked into.
	explained atomic.Int32
	// glancing makes the waits take turns at looking at pods.
	glancing chan struct{}
	// feeds holds a func() *cluster.Feed for each listing. They run until lasting ends, with the operation.
	feeds     sync.Map
	lasting   context.Context
	stopFeeds context.CancelFunc

	lock sync.Mutex
	// entries are the record's, as of now. One is replaced, and never changed.
	entries map[object.ID]*record.Entry
	// fresh holds the objects that did not exist when the operation began, and touched those that it has tried to write.
	fresh, touched map[object.ID]bool
	// owners holds the id in the mark of each object that was surveyed, as of then or of its last write.
	owners map[object.ID]string
	saving sync.Mutex
}

// start waits for the Lease of each id. The operation has to be ended even after an error.
func (e *Engine) start(ctx context.Context, report engine.Progress, ids ...string) (context.Context, *operation, error) {
	e.hasWritten.Store(true)
	_, name := record.SplitID(ids[0])
	o := &operation{Engine: e, progress: progress.Start(name, report), fresh: map[object.ID]bool{}, touched: map[object.ID]bool{}, owners: map[object.ID]string{}}
	ctx = cluster.WithPatience(ctx, func(fault error) { o.progress.Fault(summarize(fault)) })
	o.glancing = make(chan struct{}, 1)
	o.lasting, o.stopFeeds = context.WithCancel(context.WithoutCancel(ctx))
	var err error
	if o.store, err = e.store(ctx); err != nil {
		return ctx, o, err
	}
	defer o.progress.Await("the Lease", "")
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		namespace, _ := record.SplitID(id)
		var held *lease.Lease
		ctx, held, err = lease.Acquire(ctx, o.store.Client, namespace, store.Name(id), func(holder string) { o.progress.Await("the Lease", "held by "+holder) })
		if cluster.LacksRight(err) {
			o.notes.add("The credentials may not use Leases in " + namespace + ", so only Terraform's state lock keeps two runs apart.")
		} else if err != nil {
			return ctx, o, err
		} else {
			o.leases = append(o.leases, held)
		}
	}
	return ctx, o, nil
}

func (o *operation) releaseLeases(ctx context.Context) (err error) {
	for _, held := range slices.Backward(o.leases) {
		err = errors.Join(err, held.Release(ctx))
	}
	return err
}

// end returns the operation's warnings.
func (o *operation) end(ctx context.Context, err error) []string {
	o.stopFeeds()
	// A Lease that stays expires, so this is not worth a long wait.
	releasing, cancel := afterwards(ctx, 5*time.Second)
	defer cancel()
	_ = o.releaseLeases(releasing)
	if err != nil {
		o.progress.End("failed")
	} else {
		o.progress.End("done")
	}
	return o.notes.sorted()
}

// open makes rec the operation's record. more are the objects that it is about to write.
func (o *operation) open(ctx context.Context, rec *record.Record, more ...record.Forms) (err error) {
	o.record, o.entries = rec, rec.EntriesByID()
	o.expectClusters(rec)
	for _, entry := range rec.Entries {
		more = append(more, entry.Forms)
	}
	for _, hook := range rec.Hooks {
		more = append(more, hook.Forms)
	}
	redactor := sync.OnceValue(func() func(string) string {
		var hidden []string
		for _, forms := range more {
			hidden = append(hidden, forms.Hidden()...)
		}
		return object.Redactor(hidden)
	})
	o.redact = func(message string) string { return redactor()(message) }
	o.facts, err = o.factsFor(context.WithoutCancel(ctx), rec)
	return err
}

// entry returns an object's entry, or an empty one.
func (o *operation) entry(id object.ID) *record.Entry {
	o.lock.Lock()
	defer o.lock.Unlock()
	return cmp.Or(o.entries[id], &record.Entry{})
}

// setEntry replaces an object's entry.
func (o *operation) setEntry(entry record.Entry) {
	o.lock.Lock()
	defer o.lock.Unlock()
	old := o.entries[entry.ID]
	entry.Added = o.fresh[entry.ID] || old != nil && old.Added
	o.entries[entry.ID] = &entry
}

func (o *operation) forget(id object.ID) {
	o.lock.Lock()
	defer o.lock.Unlock()
	delete(o.entries, id)
}

func (o *operation) touch(id object.ID) {
	o.lock.Lock()
	defer o.lock.Unlock()
	o.touched[id] = true
}

func (o *operation) untouch(id object.ID) {
	o.lock.Lock()
	defer o.lock.Unlock()
	delete(o.touched, id)
}

// expectNew records that an object is about to be made, so that a run which is killed
// before it knows the UID leaves nothing that a destroy would not find.
func (o *operation) expectNew(ctx context.Context, item record.Item, forms record.Forms) error {
	if entry := o.entry(item.ID); entry.Paths != nil && entry.UID == "" {
		return nil
	}
	o.setEntry(record.Entry{Item: item, Forms: forms})
	return o.save(ctx)
}

func (o *operation) collect() {
	o.lock.Lock()
	defer o.lock.Unlock()
	o.record.Entries = record.Sorted(o.entries)
}

// save stores the record as it is now, and makes its namespace if that is missing.
func (o *operation) save(ctx context.Context) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	o.collect()
	err := o.store.Save(ctx, o.record)
	if !apierrors.IsNotFound(err) {
		return err
	}
	namespace, _ := record.SplitID(o.record.ID)
	if err := o.store.Client.EnsureControlNamespace(ctx, namespace); err != nil {
		return err
	}
	return o.store.Save(ctx, o.record)
}

// afterwards returns a context for work that has to be done although ctx may have ended.
func afterwards(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), limit)
}

// saveLast is save for the end of an operation.
func (o *operation) saveLast(ctx context.Context) error {
	closing, cancel := afterwards(ctx, closingTime)
	defer cancel()
	return o.save(closing)
}

// deleteRecord removes the last trace of a resource. The Lease goes first, since nothing would lead to it afterwards.
func (o *operation) deleteRecord(ctx context.Context) error {
	if err := o.deleteFormer(ctx, o.record.FormerIDs); err != nil {
		return err
	}
	if err := o.releaseLeases(ctx); err != nil {
		return err
	}
	return o.store.Delete(ctx, o.record)
}

// deleteFormer deletes the records that a rename has left behind.
func (o *operation) deleteFormer(ctx context.Context, ids []string) error {
	return forEach(ids, func(id string) error {
		former, err := o.store.Load(ctx, id)
		if former == nil || former.Instance != o.record.Instance {
			return err
		}
		return o.store.Delete(ctx, former)
	})
}
