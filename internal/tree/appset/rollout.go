package appset

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Step is the applications that go together, by name.
type Step struct {
	Applications []string
	// MaxUpdate is how many go at once, and 0 halts the rollout. A step without applications never halts it.
	MaxUpdate int
}

// Rollout is the order in which a set's applications are applied.
type Rollout struct {
	// Steps has an entry for each step of the set, even an empty one.
	Steps []Step
	// Unmatched are the applications in no step.
	Unmatched []string
	// Warnings name the applications that match more than one step.
	Warnings []string
}

// RolloutOf sorts applications into the steps of a RollingSync. It returns nil for a set without one.
func RolloutOf(set spec.Set, applications []object.Manifest) *Rollout {
	if len(set.Steps) == 0 {
		return nil
	}
	rollout := &Rollout{Steps: make([]Step, len(set.Steps))}
	for _, application := range applications {
		name, labels := application.GetName(), application.GetLabels()
		matches := func(step spec.RolloutStep) bool {
			return spec.Selector{MatchExpressions: step.MatchExpressions}.Matches(labels)
		}
		first := slices.IndexFunc(set.Steps, matches)
		if first < 0 {
			rollout.Unmatched = append(rollout.Unmatched, name)
			continue
		}
		rollout.Steps[first].Applications = append(rollout.Steps[first].Applications, name)
		if further := slices.IndexFunc(set.Steps[first+1:], matches); further >= 0 {
			rollout.Warnings = append(rollout.Warnings,
				fmt.Sprintf("application %s matches steps %d and %d of the rolling sync, and goes in the first",
					name, first+1, first+further+2))
		}
	}
	for i := range rollout.Steps {
		step := &rollout.Steps[i]
		base := len(step.Applications)
		if i == 0 {
			// Argo CD counts applications without a step toward the first one's percentage.
			base += len(rollout.Unmatched)
		}
		step.MaxUpdate = maxUpdate(set.Steps[i].MaxUpdate, len(step.Applications), base)
	}
	return rollout
}

func maxUpdate(limit *intstr.IntOrString, members, base int) int {
	if limit == nil || members == 0 {
		return max(members, 1)
	}
	count, _ := intstr.GetScaledValueFromIntOrPercent(limit, base, false)
	if limit.Type == intstr.String && limit.StrVal != "0%" {
		return max(count, 1)
	}
	return count
}
