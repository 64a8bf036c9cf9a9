package plan

import (
	"context"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
)

// IdlePreviews returns the previews that redirect no source, each only once in a run.
//
// Terraform does not tell a provider which resources are still to be planned. So a preview also counts as used if it
// would redirect a source of one of the records that others returns, or if a render uses it before the run goes quiet.
func (r *Run) IdlePreviews(ctx context.Context, others func() []*record.Record) []pin.Override {
	if len(r.previews.Open(r.Overrides)) == 0 {
		return nil
	}
	for _, rec := range others() {
		r.previews.NoteRevisions(r.Overrides, rec.Revisions)
	}
	r.arrivals.awaitQuiet(ctx, func() bool { return len(r.previews.Open(r.Overrides)) == 0 })
	return slices.DeleteFunc(r.previews.Open(r.Overrides), func(preview pin.Override) bool {
		isFirst := r.previews.Settle(preview)
		return !isFirst
	})
}
