// Package write applies, re-creates and deletes single objects.
package write

import (
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Step is one object that a tree wants. Applications that render the same object share its step, and
// work on it concurrently.
type Step struct {
	record.Item
	// Forms are empty for an implicit namespace, and for what a hook has made.
	record.Forms
	Origin object.Origin
	// Forced lets the object be re-created for an immutable field, whatever its own sync options say.
	Forced bool

	// isLate reports that the step's turn has come after a wait, and isAwaited that its readiness is waited for.
	isLate, isAwaited atomic.Bool
	before            atomic.Pointer[unstructured.Unstructured]

	// lock is held while the object is written.
	lock      sync.Mutex
	isWritten bool
}

// StepOf returns a step that applies an object as it is recorded.
func StepOf(entry *record.Entry) *Step {
	return &Step{Item: entry.Item, Forms: entry.Forms, Origin: object.Origin{File: entry.File}}
}

// ItemsOf returns the items of steps.
func ItemsOf(steps []*Step) []record.Item {
	items := make([]record.Item, len(steps))
	for i, step := range steps {
		items[i] = step.Item
	}
	return items
}

// Tiers returns steps in the order of their kinds. Those of one tier may be written side by side.
func Tiers(steps []*Step) [][]*Step {
	return order.ForApply(steps, func(step *Step) object.ID { return step.ID })
}

// Wave returns the sync wave of the object.
func (s *Step) Wave() int {
	if s.Role == record.Implicit {
		return order.FirstWave
	}
	wave, _ := object.WaveOf(s.Object())
	return wave
}

// Schedule says that an application is about to write the step. isLate reports that the application has waited
// since the snapshot was taken, and isAwaited that it will wait for the object to be ready.
func (s *Step) Schedule(isLate, isAwaited bool) {
	s.isLate.Store(isLate)
	if isAwaited {
		s.isAwaited.Store(true)
	}
}

// Before returns the live object as it was before it was applied, or nil.
func (s *Step) Before() *unstructured.Unstructured { return s.before.Load() }

// SetBefore notes the live object, which may be nil, before the provider or a controller applies it.
func (s *Step) SetBefore(obj *unstructured.Unstructured) { s.before.Store(obj) }
