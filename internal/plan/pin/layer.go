package pin

import (
	"context"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/chart"
)

// Layer returns the files that Flux reads of an OCIRepository, pinned by the artifact's digest.
func (f *Fetcher) Layer(ctx context.Context, oci spec.OCIArtifact) (_ render.Snapshot, err error) {
	revision := oci.Revision
	if oci.TagFilter != "" {
		if revision, err = f.highestTag(ctx, oci.URL, oci.Revision, oci.TagFilter); err != nil {
			return render.Snapshot{}, err
		}
	}
	reader := chart.FluxReader{Store: f.outside.Charts, MediaType: oci.MediaType, IsTag: oci.IsTag}
	return f.artifact(ctx, reader, oci.URL, revision)
}

// highestTag returns, pinned, an artifact's highest version in a range among the tags that match a filter.
func (f *Fetcher) highestTag(ctx context.Context, ociURL, versions, filter string) (string, error) {
	ctx = withLoginScope(ctx, f.scope)
	ociURL = chartMirror(f.outside.Overrides, ociURL, versions)
	return Ask(ctx, f.pinner, "tag "+source.Redact(ociURL)+"@"+versions+" "+filter, func() (string, error) {
		return f.outside.Charts.HighestTag(ctx, ociURL, versions, filter)
	})
}
