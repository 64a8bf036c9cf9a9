package lifecycle

import (
	"context"
	"errors"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// DryRun says what a plan makes of an object that the API server refuses in a dry run.
type DryRun string

// The values of the provider's dry_run. The zero value warns too.
const (
	DryRunWarn  DryRun = "warn"
	DryRunError DryRun = "error"
	DryRunOff   DryRun = "off"
)

// isSent reports whether a plan makes a dry run. During an apply, a dry run that can only warn is left out: the
// write follows at once.
func (d DryRun) isSent(isApplying bool) bool {
	return d == DryRunError || d != DryRunOff && !isApplying
}

// judge sorts findings into warnings, and refusals that fail the plan.
func (d DryRun) judge(findings []engine.Finding) (warnings []tree.Warning, refusals error) {
	for _, finding := range findings {
		if finding.Refusal && d == DryRunError {
			refusals = errors.Join(refusals, errors.New(finding.Detail))
		} else {
			warnings = append(warnings, finding.Warning)
		}
	}
	return warnings, refusals
}

// review adds what the cluster has to say about a plan. That depends on the rights of whoever plans, and so it
// changes no planned value. review returns the leftovers that a create deletes, which only the record decides.
func review(ctx context.Context, s *shared, request engine.Review, out *Messages) (leftovers []string) {
	findings, err := s.engine.Review(ctx, request)
	warnings, refusals := s.options.DryRun.judge(findings)
	out.Warn(warnings)
	if err != nil || refusals != nil {
		out.Fail(cannot("plan", request.Rendering.Root.Name()), errors.Join(err, refusals))
	}
	for _, finding := range findings {
		if finding.Leftover != "" {
			leftovers = append(leftovers, finding.Leftover)
		}
	}
	return leftovers
}

// reviewed reviews a plan that changes the cluster, and adds the leftovers to it. Terraform carries nothing else from
// the plan of a create to its apply, and stops if its second plan has other leftovers.
func (p planning) reviewed(ctx context.Context, planned Planned, request engine.Review) Planned {
	if p.followsDestroy {
		// The destroy of a replacement may have left a failed create to be resumed. An error in the plan that follows
		// would drop that create from state.
		stored, _ := p.shared.run.Record(ctx, request.ID)
		planned.Leftovers = plan.LeftoversOf(stored, request.ID, request.Rendering.Tree).Deleted()
	} else {
		planned.Leftovers = review(ctx, p.shared, request, p.out)
	}
	slices.Sort(planned.Leftovers)
	// The first plan of a replacement cannot know what its destroy leaves.
	planned.KnowsLeftovers = p.followsDestroy || request.ReplacedID == ""
	return planned
}
