package provider

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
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
		"control_namespace": identityschema.StringAttribute{OptionalForImport: true, Description: "Its `control_namespace`. Default: that of the provider's engine."},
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

// importedID returns the id that an import names, as such or by identity, or "" if it is none, and the engine that goes before it, if one does.
func (c *configured) importedID(req resource.ImportStateRequest, diags *diag.Diagnostics) (id, engine string) {
	id = req.ID
	if prefix, rest, _ := strings.Cut(id, ":"); slices.Contains(spec.EngineNames, prefix) {
		id, engine = rest, prefix
	}
	if req.ID == "" && req.Identity != nil {
		identity := attributesOf(req.Identity.Raw)
		id = cmp.Or(identity.text("control_namespace"), spec.EngineNamed(c.defaultEngine).ControlNamespace()) + "/" + identity.text("name")
	}
	if err := validateID(id); err != nil {
		addError(diags, "Invalid import id", err)
		return "", ""
	}
	return id, engine
}

// setEngine states an imported resource's engine and control namespace, where the defaults would give others.
func (c *configured) setEngine(state attributes, engine spec.Engine, namespace string) {
	if spec.EngineNamed(cmp.Or(state.text("engine"), c.defaultEngine)) != engine {
		state.setText("engine", engine.Name())
	}
	if namespace != engine.ControlNamespace() && state.text("manifest") == "" {
		state.setText("control_namespace", namespace)
	}
}
