package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

// revisionDataSource is gitops_revision.
type revisionDataSource struct{ *configured }

var _ datasource.DataSourceWithConfigure = (*revisionDataSource)(nil)

func (d *revisionDataSource) Metadata(
	_ context.Context, req datasource.MetadataRequest, resp *datasource.MetadataResponse,
) {
	resp.TypeName = req.ProviderTypeName + "_revision"
}

func (d *revisionDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Looks up the commit of a branch, a tag or a range of tags, without a cluster. " +
			"Terraform keeps the commit in the saved plan. If you use it as a `target_revision`, even an " +
			"application's first apply deploys the commit that was reviewed.",
		Attributes: map[string]schema.Attribute{
			"repo_url": schema.StringAttribute{
				Required: true, MarkdownDescription: "The URL of a git repository: HTTPS, SSH or `file://`.",
			},
			"target_revision": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "The branch, tag, commit, or semver range of tags to look up. Default: `HEAD`.",
			},
			"revision": schema.StringAttribute{Computed: true, MarkdownDescription: "The full hash of the commit."},
		},
	}
}

func (d *revisionDataSource) Configure(
	_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse,
) {
	d.configured, _ = req.ProviderData.(*configured)
}

func (d *revisionDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	defer addWayOut(&resp.Diagnostics, pastPlan)
	config := attributesOf(req.Config.Raw)
	repoURL := config.text("repo_url")
	d.run.Sources.AllowAskPass(repoURL)
	commit, err := d.run.Sources.Resolve(ctx, repoURL, config.text("target_revision"))
	if err != nil && slices.Contains(d.unknown, "repositories") {
		resp.Diagnostics.AddError(fmt.Sprintf("Cannot resolve a revision of %s yet", source.Redact(repoURL)),
			"The provider's repositories are not known until apply, and the repository cannot be read without them. "+
				"Add what they come from to this data source's depends_on.")
		return
	}
	if err != nil {
		addError(&resp.Diagnostics, fmt.Sprintf("Cannot resolve a revision of %s", source.Redact(repoURL)), err)
		return
	}
	config.setText("revision", commit)
	resp.State.Raw = config.object(req.Config.Raw.Type())
}
