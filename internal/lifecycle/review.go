package lifecycle

import (
	"context"
	"errors"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine"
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
// changes no planned value.
func review(ctx context.Context, s *shared, request engine.Review, out *Messages) {
	findings, err := s.engine.Review(ctx, request)
	warnings, refusals := s.options.DryRun.judge(findings)
	out.Warn(warnings)
	if err == nil && refusals == nil {
		return
	}
	out.Fail(cannot("plan", request.Rendering.Root.Name()), errors.Join(err, refusals))
}
