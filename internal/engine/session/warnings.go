package session

import (
	"fmt"
	"slices"
	"sync"
)

// Warnings collects what a user should know of a run. It is safe for concurrent use.
type Warnings struct {
	lock sync.Mutex
	all  []string
}

// Add adds a warning, in whole sentences.
func (w *Warnings) Add(warning string) {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.all = append(w.all, warning)
}

// Addf is Add with a format.
func (w *Warnings) Addf(format string, args ...any) { w.Add(fmt.Sprintf(format, args...)) }

func (w *Warnings) sorted() []string {
	w.lock.Lock()
	defer w.lock.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(w.all)))
}
