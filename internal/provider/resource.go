package provider

import (
	"context"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

// treeResource is the life cycle of a resource that renders a tree and applies it.
type treeResource struct {
	*configured
	kind resourceKind
}

// resourceKind is what tells one such resource from another: how its root is stated.
type resourceKind interface {
	typeName() string
	description() string
	attributes() attributeMap
	read(ctx context.Context, objectType attr.Type, raw tftypes.Value, diags *diag.Diagnostics) (desired, error)
}

var (
	_ resource.ResourceWithConfigure   = (*treeResource)(nil)
	_ resource.ResourceWithModifyPlan  = (*treeResource)(nil)
	_ resource.ResourceWithImportState = (*treeResource)(nil)
)

func (r *treeResource) Metadata(_ context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = req.ProviderTypeName + r.kind.typeName()
}

func (r *treeResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	attributes := r.kind.attributes()
	maps.Copy(attributes, settingsAttributes())
	maps.Copy(attributes, exportAttributes())
	resp.Schema = schema.Schema{MarkdownDescription: r.kind.description(), Attributes: attributes}
}

func (r *treeResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	r.configured, _ = req.ProviderData.(*configured)
}

// ImportState needs only the id. The refresh that follows finds the rest in the record.
func (r *treeResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	namespace, name, _ := strings.Cut(req.ID, "/")
	if spec.ValidateNamespace(namespace) != nil || spec.ValidateName(name) != nil {
		resp.Diagnostics.AddError("Invalid import id", "The id is <control_namespace>/<name>, such as "+defaultControlNamespace+"/shop.")
		return
	}
	resource.ImportStatePassthroughID(ctx, path.Root(idAttribute), req, resp)
}

// desired reads a configuration that is wholly known.
func (r *treeResource) desired(ctx context.Context, objectType attr.Type, raw tftypes.Value, diags *diag.Diagnostics) desired {
	want, err := r.kind.read(ctx, objectType, raw, diags)
	if err != nil && !diags.HasError() {
		addError(diags, "Invalid application", err)
	}
	return want
}
