package limit

import (
	"context"
	"errors"
	"time"
)

// Machine holds the limits that depend on the machine.
type Machine struct {
	Time   time.Duration
	Memory int64
}

type machineKey struct{}

// WithMachine replaces those limits, so that a test need not reach the real ones.
func WithMachine(ctx context.Context, limits Machine) context.Context {
	return context.WithValue(ctx, machineKey{}, limits)
}

// MachineOf returns the limits that hold under ctx.
func MachineOf(ctx context.Context) Machine {
	if limits, found := ctx.Value(machineKey{}).(Machine); found {
		return limits
	}
	return Machine{Time: RenderTime, Memory: WorkerMemory}
}

// Timed returns a context whose cause, after RenderTime, is the refusal.
func Timed(ctx context.Context) (context.Context, context.CancelFunc) {
	most := MachineOf(ctx).Time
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
