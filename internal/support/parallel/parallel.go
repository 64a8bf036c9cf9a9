// Package parallel does the same work on many items side by side.
package parallel

import (
	"cmp"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
)

// Limit is how many items Each works on at once.
const Limit = 16

// Each calls do for all items, at most Limit at once, and joins the errors.
// One failure does not stop the other items, since a write that is cut off leaves its outcome unknown.
func Each[T any](items []T, do func(T) error) error {
	slots := make(chan struct{}, Limit)
	return All(items, func(item T) error {
		slots <- struct{}{}
		defer func() { <-slots }()
		return do(item)
	})
}

// All is Each without a limit, for work on one item that may wait for another.
func All[T any](items []T, do func(T) error) error {
	var group sync.WaitGroup
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() { errs[i] = do(item) })
	}
	group.Wait()
	return errors.Join(errs...)
}

// Compute is for work that only takes CPU time, and so works on one item for each core.
// It starts no item after a failure, and returns the error of the first item that fails.
func Compute[T any](items []T, do func(T) error) error {
	var group sync.WaitGroup
	var started atomic.Int64
	var hasFailed atomic.Bool
	errs := make([]error, len(items))
	work := func() {
		for !hasFailed.Load() {
			i := int(started.Add(1)) - 1
			if i >= len(items) {
				return
			}
			errs[i] = do(items[i])
			if errs[i] != nil {
				hasFailed.Store(true)
			}
		}
	}
	for range min(len(items), runtime.GOMAXPROCS(0)) {
		group.Go(work)
	}
	group.Wait()
	return cmp.Or(errs...)
}
