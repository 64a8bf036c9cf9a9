package helm

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// schemaURL is the URL that Helm gives a schema, so that references resolve alike.
const schemaURL = "file:///values.schema.json"

// validator checks values against the schema of a chart and of each subchart.
type validator struct {
	*Chart
	isReal bool
}

func (v validator) validate(values map[string]any, release Release) error {
	var standIns placeholders
	if release.HasEncryptedValues {
		standIns = mayBeEncrypted(release.Values)
	}
	if !v.isReal {
		standIns = object.MergeValues(standIns, release.SensitiveValues)
	}
	violations, err := v.violations(v.root, "", values, standIns)
	if err == nil && len(violations) > 0 {
		slices.Sort(violations)
		err = fmt.Errorf("%s: the values do not meet values.schema.json: %s",
			v.dir, strings.Join(slices.Compact(violations), "; "))
	}
	return hint.With(err, "Correct the values or the schema, or set skip_schema_validation.")
}

func (v validator) violations(
	owner *chart.Chart, at string, values map[string]any, standIns placeholders,
) ([]string, error) {
	schema, err := v.compileSchema(owner)
	if err != nil {
		invalid := fmt.Sprintf("%s: the values.schema.json of the chart %s is invalid", v.dir, owner.Name())
		if !v.isReal {
			invalid += ": " + oneLine(err.Error())
		}
		return nil, errors.New(invalid)
	}
	var found []string
	if schema != nil {
		if failure, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); ok {
			for _, fault := range standIns.faultsBeside(failure) {
				found = append(found, v.describe(owner, at, fault))
			}
		}
	}
	for _, subchart := range owner.Dependencies() {
		if own, ok := values[subchart.Name()].(map[string]any); ok {
			more, err := v.violations(subchart, fieldPath(at, subchart.Name()), own, standIns.ofSubchart(subchart.Name()))
			if err != nil {
				return nil, err
			}
			found = append(found, more...)
		}
	}
	return found, nil
}

// compileSchema returns nil if the chart has no schema that stands on its own.
func (c *Chart) compileSchema(owner *chart.Chart) (*jsonschema.Schema, error) {
	if len(owner.Schema) == 0 {
		return nil, nil
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(owner.Schema))
	if err != nil {
		return nil, err
	}
	var references refusingLoader
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(&references)
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(schemaURL)
	if references.asked {
		c.warn(warncode.UncheckedValues.Label("In %s, the values of the chart %s are not validated: "+
			"its values.schema.json refers to another document, which the provider does not load."),
			c.dir, owner.Name())
		return nil, nil
	}
	return schema, err
}

// refusingLoader keeps a schema from reaching the network or the disk.
type refusingLoader struct{ asked bool }

func (l *refusingLoader) Load(string) (any, error) {
	l.asked = true
	return nil, errors.ErrUnsupported
}

// describe names the value at fault, and never quotes it. In a real render even
// a key may be secret.
func (v validator) describe(owner *chart.Chart, at string, fault *jsonschema.ValidationError) string {
	if v.isReal {
		rule := "is not allowed"
		if keywords := fault.ErrorKind.KeywordPath(); len(keywords) > 0 {
			rule = "breaks the rule " + keywords[0]
		}
		return "a value of the chart " + owner.Name() + " " + rule
	}
	for _, key := range fault.InstanceLocation {
		at = fieldPath(at, key)
	}
	if at == "" {
		at = "top level"
	}
	return at + ": " + describeRule(fault.ErrorKind)
}

func describeRule(broken jsonschema.ErrorKind) string {
	switch rule := broken.(type) {
	case *kind.Type, *kind.Required, *kind.Enum, *kind.Const, *kind.Dependency, *kind.DependentRequired:
		return rule.LocalizedString(message.NewPrinter(language.English))
	case *kind.AdditionalProperties:
		return "unknown keys " + strings.Join(slices.Sorted(slices.Values(rule.Properties)), ", ")
	case *kind.Pattern:
		return "does not match " + rule.Want
	case *kind.Format:
		return "is not a valid " + rule.Want
	case *kind.Minimum:
		return "is less than " + rule.Want.RatString()
	case *kind.Maximum:
		return "is more than " + rule.Want.RatString()
	}
	if keywords := broken.KeywordPath(); len(keywords) > 0 {
		return "breaks the rule " + strings.Join(keywords, "/")
	}
	return "is not allowed"
}
