package drift

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/owner"
)

// Workload is an object that a controller is about to sync.
type Workload struct {
	// Last and Next are its manifests in the last apply and in this one.
	Last, Next map[string]any
	// Controller is the controller's field manager.
	Controller string
	// HasMovedOn reports whether the controller has followed its source to a third revision.
	HasMovedOn func() bool
}

// Hotfixes returns the changes that the sync would undo, and that are not the controller's own.
func (w Workload) Hotfixes(changes []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(change Change) bool {
		switch {
		case owner.IsPerson(change.Manager):
			return false
		case change.Manager == w.Controller || !change.Path.IsSameIn(w.Last, w.Next):
			return true
		}
		// The server does not note who has removed a field.
		return change.Manager == "" && w.HasMovedOn()
	})
}
