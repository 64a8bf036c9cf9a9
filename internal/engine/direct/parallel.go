package direct

import (
	"errors"
	"sync"
)

// How many requests of one resource are under way at once.
const parallelism = 16

// forEach calls do for all items, some at once. One failure does not stop the others,
// since a write that is cut off leaves its outcome unknown.
func forEach[T any](items []T, do func(T) error) error {
	slots := make(chan struct{}, parallelism)
	return forAll(items, func(item T) error {
		slots <- struct{}{}
		defer func() { <-slots }()
		return do(item)
	})
}

// forAll is forEach with all items at once, for work that may wait on each other.
func forAll[T any](items []T, do func(T) error) error {
	var group sync.WaitGroup
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() { errs[i] = do(item) })
	}
	group.Wait()
	return errors.Join(errs...)
}
