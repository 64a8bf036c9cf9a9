package lifecycle

import "github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"

// Observed is the exports of a resource without a record.
type Observed struct {
	Rendered map[string]string
	Drift    []string
}

// Status says whether the cluster has what was applied.
func (o Observed) Status() plan.Status {
	if len(o.Drift) > 0 {
		return plan.Drifted
	}
	return plan.Synced
}
