package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/wait"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
)

// wanted is what an apply or a sync is to bring about.
type wanted struct {
	tasks []*write.Task
	hooks []record.Hook
}

// itemsWith returns the items of the tasks, the hooks and a record, each object once.
func (w wanted) itemsWith(rec *record.Record) []record.Item {
	items := map[object.ID]record.Item{}
	for _, hook := range w.hooks {
		if item, isFixed := hook.FixedItem(); isFixed {
			items[item.ID] = item
		}
	}
	for _, entry := range rec.Entries {
		items[entry.ID] = entry.Item
	}
	for _, task := range w.tasks {
		items[task.ID] = task.Item
	}
	return slices.Collect(maps.Values(items))
}

func (w wanted) forms() []record.Forms {
	var forms []record.Forms
	for _, hook := range w.hooks {
		forms = append(forms, hook.Forms)
	}
	for _, task := range w.tasks {
		forms = append(forms, task.Forms)
	}
	return forms
}

// expect gives an entry to each object and hook that may be written, so that a run which is killed leaves nothing
// that the record does not list. An object that is about to be made has no UID.
func (w wanted) expect(s *session.Session) {
	for _, task := range w.tasks {
		entry, isMissing := s.Inventory.Entry(task.ID), s.Journal.HistoryOf(task.ID).Missing
		switch {
		case !entry.IsRecorded():
			if task.Role == record.Rendered || isMissing {
				s.Inventory.Set(record.Entry{Item: task.Item, Forms: task.Forms})
			}
		case task.IsDelegated():
			s.Inventory.Update(task.ID, func(entry *record.Entry) { entry.Handling = task.Handling })
		case isMissing && entry.HasRunAndGone() && entry.HasManifestOf(task.Forms):
			// The Job does not run again, and its UID is the proof that it has run.
		case isMissing:
			s.Inventory.Update(task.ID, func(entry *record.Entry) { entry.UID = "" })
		}
	}
	for _, hook := range w.hooks {
		item, isFixed := hook.FixedItem()
		if isFixed && !item.IsDelegated() && !s.Inventory.Entry(item.ID).IsRecorded() {
			s.Inventory.Set(record.Entry{Item: item, Forms: hook.Forms})
		}
	}
}

// opening is the start of an apply or a sync.
type opening struct {
	record   *record.Record
	reader   live.Reader
	wanted   wanted
	adoption adopt.Policy
	// awaitsTerminating asks to wait for the wanted objects that are being deleted.
	awaitsTerminating bool
}

// openToWrite reads all objects that a record has or is to have, and opens a session on them. It writes nothing.
func (e *Engine) openToWrite(ctx context.Context, lock *session.Lock, o opening) (_ *session.Session, err error) {
	rec, items := o.record, o.wanted.itemsWith(o.record)
	e.tenancies.Occupy(rec.ID, items)
	o.reader.ExpectClusters(rec)
	if err := o.reader.Discover(ctx, items); err != nil {
		return nil, err
	}
	if rec.Clusters, err = o.reader.Identify(ctx, items); err != nil {
		return nil, err
	}
	var awaited []record.Item
	if o.awaitsTerminating {
		awaited = write.ItemsOf(o.wanted.tasks)
	}
	list := o.reader.List
	if rec.Stored.Version == "" {
		list = o.reader.ListNew
	}
	var snapshot *live.Snapshot
	for waited := true; waited; {
		if snapshot, err = list(ctx, rec.ID, items); err != nil {
			return nil, err
		}
		if waited, err = wait.Terminating(ctx, lock.Progress, snapshot, awaited); err != nil {
			return nil, err
		}
	}
	snapshot.TraceLoans(ctx, rec)
	return lock.Open(ctx, session.Opening{
		Record: rec, Reader: o.reader, Live: snapshot, Items: items, Forms: o.wanted.forms(), Adoption: o.adoption,
	})
}

// openToRemove reads the objects of a record, and opens a session that adopts nothing.
func openToRemove(ctx context.Context, lock *session.Lock, rec *record.Record) (*session.Session, error) {
	reader := readerFor(lock.Clusters, rec.Engine)
	reader.ExpectClusters(rec)
	if err := reader.Discover(ctx, rec.Items()); err != nil {
		return nil, err
	}
	snapshot, err := reader.List(ctx, rec.ID, rec.Items())
	if err != nil {
		return nil, err
	}
	return lock.Open(ctx, session.Opening{
		Record: rec, Reader: reader, Live: snapshot, Adoption: adopt.Policy{Names: rec.Names()},
	})
}
