package prune

import (
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Action is what is done with an object.
type Action int

// The actions, from the most careful.
const (
	// Leave keeps the object in the cluster and in the record.
	Leave Action = iota
	// Orphan keeps the object in the cluster, and drops it from the record.
	Orphan
	// Delete removes the object.
	Delete
)

// Decision is the fate of one object.
type Decision struct {
	record.Item
	Action Action
	// Reason says why an object is not deleted. Beside Delete it warns that a controller
	// deletes an object which the user may expect to stay.
	Reason string
	// GivesBack asks for the resource's fields to be taken out of a borrowed object that is orphaned.
	GivesBack bool
	// WithNamespace marks a password that may go only with its Namespace, since that takes the data too.
	WithNamespace bool
}

// String is a sentence about an object that is not deleted.
func (d Decision) String() string {
	if d.Action == Leave {
		return d.ID.String() + " has left the source and is not pruned: " + d.Reason + "."
	}
	return d.ID.String() + staysUnmanaged + d.Reason + "."
}

const staysUnmanaged = " stays in the cluster, and Terraform stops managing it: "

// ReadOrphans is the reverse of String for the orphans among some lines. It returns the reasons by the objects' names.
func ReadOrphans(lines string) map[string]string {
	reasons := map[string]string{}
	for line := range strings.Lines(lines) {
		if name, reason, found := strings.Cut(strings.TrimSpace(line), staysUnmanaged); found {
			reasons[name] = strings.TrimSuffix(reason, ".")
		}
	}
	return reasons
}

// consider takes an action that is more careful than the decision's.
func (d *Decision) consider(action Action, reason string) {
	if action < d.Action {
		d.Action = action
		d.Reason = reason
	}
}
