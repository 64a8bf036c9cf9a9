package pin

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

// HighestTag returns, pinned, an artifact's highest version in a range among the tags that match a filter.
func (f *Fetcher) HighestTag(ctx context.Context, ociURL, versions, filter string) (string, error) {
	ctx = withLoginScope(ctx, f.scope)
	ociURL = chartMirror(f.outside.Overrides, ociURL, versions)
	return Ask(ctx, f.pinner, "tag "+source.Redact(ociURL)+"@"+versions+" "+filter, func() (string, error) {
		return f.outside.Charts.HighestTag(ctx, ociURL, versions, filter)
	})
}
