package lifecycle

import (
	"context"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan/pin"
)

// warnOfIdlePreviews keeps a preview that redirects nothing from passing for a pull request that changes nothing.
func warnOfIdlePreviews(ctx context.Context, s *shared, id string, out *Messages) {
	out.WarnOfIdlePreviews(s.run.IdlePreviews(ctx, func() []*record.Record {
		namespace, _ := record.SplitID(id)
		// Without the right to list records, only the renders of this run count.
		records, _ := listRecords(ctx, s.run.Clusters, namespace)
		return slices.DeleteFunc(records, func(rec *record.Record) bool { return rec.ID == id })
	}))
}

// WarnOfIdlePreviews adds one warning about previews that redirect no source, if there are any.
func (m *Messages) WarnOfIdlePreviews(previews []pin.Override) {
	if len(previews) == 0 {
		return
	}
	var detail string
	for _, preview := range previews {
		detail += preview.Idle() + "\n"
	}
	m.WarnOfRun(warncode.IdlePreview, detail+"Check repo_url and target_revisions in that entry of source_overrides, "+
		"and that no earlier entry matches first.")
}
