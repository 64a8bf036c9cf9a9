package session

import (
	"context"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/progress"
)

// Session is what the parts of the engine share while they work on one open record.
type Session struct {
	// Reader's clusters guard every write with the Lease.
	Reader   live.Reader
	Progress *progress.Tracker
	Warnings *Warnings
	// Redact removes from a message the values that the plan hides.
	Redact func(message string) string

	Inventory *Inventory
	Journal   *Journal
	Owners    *OwnerGuard
	// Live has each object as it was last read or written.
	Live         *live.Snapshot
	HealthOf     live.HealthOf
	SparedClaims SparedClaims
}

// Opening is what a session starts from.
type Opening struct {
	Record *record.Record
	Reader live.Reader
	// Live has the record's objects, and Items.
	Live *live.Snapshot
	// Items are the objects that the session may apply, and Forms their contents. A destroy has neither.
	Items []record.Item
	Forms []record.Forms
	// Adoption says which objects of others the session may take.
	Adoption adopt.Policy
}

// Open starts the work on a record. It writes nothing.
func (l *Lock) Open(ctx context.Context, opening Opening) (*Session, error) {
	rec := opening.Record
	healthOf, err := opening.Reader.Health(context.WithoutCancel(ctx), rec.HealthChecks)
	if err != nil {
		return nil, err
	}
	opening.Live.CopyMarkers(rec)
	journal := newJournal(rec, opening.Live, opening.Items)
	return &Session{
		Reader:    opening.Reader,
		Progress:  l.Progress,
		Warnings:  l.Warnings,
		Redact:    redactor(rec, opening.Forms),
		Inventory: &Inventory{Record: rec, lock: l, journal: journal, entries: rec.EntriesByID()},
		Journal:   journal,
		Owners:    newOwnerGuard(rec.ID, opening.Adoption, opening.Live, opening.Items),
		Live:      opening.Live,
		HealthOf:  healthOf,
	}, nil
}

// Record returns the open record. Its entries are those of the last Inventory.Collect.
func (s *Session) Record() *record.Record { return s.Inventory.Record }

// Reread replaces what Live has of items.
func (s *Session) Reread(ctx context.Context, items []record.Item) error {
	return s.Reader.Reread(ctx, s.Live, s.Record().ID, items)
}

// redactor looks for the hidden values only when the first message needs them, since most runs have none.
func redactor(rec *record.Record, wanted []record.Forms) func(string) string {
	all := slices.Clone(wanted)
	for _, entry := range rec.Entries {
		all = append(all, entry.Forms)
	}
	for _, hook := range rec.Hooks {
		all = append(all, hook.Forms)
	}
	redact := sync.OnceValue(func() func(string) string {
		var hidden []string
		for _, forms := range all {
			hidden = append(hidden, forms.Hidden()...)
		}
		return object.Redactor(hidden)
	})
	return func(message string) string { return redact()(message) }
}
