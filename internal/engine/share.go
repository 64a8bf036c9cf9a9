package engine

import (
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
)

// dropSharedCRDs takes out of a review the CRDs that the apply will not write, and names those that the plan shows
// as new or changed.
func (r *review) dropSharedCRDs() {
	r.tasks = slices.DeleteFunc(r.tasks, func(task *write.Task) bool {
		entry, obj := r.entry(task.ID), r.liveOf(task)
		isShared := r.adoption.Shares(task.Item, task.Forms, entry, obj)
		if isShared && !entry.HasManifestOf(task.Forms) {
			detail := fmt.Sprintf("%s %s. As under Helm, this chart's version of it is not applied. "+
				"To apply it from here, set adopt = true.", task.ID, owner.Describe(obj))
			r.add(task.Path(), warncode.SharedCRD, detail, false)
		}
		return isShared
	})
}
