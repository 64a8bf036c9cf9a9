package source

import (
	"context"
	"fmt"
	"sync"
)

// gate is a mutex whose waiters give up with their context. The zero value is open.
type gate struct {
	init sync.Once
	held chan struct{}
}

func (g *gate) enter(ctx context.Context) error {
	g.init.Do(func() { g.held = make(chan struct{}, 1) })
	select {
	case g.held <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gate) leave() { <-g.held }

// answer remembers the outcome of one question to a repository. A success serves
// every spelling of its URL. A failure holds for its own spelling only, since HTTPS
// may work where SSH did not; one that ends with the caller's context is forgotten.
type answer[T any] struct {
	gate     gate
	known    bool
	value    T
	failures map[string]error
}

func (a *answer[T]) get(ctx context.Context, remote address, ask func() (T, error)) (T, error) {
	var none T
	if err := a.gate.enter(ctx); err != nil {
		return none, interrupted(remote, err)
	}
	defer a.gate.leave()
	if a.known {
		return a.value, nil
	}
	if err := a.failures[remote.written]; err != nil {
		return none, err
	}

	value, err := ask()
	switch {
	case err == nil:
		a.known, a.value = true, value
		return value, nil
	case ctx.Err() != nil:
		return none, interrupted(remote, ctx.Err())
	case a.failures == nil:
		a.failures = map[string]error{}
	}
	a.failures[remote.written] = err
	return none, err
}

func interrupted(remote address, cause error) error {
	return fmt.Errorf("stopped reading %s: %w", remote, cause)
}

// answers holds one answer per key.
type answers[T any] struct {
	mu    sync.Mutex
	byKey map[string]*answer[T]
}

func (a *answers[T]) of(key string) *answer[T] {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byKey == nil {
		a.byKey = map[string]*answer[T]{}
	}
	if a.byKey[key] == nil {
		a.byKey[key] = &answer[T]{}
	}
	return a.byKey[key]
}
