package source

import (
	"context"
	"fmt"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/internal/memo"
)

// answer remembers the outcome of one question to a repository. A success serves
// every spelling of its URL. A failure counts for its own spelling only, since HTTPS
// may work where SSH did not. A failure because the caller's context ended is forgotten.
type answer[T any] struct {
	gate     memo.Gate
	known    bool
	value    T
	failures map[string]error
}

func (a *answer[T]) get(ctx context.Context, remote address, ask func() (T, error)) (T, error) {
	var none T
	if err := a.gate.Enter(ctx); err != nil {
		return none, interrupted(remote, err)
	}
	defer a.gate.Leave()
	if a.known {
		return a.value, nil
	}
	if err := a.failures[remote.written]; err != nil {
		return none, err
	}

	value, err := ask()
	switch {
	case err == nil:
		a.value = value
		a.known = true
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
