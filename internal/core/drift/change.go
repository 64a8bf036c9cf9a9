package drift

import (
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
)

// Verb says what happened to a field.
type Verb string

// What can happen to a field.
const (
	Changed   Verb = "changed"
	Removed   Verb = "removed"
	Added     Verb = "added"
	Reordered Verb = "reordered"
)

// Change is one difference between a live object and its baseline.
type Change struct {
	Verb Verb
	Path field.Path
	// Manager is the field manager that made the change, where the server knows it.
	Manager string
	// Value is the live value of a Changed field.
	Value any
}

// String names the field and the manager, and never a value.
func (c Change) String() string {
	if c.Manager == "" {
		return fmt.Sprintf("%s was %s", c.Path, c.Verb)
	}
	return fmt.Sprintf("%s was %s by %s", c.Path, c.Verb, c.Manager)
}

// Overlay writes changes into an object, in place. An added field shows
// its path alone: nobody has reviewed its value, which may be a password.
func Overlay(shown map[string]any, changes []Change) {
	for _, change := range changes {
		switch change.Verb {
		case Changed:
			change.Path.Set(shown, change.Value)
		case Removed:
			change.Path.Remove(shown)
		case Added:
			if keys := change.Path.Last().Keys(); keys != nil {
				change.Path.Set(shown, keys)
			} else {
				change.Path.Set(shown, "(added by hand)")
			}
		case Reordered:
		}
	}
}
