package hook

import (
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
)

// Objects collects the objects that hooks make. It is safe for concurrent use.
type Objects struct {
	lock  sync.Mutex
	items []record.Item
}

// Add is a Runner's Made.
func (o *Objects) Add(item record.Item) {
	o.lock.Lock()
	defer o.lock.Unlock()
	o.items = append(o.items, item)
}

// Items returns the objects that have been added.
func (o *Objects) Items() []record.Item {
	o.lock.Lock()
	defer o.lock.Unlock()
	return slices.Clone(o.items)
}
