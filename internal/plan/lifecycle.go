package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Refreshed notes that this state has a resource instance.
func (r *Run) Refreshed(rec *record.Record) {
	r.claims.lock.Lock()
	defer r.claims.lock.Unlock()
	if r.claims.instances == nil {
		r.claims.instances = map[string]string{}
	}
	if r.claims.instances[rec.Instance] = rec.ID; mayResumeRenamed(rec) {
		r.claims.failed = append(r.claims.failed, rec.ID)
	}
}

// Resumable returns the ids of the failed creates in this state that a create may resume under its own name.
func (r *Run) Resumable(in Input) []string {
	r.claims.lock.Lock()
	defer r.claims.lock.Unlock()
	if in.Root.Engine != spec.Direct {
		return nil
	}
	return slices.Clone(r.claims.failed)
}

// A controller would take another name for another application.
func mayResumeRenamed(rec *record.Record) bool {
	return rec.Phase() == record.Creating && rec.Engine == spec.Direct
}

// HasRefreshed reports whether this state has a resource of an id. Nothing else tells the create that replaces a tainted one from a first.
func (r *Run) HasRefreshed(id string) bool {
	r.claims.lock.Lock()
	defer r.claims.lock.Unlock()
	return slices.Contains(slices.Collect(maps.Values(r.claims.instances)), id)
}

// Leaving notes that the run destroys a resource, other than to replace it.
func (r *Run) Leaving(id string) error { return r.claims.turnOver(id, "destroyed") }

// Arriving notes that the run creates a resource.
func (r *Run) Arriving(id string) error { return r.claims.turnOver(id, "created") }

// Arrived notes that a create is done. Under create_before_destroy, the destroy of its predecessor is planned now.
func (r *Run) Arrived(id string) { r.claims.fates.Delete(id) }

// turnOver refuses to destroy an id at one address and create it at another. Terraform
// would do both at once, and the workloads would at best be made anew.
func (c *claims) turnOver(id, fate string) error {
	if earlier, found := c.fates.LoadOrStore(id, fate); found && earlier != fate {
		return hint.With(fmt.Errorf("this plan destroys %s at one address and creates it at another", id),
			"Add a moved block to keep its objects. To really make them anew, destroy it first, in an apply of its own.")
	}
	return nil
}
