package compatibility

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/provider"
)

func TestSchemaOnlyGrows(t *testing.T) {
	server := provider.NewServer("test", nil)
	schemas := must(server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{}))
	identities := must(server.GetResourceIdentitySchemas(t.Context(), &tfprotov6.GetResourceIdentitySchemasRequest{}))
	for _, diagnostic := range append(schemas.Diagnostics, identities.Diagnostics...) {
		t.Fatalf("%s: %s", diagnostic.Summary, diagnostic.Detail)
	}
	now := surface{}
	now.addSchema("provider", schemas.Provider)
	for name, schema := range schemas.ResourceSchemas {
		now.addSchema("resource."+name, schema)
	}
	for name, schema := range schemas.DataSourceSchemas {
		now.addSchema("data."+name, schema)
	}
	for name, schema := range schemas.EphemeralResourceSchemas {
		now.addSchema("ephemeral."+name, schema)
	}
	for name, action := range schemas.ActionSchemas {
		now.addSchema("action."+name, action.Schema)
	}
	for name, identity := range identities.IdentitySchemas {
		now.add("identity."+name, "block", nil)
		for _, a := range identity.IdentityAttributes {
			now.add("identity."+name+"."+a.Name, typeName(a.Type), map[string]bool{required: a.RequiredForImport, settable: a.RequiredForImport || a.OptionalForImport})
		}
	}
	checkSnapshot(t, "schema.txt", now)
}

func (s surface) addSchema(name string, schema *tfprotov6.Schema) {
	if len(schema.Block.BlockTypes) > 0 {
		panic(name + " has a nested block; use a nested attribute")
	}
	s.add(name, "block", nil)
	s.addAttributes(name, schema.Block.Attributes)
}

func (s surface) addAttributes(parent string, attributes []*tfprotov6.SchemaAttribute) {
	for _, a := range attributes {
		name, kind := parent+"."+a.Name, typeName(a.Type)
		if a.NestedType != nil {
			kind = strings.ToLower(a.NestedType.Nesting.String()) + "(object)"
			s.addAttributes(name, a.NestedType.Attributes)
		}
		s.add(name, kind, map[string]bool{
			required: a.Required, settable: a.Required || a.Optional, computed: a.Computed, sensitive: a.Sensitive, writeOnly: a.WriteOnly,
		})
	}
}

// typeName writes a type as one word, close to Terraform's own notation.
func typeName(of tftypes.Type) string {
	return strings.ToLower(strings.NewReplacer("tftypes.", "", "PseudoType", "", "[", "(", "]", ")", " ", "").Replace(fmt.Sprint(of)))
}
