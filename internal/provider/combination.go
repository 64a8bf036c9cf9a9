package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/helpers/validatordiag"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// combination is a rule about an attribute and its siblings, in the words of the framework's
// validators. The framework's own walk the whole configuration for each name, which took a quarter of a plan.
type combination struct {
	names []string
	// faults is given the siblings that are set and those that are not.
	faults func(own path.Path, isSet bool, set, unset []path.Path) []string
}

func conflictsWith(names ...string) combination {
	return combination{names, func(own path.Path, isSet bool, set, _ []path.Path) []string {
		if !isSet {
			return nil
		}
		return convert(set, func(other path.Path) string {
			return fmt.Sprintf("Attribute %q cannot be specified when %q is specified", other, own)
		})
	}}
}

func alsoRequires(names ...string) combination {
	return combination{names, func(own path.Path, isSet bool, _, unset []path.Path) []string {
		if !isSet {
			return nil
		}
		return convert(unset, func(other path.Path) string {
			return fmt.Sprintf("Attribute %q must be specified when %q is specified", other, own)
		})
	}}
}

func exactlyOneOf(names ...string) combination {
	return combination{names, func(own path.Path, isSet bool, set, unset []path.Path) []string {
		all := path.Paths(slices.Concat([]path.Path{own}, set, unset))
		count := len(set)
		if isSet {
			count++
		}
		switch {
		case count > 1:
			return []string{fmt.Sprintf("%d attributes specified when one (and only one) of %s is required", count, all)}
		case count == 0 && len(unset) == len(names):
			return []string{fmt.Sprintf("No attribute specified when one (and only one) of %s is required", all)}
		}
		return nil
	}}
}

func atLeastOneOf(names ...string) combination {
	return combination{names, func(own path.Path, isSet bool, _, unset []path.Path) []string {
		if isSet || len(unset) < len(names) {
			return nil
		}
		return []string{fmt.Sprintf("Set one of %s, or leave %s out", append(path.Paths{own}, unset...), own.ParentPath())}
	}}
}

// validate counts an unknown sibling as neither set nor unset. Terraform validates again once the sibling is known.
func (c combination) validate(config tfsdk.Config, own path.Path, value attr.Value, diags *diag.Diagnostics) {
	if value.IsUnknown() {
		return
	}
	parent := config.Raw
	for _, step := range own.ParentPath().Steps() {
		switch step := step.(type) {
		case path.PathStepAttributeName:
			parent = as[map[string]tftypes.Value](parent)[string(step)]
		case path.PathStepElementKeyString:
			parent = as[map[string]tftypes.Value](parent)[string(step)]
		case path.PathStepElementKeyInt:
			parent = as[[]tftypes.Value](parent)[step]
		}
	}
	var set, unset []path.Path
	for _, name := range c.names {
		sibling, exists := as[map[string]tftypes.Value](parent)[name]
		switch {
		case !exists || !sibling.IsKnown():
		case sibling.IsNull():
			unset = append(unset, own.ParentPath().AtName(name))
		default:
			set = append(set, own.ParentPath().AtName(name))
		}
	}
	for _, fault := range c.faults(own, !value.IsNull(), set, unset) {
		diags.Append(validatordiag.InvalidAttributeCombinationDiagnostic(own, fault))
	}
}

func (c combination) Description(context.Context) string {
	return fmt.Sprintf("must fit the attributes %q", c.names)
}

func (c combination) MarkdownDescription(ctx context.Context) string { return c.Description(ctx) }

func (c combination) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	c.validate(req.Config, req.Path, req.ConfigValue, &resp.Diagnostics)
}

func (c combination) ValidateList(_ context.Context, req validator.ListRequest, resp *validator.ListResponse) {
	c.validate(req.Config, req.Path, req.ConfigValue, &resp.Diagnostics)
}

func (c combination) ValidateObject(_ context.Context, req validator.ObjectRequest, resp *validator.ObjectResponse) {
	c.validate(req.Config, req.Path, req.ConfigValue, &resp.Diagnostics)
}
