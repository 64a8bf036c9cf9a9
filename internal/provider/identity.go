package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// identified gives a resource the two parts of its id as its identity. Both change in place.
type identified struct{}

var (
	_ resource.ResourceWithIdentity = (*treeResource)(nil)
	_ resource.ResourceWithIdentity = (*secretResource)(nil)
)

func (identified) IdentitySchema(
	_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse,
) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{
		"name": identityschema.StringAttribute{
			RequiredForImport: true, Description: "The resource's `name`, or the name in its `manifest`.",
		},
		"control_namespace": identityschema.StringAttribute{
			OptionalForImport: true,
			Description:       "The resource's `control_namespace`. Default: the namespace of the provider's engine.",
		},
	}
}

// identify makes an identity follow the id in a state. A state may come without an identity.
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

// isIDUnknown reports whether a resource's id depends on one of its unknown arguments, or on one of the provider's.
func (c *configured) isIDUnknown(unknownArguments []string) bool {
	decidesID := func(name string) bool {
		return slices.Contains([]string{"name", "manifest", "control_namespace", "engine"}, name)
	}
	return slices.ContainsFunc(unknownArguments, decidesID) || slices.Contains(c.unknown, "engine")
}
