package direct

import (
	"context"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/store"
)

// openRecord returns the record that an apply continues, or a new one. It writes nothing.
func openRecord(ctx context.Context, records store.Store, request engine.Apply) (*record.Record, error) {
	existing, err := records.Load(ctx, request.ID)
	if err != nil {
		return nil, err
	}
	if existing != nil && existing.Instance != request.Instance && (request.PriorID != "" || !existing.IsResumable(request.Spec)) {
		return nil, record.ExistsError(request.ID)
	}
	rec := existing
	if request.PriorID != "" && request.PriorID != request.ID {
		former, err := records.Load(ctx, request.PriorID)
		if err != nil {
			return nil, err
		}
		// A record of ours under the new id is that of this rename, interrupted, or of the one that it undoes.
		if former != nil && former.Instance == request.Instance && (existing == nil || slices.Contains(former.FormerIDs, request.ID)) {
			rec = former.Renamed(request.ID, existing)
		}
	}
	if rec == nil && request.Outline != nil {
		rec = request.Outline.Renamed(request.ID, nil)
	} else if rec == nil {
		rec = &record.Record{ID: request.ID}
	}
	rec.Instance = request.Instance
	return rec, nil
}
