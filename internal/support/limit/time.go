package limit

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// Budget holds the limits that take long to reach.
type Budget struct {
	Time time.Duration
	// Memory is that of a worker.
	Memory int64
	// Steps are those of templates.
	Steps int
}

type budgetKey struct{}

// WithBudget replaces the limits that are not zero in budget, so that a test need not reach the real ones.
func WithBudget(ctx context.Context, budget Budget) context.Context {
	return context.WithValue(ctx, budgetKey{}, budget)
}

// BudgetOf returns the limits that apply under ctx.
func BudgetOf(ctx context.Context) Budget {
	given, _ := ctx.Value(budgetKey{}).(Budget)
	return Budget{
		Time:   cmp.Or(given.Time, RenderTime),
		Memory: cmp.Or(given.Memory, WorkerMemory),
		Steps:  cmp.Or(given.Steps, TemplateSteps),
	}
}

// Timed returns a context whose cause, after RenderTime, is the refusal.
func Timed(ctx context.Context) (context.Context, context.CancelFunc) {
	most := BudgetOf(ctx).Time
	return context.WithTimeoutCause(ctx, most, Exceeded("rendering takes more than %s", most))
}

// InTime runs work under Timed. Go cannot stop a goroutine, so work that is stuck
// in a library is left behind: it must share nothing with a caller that has
// failed. A panic is passed on.
func InTime[T any](ctx context.Context, work func(context.Context) (T, error)) (none T, _ error) {
	const grace = time.Second
	type outcome struct {
		result   T
		err      error
		panicked any
	}
	ctx, cancel := Timed(ctx)
	defer cancel()
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			o.panicked = recover()
			done <- o
		}()
		o.result, o.err = work(ctx)
	}()
	var o outcome
	select {
	case o = <-done:
	case <-ctx.Done():
		select {
		case o = <-done:
		case <-time.After(grace):
			o.err = ctx.Err()
		}
	}
	if o.panicked != nil {
		panic(o.panicked)
	}
	if cause := context.Cause(ctx); o.err != nil && errors.Is(cause, ErrExceeded) {
		return none, cause
	}
	return o.result, o.err
}
