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

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/hint"
)

// schemaURL is the one that Helm gives a schema, so that references resolve alike.
const schemaURL = "file:///values.schema.json"

// validate checks values against the schema of the chart and of each subchart.
func (c *Chart) validate(values map[string]any) error {
	violations, err := c.violations(c.root, "", values)
	if err == nil && len(violations) > 0 {
		slices.Sort(violations)
		err = fmt.Errorf("%s: the values do not meet values.schema.json: %s", c.dir, strings.Join(slices.Compact(violations), "; "))
	}
	return hint.With(err, "Correct the values or the schema, or set skip_schema_validation.")
}

func (c *Chart) violations(owner *chart.Chart, at string, values map[string]any) ([]string, error) {
	schema, err := c.compileSchema(owner)
	if err != nil {
		return nil, fmt.Errorf("%s: the values.schema.json of the chart %s is invalid: %s", c.dir, owner.Name(), oneLine(err.Error()))
	}
	var found []string
	if schema != nil {
		if failure, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); ok {
			found = describeViolations(at, failure)
		}
	}
	for _, subchart := range owner.Dependencies() {
		if own, ok := values[subchart.Name()].(map[string]any); ok {
			more, err := c.violations(subchart, fieldPath(at, subchart.Name()), own)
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
		c.warn("In %s, the values of the chart %s are not validated: its values.schema.json refers to another document, which the provider does not load.",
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

// describeViolations names each value at fault, and never quotes it.
func describeViolations(at string, failure *jsonschema.ValidationError) []string {
	var found []string
	for _, cause := range failure.Causes {
		found = append(found, describeViolations(at, cause)...)
	}
	if len(found) > 0 {
		return found
	}
	for _, key := range failure.InstanceLocation {
		at = fieldPath(at, key)
	}
	if at == "" {
		at = "top level"
	}
	return []string{at + ": " + describeRule(failure.ErrorKind)}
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
