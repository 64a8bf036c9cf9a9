package record

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/drift"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/health"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Observation is a record, and what has become of its objects.
type Observation struct {
	Record  *Record
	Objects map[object.ID]Observed
	Health  health.Status
	// Degraded are the entries whose objects have that health.
	Degraded []*Entry
	// Warnings are about the record and whole clusters.
	Warnings []string
	// Sensitive are the resource's sensitive values, which the record has only as its charts have used them.
	Sensitive map[string]any
}

// Observed is what has become of one object. Its zero value means no drift.
type Observed struct {
	Missing bool
	// Notes are drift that concerns no one field, as ends of sentences about the object.
	Notes   []string
	Changes []drift.Change
	// Managed holds the rendered fields that other field managers hold.
	Managed map[string][]field.Path
}

// IsClean reports whether the object is as it was applied.
func (o Observed) IsClean() bool { return !o.Missing && len(o.Notes)+len(o.Changes) == 0 }

// Without returns the drift that is not also in other, at the same fields or above them.
func (o Observed) Without(other Observed) Observed {
	o.Missing = o.Missing && !other.Missing
	o.Changes = slices.DeleteFunc(slices.Clone(o.Changes), func(change drift.Change) bool {
		return slices.ContainsFunc(other.Changes, func(one drift.Change) bool { return change.Path.HasPrefix(one.Path) })
	})
	return o
}

// Standing is what a controller says of one application or set, at some revisions.
type Standing struct {
	// Arrived reports that it has applied them.
	Arrived bool
	// At are the revisions that it has last applied, if it knows them.
	At []string
	// Drifted are the objects that it finds out of sync with them. They name no cluster.
	Drifted []object.ID
	// Health is empty if it has none to tell.
	Health health.Status
}

// HasDrifted reports whether an object is among Drifted.
func (s Standing) HasDrifted(id object.ID) bool {
	id.Cluster = ""
	return slices.Contains(s.Drifted, id)
}

// OutOfSync is the drift of an object that only the controller has compared.
const OutOfSync = "is out of sync, says the controller"
