package session

import (
	"cmp"
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// Inventory is an open record. Its entries may be read and replaced concurrently. The other fields of Record
// may be changed only while nothing else works on the session.
type Inventory struct {
	Record *record.Record

	lock    *Lock
	journal *Journal

	entriesLock sync.Mutex
	// entries are the record's as of now. An entry is replaced, and never changed.
	entries map[object.ID]*record.Entry

	savingLock sync.Mutex
	isDeleted  bool
}

// Entry returns an object's entry, or an empty one. The caller must not change it.
func (i *Inventory) Entry(id object.ID) *record.Entry {
	i.entriesLock.Lock()
	defer i.entriesLock.Unlock()
	return cmp.Or(i.entries[id], &record.Entry{})
}

// Entries returns all entries, in the order of a record.
func (i *Inventory) Entries() []*record.Entry {
	i.entriesLock.Lock()
	defer i.entriesLock.Unlock()
	return record.Sorted(i.entries)
}

// Set replaces an object's entry. It decides entry.Added itself, and keeps the loan of an object that exists.
func (i *Inventory) Set(entry record.Entry) {
	i.entriesLock.Lock()
	defer i.entriesLock.Unlock()
	i.set(entry)
}

// Update replaces an object's entry by a changed copy. An object without an entry stays without.
func (i *Inventory) Update(id object.ID, change func(*record.Entry)) {
	i.entriesLock.Lock()
	defer i.entriesLock.Unlock()
	if old := i.entries[id]; old != nil {
		entry := *old
		change(&entry)
		i.set(entry)
	}
}

func (i *Inventory) set(entry record.Entry) {
	old := i.entries[entry.ID]
	entry.Added = i.journal.HistoryOf(entry.ID).Missing || old != nil && old.Added
	entry.InheritLoan(old)
	if i.journal.HistoryOf(entry.ID).Missing {
		entry.Loan, entry.Borrowed = nil, false
	}
	i.entries[entry.ID] = &entry
}

// Forget drops an object's entry.
func (i *Inventory) Forget(id object.ID) {
	i.entriesLock.Lock()
	defer i.entriesLock.Unlock()
	delete(i.entries, id)
}

// ExpectNew stores that an object is about to be made, so that a run which is killed before it knows
// the UID leaves nothing that a destroy would not find.
func (i *Inventory) ExpectNew(ctx context.Context, item record.Item, forms record.Forms) error {
	if entry := i.Entry(item.ID); entry.IsRecorded() && entry.UID == "" {
		return nil
	}
	i.Set(record.Entry{Item: item, Forms: forms})
	return i.Save(ctx)
}

// Collect brings Record.Entries up to date, and returns the record.
func (i *Inventory) Collect() *record.Record {
	i.Record.Entries = i.Entries()
	return i.Record
}

// Settle makes the record's render the good one.
func (i *Inventory) Settle() {
	i.Collect().Settle()
	i.reload()
}

func (i *Inventory) reload() {
	i.entriesLock.Lock()
	defer i.entriesLock.Unlock()
	i.entries = i.Record.EntriesByID()
}

// Save stores the record as it is now, and makes the control namespace if that is missing.
func (i *Inventory) Save(ctx context.Context) error {
	i.savingLock.Lock()
	defer i.savingLock.Unlock()
	records := i.lock.Records
	err := records.Save(ctx, i.Collect())
	if !apierrors.IsNotFound(err) {
		return err
	}
	if err := records.Client.EnsureControlNamespace(ctx, i.Record.ControlNamespace()); err != nil {
		return err
	}
	return records.Save(ctx, i.Record)
}

// SaveLast is Save for the end of a session, when ctx may have ended.
func (i *Inventory) SaveLast(ctx context.Context) error {
	closing, cancel := Afterwards(ctx, ClosingTime)
	defer cancel()
	return i.Save(closing)
}

// Finish stores finished in place of the record, although ctx may have ended. If that fails, the record stays as it is.
func (i *Inventory) Finish(ctx context.Context, finished *record.Record) error {
	closing, cancel := Afterwards(ctx, ClosingTime)
	defer cancel()
	if err := i.lock.Records.Save(closing, finished); err != nil {
		return err
	}
	i.Record = finished
	i.reload()
	return nil
}

// Delete removes the last trace of the resource. The Lease goes first, since nothing would lead to it afterwards.
func (i *Inventory) Delete(ctx context.Context) error {
	if err := i.DeleteFormer(ctx); err != nil {
		return err
	}
	if err := i.lock.unlock(ctx); err != nil {
		return err
	}
	if err := i.lock.Records.Delete(ctx, i.Record); err != nil {
		return err
	}
	i.isDeleted = true
	return nil
}

// IsDeleted reports whether Delete has succeeded.
func (i *Inventory) IsDeleted() bool { return i.isDeleted }

// DeleteFormer deletes the records that a rename has left under the resource's former ids.
func (i *Inventory) DeleteFormer(ctx context.Context) error {
	return parallel.Each(i.Record.FormerIDs, func(id string) error {
		former, err := i.lock.Records.Load(ctx, id)
		if former == nil || former.Instance != i.Record.Instance {
			return err
		}
		return i.lock.Records.Delete(ctx, former)
	})
}
