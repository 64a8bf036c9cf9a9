package engine

import (
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/plan"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// reviewRecord says what a plan cannot show of the stored record, which may be nil: that the record is another
// state's, or that it is a create which did not finish and has objects that the sources lack.
func reviewRecord(request Review, stored *record.Record) []Finding {
	t := request.Rendering.Tree
	finding := func(code warncode.Code, detail string) Finding {
		return Finding{Warning: tree.Warning{Path: t.Root.Name(), Code: code, Detail: detail}}
	}
	switch {
	case stored == nil:
		return nil
	case stored.Phase() == record.Creating:
	case request.PriorID == "" && request.ReplacedID == "":
		// This is no error, nor a refusal that may become one. It may be the second plan of a replacement under
		// create_before_destroy, and Terraform puts the old instance back only if the create itself fails.
		err := record.ExistsError(stored.ID)
		return []Finding{finding(warncode.ApplicationRefused, fmt.Sprintf("%v. %s", err, hint.Of(err)))}
	default:
		return nil
	}

	var findings []Finding
	for _, leftover := range plan.LeftoversOf(stored, request.ID, t) {
		one := finding(warncode.Leftovers, leftover.String())
		if leftover.Action == prune.Delete {
			one.Leftover = leftover.ID.String()
			one.Detail = one.Leftover + " is deleted: the sources no longer have it."
		}
		findings = append(findings, one)
	}
	return findings
}

// checkLeftovers refuses to delete what a create that did not finish has made since the plan.
func checkLeftovers(request Apply, rec *record.Record, t *tree.Tree) error {
	if request.PriorID != "" || !request.KnowsLeftovers {
		return nil
	}
	for _, name := range plan.LeftoversOf(rec, request.ID, t).Deleted() {
		if !slices.Contains(request.Leftovers, name) {
			err := fmt.Errorf("another run has added %s since the plan, and this one would delete it", name)
			return hint.With(err, "Nothing was changed. Plan again.")
		}
	}
	return nil
}
