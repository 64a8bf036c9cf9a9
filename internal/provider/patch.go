package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/lifecycle"
)

// patchResource is gitops_patch.
type patchResource struct{ *configured }

var (
	_ resource.ResourceWithConfigure  = (*patchResource)(nil)
	_ resource.ResourceWithModifyPlan = (*patchResource)(nil)
)

func (r *patchResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + "_patch"
}

func (r *patchResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	isPatch := check{"patch", func(text string) error {
		_, err := lifecycle.ParsePatch("", text)
		return err
	}}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Sets some fields of an object that something else has created, such as a key of " +
			"`aws-auth` or an annotation on a StorageClass. The patch never creates or deletes the object. A " +
			"destroy removes the fields that the patch added, and restores the old value of each field that still " +
			"has the patch's value. The same happens to a field that you remove from `manifest`. The old values " +
			"are kept in Terraform's state, or for a Secret's data in a second Secret beside it. The provider " +
			"refuses a field that another patch or an application sets.",
		Attributes: attributeMap{
			"manifest": requiredText(
				"The object's `apiVersion`, `kind`, name and namespace, and the fields to set, in YAML or JSON. If "+
					"Kubernetes does not merge a list's items by a key, as with `tolerations`, the patch replaces "+
					"the whole list.", isPatch),
			"cluster":      clusterAttribute(),
			"timeouts":     timeoutsAttribute(),
			driftAttribute: exportAttributes()[driftAttribute],
			statusAttribute: schema.StringAttribute{
				Computed:            true,
				MarkdownDescription: "`synced` if the object has the patch's values, and otherwise `drifted`.",
			},
			renderedAttribute: schema.MapAttribute{
				Computed: true, ElementType: types.StringType,
				MarkdownDescription: "The patch's fields as canonical JSON, with credentials masked. A refresh " +
					"writes drift into this map.",
			},
		},
	}
}

func (r *patchResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.configured, _ = req.ProviderData.(*configured)
}

// patch reads a configuration or a state whose manifest is known, and adds an error if that is invalid.
func (a attributes) patch(diags *diag.Diagnostics) lifecycle.PatchConfig {
	config, err := lifecycle.ParsePatch(a.cluster(), a.text("manifest"))
	if err != nil {
		addError(diags, "Invalid patch", err)
	}
	return config
}

func cannotPatch(verb string, config lifecycle.PatchConfig) string {
	return fmt.Sprintf("Cannot %s the patch of %s", verb, config.ID())
}

func (r *patchResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	defer addWayOut(&resp.Diagnostics, pastRefresh)
	diags := &resp.Diagnostics
	state := attributesOf(req.State.Raw)
	config := state.patch(diags)
	memory := loadMemory[lifecycle.PatchMemory](ctx, req.Private, diags)
	if r.isConnectionUnknown() || diags.HasError() {
		return
	}
	observed, err := r.patches.Refresh(ctx, memory)
	switch {
	case err != nil:
		addError(diags, cannotPatch("refresh", config), err)
	case observed == nil:
		resp.State.RemoveResource(ctx)
	default:
		state.setObserved(*observed)
		resp.State.Raw = state.object(req.State.Raw.Type())
	}
}

func (r *patchResource) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	defer addWayOut(&resp.Diagnostics, pastPlanOf(req))
	if r.configured == nil || req.Plan.Raw.IsNull() {
		return
	}
	planned := attributesOf(req.Plan.Raw)
	planned.setObserved(lifecycle.Observed{})
	planned.setUnknown(renderedAttribute)
	if planned["manifest"].IsKnown() && planned["cluster"].IsKnown() {
		config := planned.patch(&resp.Diagnostics)
		if resp.Diagnostics.HasError() {
			return
		}
		if err := r.patches.Plan(config, req.State.Raw.IsNull()); err != nil {
			addError(&resp.Diagnostics, cannotPatch("plan", config), err)
		}
		planned.setTextMap(renderedAttribute, config.Rendered(nil))
		if !r.isConnectionUnknown() && hasNewManifest(req) {
			r.warnOfOverwrites(ctx, config, req, &resp.Diagnostics)
		}
	}
	if r.isConnectionUnknown() {
		// The cluster may be another by the apply, which then has to set the fields again.
		planned.setUnknown(statusAttribute)
	}
	resp.Plan.Raw = planned.object(req.Plan.Raw.Type())
}

func hasNewManifest(req resource.ModifyPlanRequest) bool {
	return req.State.Raw.IsNull() || !attributesOf(req.Plan.Raw)["manifest"].Equal(attributesOf(req.State.Raw)["manifest"])
}

// warnOfOverwrites shows the old values, which Terraform cannot print for fields that are new to the state.
func (r *patchResource) warnOfOverwrites(
	ctx context.Context, config lifecycle.PatchConfig, req resource.ModifyPlanRequest, diags *diag.Diagnostics,
) {
	var memory lifecycle.PatchMemory
	if !req.State.Raw.IsNull() {
		memory = loadMemory[lifecycle.PatchMemory](ctx, req.Private, diags)
	}
	if detail := r.patches.Overwrites(ctx, config, memory); detail != "" {
		summary := warncode.PatchOverwrites.Summary() + " (" + config.ID().String() + ")"
		r.tellOnce(diags, "patch", lifecycle.Messages{{
			Code: warncode.PatchOverwrites, Summary: warncode.PatchOverwrites.Label(summary), Detail: detail,
		}})
	}
}

func (r *patchResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	ctx, cancel := withTimeout(ctx, attributesOf(req.Plan.Raw), "create")
	defer cancel()
	if next := r.apply(ctx, req.Plan, lifecycle.PatchMemory{}, &resp.State, &resp.Diagnostics); next != nil {
		saveMemory(ctx, resp.Private, *next, &resp.Diagnostics)
	}
}

func (r *patchResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	ctx, cancel := withTimeout(ctx, attributesOf(req.Plan.Raw), "update")
	defer cancel()
	memory := loadMemory[lifecycle.PatchMemory](ctx, req.Private, &resp.Diagnostics)
	if next := r.apply(ctx, req.Plan, memory, &resp.State, &resp.Diagnostics); next != nil {
		saveMemory(ctx, resp.Private, *next, &resp.Diagnostics)
	}
}

// apply sets state and returns the next memory, unless the fields were not written.
func (r *patchResource) apply(
	ctx context.Context, planned tfsdk.Plan, memory lifecycle.PatchMemory, state *tfsdk.State, diags *diag.Diagnostics,
) *lifecycle.PatchMemory {
	values := attributesOf(planned.Raw)
	config := values.patch(diags)
	if diags.HasError() {
		return nil
	}
	next, err := r.patches.Apply(ctx, config, memory)
	if err != nil {
		addError(diags, cannotPatch("apply", config), err)
		return nil
	}
	values.setObserved(lifecycle.Observed{Rendered: config.Rendered(nil)})
	state.Raw = values.object(planned.Raw.Type())
	return next
}

func (r *patchResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	defer addWayOut(&resp.Diagnostics, pastDestroy)
	diags := &resp.Diagnostics
	state := attributesOf(req.State.Raw)
	ctx, cancel := withTimeout(ctx, state, "delete")
	defer cancel()
	config := state.patch(diags)
	memory := loadMemory[lifecycle.PatchMemory](ctx, req.Private, diags)
	if diags.HasError() {
		return
	}
	if err := r.patches.Destroy(ctx, memory); err != nil {
		addError(diags, cannotPatch("destroy", config), err)
	}
}
