package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// check validates a string with a function of the package that will read it.
type check struct {
	// what completes "Invalid …".
	what     string
	validate func(string) error
}

var _ validator.String = check{}

func (c check) Description(context.Context) string { return "must be a valid " + c.what }

func (c check) MarkdownDescription(ctx context.Context) string { return c.Description(ctx) }

func (c check) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if err := c.validate(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid "+c.what, hint.Explain(err))
	}
}

func siblings(names ...string) []path.Expression {
	return convert(names, func(name string) path.Expression { return path.MatchRelative().AtParent().AtName(name) })
}
