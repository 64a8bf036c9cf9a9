package engine

import (
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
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
	rec := stored.Renamed(request.ID, nil)
	removals := plan.TargetOf(t, rec.Items(), rec.Applications).Removals(rec.Items())
	for _, removal := range recovery.SpareAdopted(rec, removals) {
		detail := removal.String()
		if removal.Action == prune.Delete {
			detail = removal.ID.String() + " is deleted: the sources no longer have it."
		}
		// The name of what a hook has made may hold a value that the plan hides.
		if removal.Role != record.Hooked {
			findings = append(findings, finding(warncode.Leftovers, detail))
		}
	}
	return findings
}
