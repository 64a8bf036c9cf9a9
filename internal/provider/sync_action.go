package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
)

// syncAction is gitops_sync.
type syncAction struct{ *configured }

var _ action.ActionWithConfigure = (*syncAction)(nil)

func (a *syncAction) Metadata(_ context.Context, req action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_sync"
}

func (a *syncAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Applies the last applied revision of an application or a set again, and shows its " +
			"progress live. The action undoes drift, and waits until all objects are ready. It reads no source, " +
			"and prunes nothing.",
		Attributes: map[string]schema.Attribute{
			idAttribute: schema.StringAttribute{
				Required:            true,
				MarkdownDescription: "The `id` of the `gitops_application` or `gitops_application_set` to sync.",
				Validators:          []validator.String{check{"id", lifecycle.ValidateID}},
			},
			"run_hooks": schema.BoolAttribute{
				Optional:            true,
				MarkdownDescription: "Also run Argo CD's sync hooks and Helm's upgrade hooks. Default: `false`.",
			},
			"timeout": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "How long the sync may take, such as `90s` or `1h`. Default: `10m`.",
				Validators:          []validator.String{durationCheck},
			},
		},
	}
}

func (a *syncAction) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	a.configured, _ = req.ProviderData.(*configured)
}

func (a *syncAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	config := attributesOf(req.Config.Raw)
	ctx, cancel := context.WithTimeout(ctx, parseTimeout(config.text("timeout")))
	defer cancel()
	report, done := a.progress(ctx, &resp.Diagnostics)
	defer done()
	result, err := a.engine.Sync(ctx, engine.Sync{
		ID: config.text(idAttribute), RunHooks: config.flag("run_hooks"),
		Progress: func(line string) {
			report(line)
			resp.SendProgress(action.InvokeProgressEvent{Message: line})
		},
	})
	_, name := record.SplitID(config.text(idAttribute))
	var messages lifecycle.Messages
	messages.WarnOf(name, warncode.SyncNotes, result.Warnings...)
	if err != nil {
		messages.Fail(fmt.Sprintf("Cannot sync application %q", name), err)
	}
	messages.Hide(result.HashedNames)
	a.tell(&resp.Diagnostics, messages)
}
