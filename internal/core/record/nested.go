package record

import "github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"

// Nested is what private state keeps of one of Flux's objects that a tree holds, at any depth. What such an object
// applies is in the rendered map and in no record: it is shown and compared, and never written or deleted.
type Nested struct {
	Identity   object.ID `json:"identity"`
	APIVersion string    `json:"apiVersion"`
	// Digest identifies its entries of the rendered map, as they would be without drift.
	Digest string `json:"digest,omitempty"`
	// Orphans reports that Flux deletes nothing that leaves it.
	Orphans bool `json:"orphans,omitempty"`
	// Unhealed is the drift that was still there after Flux had last been asked to reconcile it.
	Unhealed []string `json:"unhealed,omitempty"`
}

// NestedStanding is what the cluster says of such an object.
type NestedStanding struct {
	// IsAbsent reports that the cluster does not have it.
	IsAbsent bool
	// Arrived reports that it is ready at the revision that was rendered.
	Arrived bool
	// Drift is by workload. WhyLasting says why Flux will not heal it, and is empty if it will.
	Drift      map[object.ID]Observed
	WhyLasting string
	// Unread names the workloads that could not be compared.
	Unread []object.ID
}
