package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
)

// Observe returns the state of a resource's objects, or nil if it has neither a record nor objects.
// outline stands in for a record that is lost, and may be nil.
func (e *Engine) Observe(ctx context.Context, id string, outline *record.Record) (*record.Observation, error) {
	records, err := e.records(ctx)
	if err != nil {
		return nil, err
	}
	load := records.Load
	shared := e.sharing.Join(ctx, records, id)
	if shared != nil {
		load = shared.Load
	}
	stored, err := load(ctx, id)
	rec := cmp.Or(stored, outline)
	if rec == nil || err != nil {
		return nil, err
	}
	reconciliation := recovery.Reconcile(stored, outline)
	rec, snapshot, err := e.read(ctx, records, rec, shared)
	if err != nil {
		return nil, err
	}
	if rec == stored {
		reconciliation.DropDeparted(rec, snapshot.Get)
	}
	snapshot.CopyMarkers(rec)
	snapshot.TraceLoans(ctx, rec)
	reader := readerFor(e.clusters, rec.Engine)
	observation, err := observe(ctx, reader, rec, snapshot)
	if err != nil {
		return nil, err
	}
	if rec.Engine.Delegates() {
		if err := e.inquiry(rec.Engine).ObserveUnreachable(ctx, observation, snapshot); err != nil {
			return nil, err
		}
	}
	clusters, err := reader.Identify(ctx, rec.Items())
	if err != nil {
		return nil, err
	}
	observation.Warnings = live.ClusterWarnings(rec, clusters, snapshot)
	live.UpdateHosts(rec, clusters)
	if reconciliation.WasOlder {
		observation.Warnings = append(observation.Warnings, "The record is older than state, as after a restore "+
			"from a backup. The next apply brings it up to date, from what state remembers.")
	}
	if rec != outline {
		return observation, nil
	}
	hasObjects := slices.ContainsFunc(rec.Entries, func(entry *record.Entry) bool {
		obj := snapshot.Get(entry.ID)
		return obj != nil && owner.IsMarked(obj, rec.ID)
	})
	if !hasObjects {
		return nil, nil
	}
	observation.Warnings = append(observation.Warnings,
		"The record is gone and its objects are not. The next apply makes it again, from what state remembers.")
	return observation, nil
}

func observe(
	ctx context.Context, reader live.Reader, rec *record.Record, snapshot *live.Snapshot,
) (*record.Observation, error) {
	healthOf, err := reader.Health(ctx, rec.HealthChecks)
	if err != nil {
		return nil, err
	}
	for _, entry := range rec.Entries {
		entry.Borrowed = adopt.IsBorrowed(entry, snapshot.Get(entry.ID))
	}
	return live.Observe(rec, snapshot, healthOf)
}

// read returns rec, or the record that continues it under another id, with its objects. shared may be nil.
func (e *Engine) read(
	ctx context.Context, records store.Store, rec *record.Record, shared *live.SharedReads,
) (*record.Record, *live.Snapshot, error) {
	snapshot, err := e.list(ctx, rec, shared)
	if err != nil {
		return nil, nil, err
	}
	renamed, err := findRenamed(ctx, records, rec, snapshot)
	if renamed != nil {
		rec = renamed
		snapshot, err = e.list(ctx, rec, nil)
	}
	if err != nil {
		return nil, nil, err
	}
	return rec, snapshot, nil
}

func (e *Engine) list(ctx context.Context, rec *record.Record, shared *live.SharedReads) (*live.Snapshot, error) {
	reader := readerFor(e.clusters, rec.Engine)
	reader.Shared = shared
	reader.ExpectClusters(rec)
	return reader.List(ctx, rec.ID, rec.Items())
}
