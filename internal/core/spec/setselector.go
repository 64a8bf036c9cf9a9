package spec

import (
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Selector is a Kubernetes label selector whose values may be any text.
type Selector struct {
	MatchLabels      map[string]string `json:"matchLabels,omitempty"`
	MatchExpressions []Requirement     `json:"matchExpressions,omitempty"`
}

// Requirement is a condition on one label.
type Requirement struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values,omitempty"`
}

// IsEmpty reports whether the selector has no condition, and so matches everything.
func (s Selector) IsEmpty() bool {
	return len(s.MatchLabels)+len(s.MatchExpressions) == 0
}

// Matches reports whether labels meet every condition.
func (s Selector) Matches(labels map[string]string) bool {
	for key, wanted := range s.MatchLabels {
		if value, found := labels[key]; !found || value != wanted {
			return false
		}
	}
	return !slices.ContainsFunc(s.MatchExpressions, func(r Requirement) bool { return !r.matches(labels) })
}

func (r Requirement) matches(labels map[string]string) bool {
	value, found := labels[r.Key]
	switch r.Operator {
	case "In":
		return found && slices.Contains(r.Values, value)
	case "NotIn":
		return !found || !slices.Contains(r.Values, value)
	case "Exists":
		return found
	default:
		return !found
	}
}

func (s Selector) validate(at string) error {
	for i, requirement := range s.MatchExpressions {
		at := fmt.Sprintf("%s.matchExpressions[%d]", at, i)
		if err := requirement.validate(at, "In", "NotIn", "Exists", "DoesNotExist"); err != nil {
			return err
		}
		needsValues := requirement.Operator == "In" || requirement.Operator == "NotIn"
		if needsValues != (len(requirement.Values) > 0) {
			return hint.With(fmt.Errorf("%s: %s has %d values", at, requirement.Operator, len(requirement.Values)),
				"Give In and NotIn at least one value, and Exists and DoesNotExist none.")
		}
	}
	return nil
}

func (r Requirement) validate(at string, operators ...string) error {
	if err := required(at+".key", r.Key); err != nil {
		return err
	}
	return oneOf(at+".operator", r.Operator, operators...)
}
