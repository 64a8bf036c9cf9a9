// Package parallel does the same work on many items side by side.
//
// One failure does not stop the other items, since a write that is cut off leaves its outcome unknown.
package parallel

import (
	"errors"
	"sync"
)

// Limit is how many items Each works on at once.
const Limit = 16

// Each calls do for all items, at most Limit at once, and joins the errors.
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
