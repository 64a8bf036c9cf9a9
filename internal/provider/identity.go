package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/record"
)

// identified gives a resource the two parts of its id as its identity. Both change in place.
type identified struct{}

var (
	_ resource.ResourceWithIdentity = (*treeResource)(nil)
	_ resource.ResourceWithIdentity = (*secretResource)(nil)
)

func (identified) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{
		"name":              identityschema.StringAttribute{RequiredForImport: true, Description: "The resource's `name`, or that in its manifest."},
		"control_namespace": identityschema.StringAttribute{OptionalForImport: true, Description: "Its `control_namespace`. Default: `" + defaultControlNamespace + "`."},
	}
}

// identify makes an identity follow the id in a state. States of the first release have none.
func identify(identity *tfsdk.ResourceIdentity, state *tfsdk.State) {
	if id := attributesOf(state.Raw).text(idAttribute); id != "" {
		setIdentity(identity, id)
	}
}

func setIdentity(identity *tfsdk.ResourceIdentity, id string) {
	namespace, name := record.SplitID(id)
	values := attributes{}
	values.setText("control_namespace", namespace)
	values.setText("name", name)
	identity.Raw = values.object(identity.Raw.Type())
}

// importedID returns the id that an import names, as such or by identity, or "" if it is none.
func importedID(req resource.ImportStateRequest, diags *diag.Diagnostics) string {
	id := req.ID
	if id == "" && req.Identity != nil {
		identity := attributesOf(req.Identity.Raw)
		id = cmp.Or(identity.text("control_namespace"), defaultControlNamespace) + "/" + identity.text("name")
	}
	if err := validateID(id); err != nil {
		addError(diags, "Invalid import id", err)
		return ""
	}
	return id
}
