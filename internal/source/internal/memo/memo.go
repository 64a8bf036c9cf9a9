// Package memo lets concurrent callers share one piece of slow work.
package memo

import (
	"context"
	"sync"
)

// Gate is a mutex whose waiters give up with their context. The zero value is open.
type Gate struct {
	init sync.Once
	held chan struct{}
}

// Enter waits until the gate is open, and closes it.
func (g *Gate) Enter(ctx context.Context) error {
	g.init.Do(func() { g.held = make(chan struct{}, 1) })
	select {
	case g.held <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Leave opens the gate.
func (g *Gate) Leave() { <-g.held }

// Table holds one value per key, made on first use. The zero value is empty.
type Table[K comparable, V any] struct {
	mu    sync.Mutex
	byKey map[K]*V
}

// Of returns the value for key.
func (t *Table[K, V]) Of(key K) *V {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byKey == nil {
		t.byKey = map[K]*V{}
	}
	if t.byKey[key] == nil {
		t.byKey[key] = new(V)
	}
	return t.byKey[key]
}

// Value remembers a success, and never a failure. The zero value knows nothing.
type Value[T any] struct {
	gate  Gate
	known bool
	value T
}

// Get returns the value, which one caller at a time tries to make.
func (v *Value[T]) Get(ctx context.Context, produce func() (T, error)) (T, error) {
	return v.GetIf(ctx, func(T) bool { return true }, produce)
}

// GetIf is Get, but replaces a value that is no longer usable.
func (v *Value[T]) GetIf(ctx context.Context, usable func(T) bool, produce func() (T, error)) (T, error) {
	var none T
	if err := v.gate.Enter(ctx); err != nil {
		return none, err
	}
	defer v.gate.Leave()
	if v.known && usable(v.value) {
		return v.value, nil
	}
	value, err := produce()
	if err != nil {
		return none, err
	}
	v.value = value
	v.known = true
	return value, nil
}
