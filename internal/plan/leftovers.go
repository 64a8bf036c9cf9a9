package plan

import (
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/prune"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/recovery"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// Leftovers are the objects of a create that did not finish, and that the sources no longer have. The create that
// resumes it has no state in which to show them leave. Their names are masked.
type Leftovers []prune.Decision

// LeftoversOf returns the leftovers of a stored record, which may be nil, when the resource id applies a tree.
func LeftoversOf(stored *record.Record, id string, t *tree.Tree) (leftovers Leftovers) {
	if stored == nil || stored.Phase() != record.Creating {
		return nil
	}
	rec := stored.Renamed(id, nil)
	mask := object.Mask{}.Hiding(HashedNamesIn(rec))
	removals := TargetOf(t, rec.Items(), rec.Applications).Removals(rec.Items())
	for _, removal := range recovery.SpareAdopted(rec, removals) {
		// The name of what a hook has made may hold a value that the plan hides.
		if removal.Role != record.Hooked {
			removal.ID = mask.ShownID(removal.ID)
			leftovers = append(leftovers, removal)
		}
	}
	return leftovers
}

// Deleted names the leftovers that the apply deletes.
func (l Leftovers) Deleted() (names []string) {
	for _, leftover := range l {
		if leftover.Action == prune.Delete {
			names = append(names, leftover.ID.String())
		}
	}
	return names
}
