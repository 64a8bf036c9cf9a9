package direct

import (
	"slices"
	"sync"
)

// notes collects warnings from several goroutines.
type notes struct {
	lock sync.Mutex
	all  []string
}

func (n *notes) add(warning string) {
	n.lock.Lock()
	defer n.lock.Unlock()
	n.all = append(n.all, warning)
}

func (n *notes) sorted() []string { return slices.Compact(slices.Sorted(slices.Values(n.all))) }
