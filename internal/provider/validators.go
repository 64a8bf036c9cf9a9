package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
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
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid "+c.what, explain(err))
	}
}

func siblings(names ...string) []path.Expression {
	return convert(names, func(name string) path.Expression { return path.MatchRelative().AtParent().AtName(name) })
}

func validateID(id string) error {
	if namespace, name := record.SplitID(id); spec.ValidateNamespace(namespace) != nil || spec.ValidateName(name) != nil {
		return hint.With(fmt.Errorf("%q is no id", id), "The id is <control_namespace>/<name>, such as %s/shop.", spec.Direct.ControlNamespace())
	}
	return nil
}
