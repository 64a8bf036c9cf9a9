// Package write applies, re-creates and deletes single objects.
package write

import (
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/order"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Task is one object that a tree wants. Applications that render the same object share its task, and
// work on it concurrently.
type Task struct {
	record.Item
	// Forms are empty for an implicit namespace, and for what a hook has made.
	record.Forms
	Origin object.Origin
	// Forced lets the object be re-created for an immutable field, whatever its own sync options say.
	Forced bool
	// InPlace keeps the object from being re-created, whatever Forced and its sync options say.
	InPlace bool

	// isLate reports that the task's turn has come after a wait, and isAwaited that its readiness is waited for.
	isLate, isAwaited atomic.Bool
	before            atomic.Pointer[unstructured.Unstructured]

	// lock is held while the object is written.
	lock      sync.RWMutex
	isWritten bool
}

// TaskOf returns a task that applies an object as it is recorded.
func TaskOf(entry *record.Entry) *Task {
	return &Task{Item: entry.Item, Forms: entry.Forms, Origin: object.Origin{File: entry.File}}
}

// ItemsOf returns the items of tasks.
func ItemsOf(tasks []*Task) []record.Item {
	items := make([]record.Item, len(tasks))
	for i, task := range tasks {
		items[i] = task.Item
	}
	return items
}

// Tiers returns tasks in the order of their kinds. Those of one tier may be written side by side.
func Tiers(tasks []*Task) [][]*Task {
	return order.ForApply(tasks, func(task *Task) object.ID { return task.ID })
}

// Wave returns the sync wave of the object.
func (t *Task) Wave() int {
	if t.Role == record.Implicit {
		return order.FirstWave
	}
	wave, _ := object.WaveOf(t.Object())
	return wave
}

// Schedule says that an application is about to write the task. isLate reports that the application has waited
// since the snapshot was taken, and isAwaited that it will wait for the object to be ready.
func (t *Task) Schedule(isLate, isAwaited bool) {
	t.isLate.Store(isLate)
	if isAwaited {
		t.isAwaited.Store(true)
	}
}

// IsWritten reports whether a Batch has brought the object to its manifest. It does not wait for a write that is
// under way, which may itself be waiting for the caller, as for a hook that repairs a webhook.
func (t *Task) IsWritten() bool {
	if !t.lock.TryRLock() {
		return false
	}
	defer t.lock.RUnlock()
	return t.isWritten
}

// Before returns the live object as it was before it was applied, or nil.
func (t *Task) Before() *unstructured.Unstructured { return t.before.Load() }

// SetBefore notes the live object, which may be nil, before the provider or a controller applies it.
func (t *Task) SetBefore(obj *unstructured.Unstructured) { t.before.Store(obj) }

func rendered(tasks []*Task) []*Task {
	return slices.DeleteFunc(slices.Clone(tasks), func(task *Task) bool { return task.Role != record.Rendered })
}
