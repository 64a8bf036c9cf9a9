package planfile

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

// noteStanding adds what is wrong with a resource although the plan may be empty. The log has the same under the
// same codes, with more detail, and takes the place of these lines.
func (r *planReader) noteStanding(s step) {
	if s.actions == "delete" {
		return
	}
	if s.before.Health == health.Degraded {
		r.log(warncode.Degraded, report.Item{Subject: s.address, Text: "is Degraded."})
	}
	for _, sentence := range s.before.unhealed {
		r.log(warncode.HealUndone, report.Item{Subject: s.address, Text: sentence + "."})
	}
}

func (p *Plan) log(code warncode.Code, item report.Item) {
	if p.Logged == nil {
		p.Logged = map[warncode.Code][]report.Item{}
	}
	p.Logged[code] = append(p.Logged[code], item)
}

// separateUnhealed takes the conceded fields out of Drift, since rendered does not show them and no apply undoes them.
func (v *values) separateUnhealed() {
	isHealed := func(sentence string) bool { return !drift.IsUnhealed(sentence) }
	v.unhealed = slices.DeleteFunc(slices.Clone(v.Drift), isHealed)
	v.Drift = slices.DeleteFunc(v.Drift, drift.IsUnhealed)
}
