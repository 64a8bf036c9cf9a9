package provider

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// The manual is made of these descriptions. A flag has a default even when it is not set; other attributes may have none.
func TestEveryAttributeIsDescribed(t *testing.T) {
	response, err := NewServer("test", nil).GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		t.Fatal(err)
	}
	var check func(parent string, attributes []*tfprotov6.SchemaAttribute)
	check = func(parent string, attributes []*tfprotov6.SchemaAttribute) {
		for _, a := range attributes {
			name := parent + "." + a.Name
			switch {
			case a.Description == "" || strings.HasPrefix(a.Description, "Default"):
				t.Errorf("%s is not described", name)
			case a.Optional && tftypes.Bool.Equal(a.ValueType()) && !strings.Contains(strings.ToLower(a.Description), "default"):
				t.Errorf("%s does not name its default", name)
			case a.NestedType != nil:
				check(name, a.NestedType.Attributes)
			}
		}
	}
	check("provider", response.Provider.Block.Attributes)
	for _, schemas := range []map[string]*tfprotov6.Schema{response.ResourceSchemas, response.DataSourceSchemas, response.EphemeralResourceSchemas} {
		for name, schema := range schemas {
			check(name, schema.Block.Attributes)
		}
	}
	for name, action := range response.ActionSchemas {
		check(name, action.Schema.Block.Attributes)
	}
}
