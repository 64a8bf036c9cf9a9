package spec

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// RolloutStep selects, by their labels, the applications that go together.
type RolloutStep struct {
	MatchExpressions []Requirement `json:"matchExpressions,omitempty"`
	// MaxUpdate is how many go at once: a number or a percentage, or nil for all.
	MaxUpdate *intstr.IntOrString `json:"maxUpdate,omitempty"`
}

type argoStrategy struct {
	Type        string `json:"type"`
	RollingSync struct {
		Steps []RolloutStep `json:"steps"`
	} `json:"rollingSync"`
	DeletionOrder string `json:"deletionOrder"`
}

// readStrategy is strict, since a step with a misspelt key would match everything.
func (s *Set) readStrategy(value any) error {
	var strategy argoStrategy
	if value != nil {
		if err := decodeStrictly("strategy", value, &strategy); err != nil {
			return err
		}
	}
	if err := oneOf("strategy.type", cmp.Or(strategy.Type, "AllAtOnce"), "AllAtOnce", "RollingSync"); err != nil {
		return err
	}
	if strategy.Type != "RollingSync" || len(strategy.RollingSync.Steps) == 0 {
		return nil
	}
	order := strategy.DeletionOrder
	s.Steps = strategy.RollingSync.Steps
	s.ReverseDeletion = strings.EqualFold(order, "Reverse")
	if order != "" && !s.ReverseDeletion && !strings.EqualFold(order, "AllAtOnce") {
		return oneOf("strategy.deletionOrder", order, "AllAtOnce", "Reverse")
	}
	for i, step := range s.Steps {
		if err := step.validate(fmt.Sprintf("strategy.rollingSync.steps[%d]", i)); err != nil {
			return err
		}
	}
	return nil
}

var percentage = regexp.MustCompile(`^\d{1,4}%$`)

func (s RolloutStep) validate(at string) error {
	for i, requirement := range s.MatchExpressions {
		if err := requirement.validate(fmt.Sprintf("%s.matchExpressions[%d]", at, i), "In", "NotIn"); err != nil {
			return err
		}
	}
	limit := s.MaxUpdate
	if limit == nil {
		return nil
	}
	isOtherText := limit.Type == intstr.String && !percentage.MatchString(limit.StrVal)
	if limit.IntVal < 0 || isOtherText {
		return hint.With(fmt.Errorf("%s.maxUpdate: %q is neither a count nor a percentage", at, limit),
			`Use a whole number of 0 or more, without quotes, or a percentage such as "25%%".`)
	}
	return nil
}
