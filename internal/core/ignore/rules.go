// Package ignore evaluates ignore_differences. Its one operation, Preserve,
// serves the plan, the drift check and the apply, so the three cannot disagree.
package ignore

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/wildcard"
)

// Rules are entries of ignore_differences.
type Rules []spec.IgnoreDifference

// For returns the rules that apply to an object. Group and kind are globs, and
// an omitted group is the core group.
func (r Rules) For(id object.ID) Rules {
	var matching Rules
	for _, rule := range r {
		if !appliesTo(rule, id) {
			continue
		}
		if id.GroupKind() == object.Secret {
			rule.JSONPointers = inData(rule.JSONPointers, "/")
			rule.JQPathExpressions = inData(rule.JQPathExpressions, ".")
		}
		matching = append(matching, rule)
	}
	return matching
}

func appliesTo(rule spec.IgnoreDifference, id object.ID) bool {
	isOfKind := wildcard.Matches(rule.Group, id.Group) && wildcard.Matches(rule.Kind, id.Kind)
	hasName := rule.Name == "" || rule.Name == id.Name
	isInNamespace := rule.Namespace == "" || rule.Namespace == id.Namespace
	return isOfKind && hasName && isInNamespace
}

// inData follows a Secret's stringData to data, where it is applied.
func inData(paths []string, separator string) []string {
	paths = slices.Clone(paths)
	for i, path := range paths {
		if rest, found := strings.CutPrefix(path, separator+"stringData"); found {
			paths[i] = separator + "data" + rest
		}
	}
	return paths
}

// TrustsManager reports whether the fields of a field manager are ignored.
func (r Rules) TrustsManager(manager string) bool {
	return slices.ContainsFunc(r, func(rule spec.IgnoreDifference) bool {
		return slices.Contains(rule.ManagedFieldsManagers, manager)
	})
}

// Validate reports the pointers and expressions that can never select a field.
func (r Rules) Validate() error {
	var errs []error
	for _, rule := range r {
		for _, pointer := range rule.JSONPointers {
			errs = append(errs, ValidatePointer(pointer))
		}
		for _, expression := range rule.JQPathExpressions {
			errs = append(errs, ValidateExpression(expression))
		}
	}
	return errors.Join(errs...)
}

// ValidatePointer checks a JSON pointer.
func ValidatePointer(pointer string) error {
	if !strings.HasPrefix(pointer, "/") {
		return fmt.Errorf("the JSON pointer %q must start with a slash, as in /spec/replicas", pointer)
	}
	return nil
}

// ValidateExpression checks a jq path expression.
func ValidateExpression(expression string) error {
	_, err := compile(expression)
	return err
}
