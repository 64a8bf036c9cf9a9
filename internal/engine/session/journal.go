package session

import (
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
)

// Journal remembers what a session found before its first write, and which objects it has tried to write since.
// A rollback goes by it. It is safe for concurrent use.
type Journal struct {
	// Entries are those that the record had.
	Entries []*record.Entry
	// Resumes reports that an earlier run did not finish, and may have written more than the record says.
	Resumes bool

	lock      sync.Mutex
	histories map[object.ID]recovery.History
}

func newJournal(rec *record.Record, snapshot *live.Snapshot, items []record.Item) *Journal {
	entries := rec.EntriesByID()
	histories := make(map[object.ID]recovery.History, len(items))
	for _, item := range items {
		obj := snapshot.Get(item.ID)
		histories[item.ID] = recovery.History{
			Entry:   entries[item.ID],
			Live:    obj,
			Missing: obj == nil && !snapshot.IsUnreadable(item.ID),
			Unseen:  snapshot.IsUnknownCluster(item.Cluster),
		}
	}
	return &Journal{Entries: rec.Entries, Resumes: rec.Unfinished, histories: histories}
}

// HistoryOf is a recovery.Histories.
func (j *Journal) HistoryOf(id object.ID) recovery.History {
	j.lock.Lock()
	defer j.lock.Unlock()
	return j.histories[id]
}

// MayBeWritten reports whether this run, or one that did not finish, may have changed an object.
func (j *Journal) MayBeWritten(id object.ID) bool { return j.Resumes || j.HistoryOf(id).Touched }

// Touch notes that an object is about to be written.
func (j *Journal) Touch(id object.ID) {
	j.update(id, func(history *recovery.History) { history.Touched = true })
}

// Withdraw notes that a rollback has to put back an object of a controller's.
func (j *Journal) Withdraw(id object.ID) {
	j.update(id, func(history *recovery.History) {
		history.Touched = true
		history.Withdrawn = true
	})
}

// Untouch notes that a rollback has nothing to take back of an object.
func (j *Journal) Untouch(id object.ID) {
	j.update(id, func(history *recovery.History) { history.Touched = false })
}

// NoteMissing notes that an object did not exist before the session, since its name has just been generated.
func (j *Journal) NoteMissing(id object.ID) {
	j.update(id, func(history *recovery.History) { history.Missing = true })
}

func (j *Journal) update(id object.ID, change func(*recovery.History)) {
	j.lock.Lock()
	defer j.lock.Unlock()
	history := j.histories[id]
	change(&history)
	j.histories[id] = history
}
