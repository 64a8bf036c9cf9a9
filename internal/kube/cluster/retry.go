package cluster

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Forever leaves it to the context to end the attempts.
const Forever = time.Duration(math.MaxInt64)

// Backoff returns the pauses between attempts at something that may pass.
func Backoff() wait.DelayFunc {
	return wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 100, Cap: 3 * time.Second}.DelayFunc()
}

// Pause waits for a while, or returns the error of ctx.
func Pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

type (
	patienceKey struct{}
	guardKey    struct{}
)

// WithPatience returns a context whose requests outlast an API server that is overloaded
// or restarting. Each fault that is waited out goes to report.
func WithPatience(ctx context.Context, report func(fault error)) context.Context {
	return context.WithValue(ctx, patienceKey{}, report)
}

// WithWriteGuard returns a context in which guard has to agree before each write. It may block.
func WithWriteGuard(ctx context.Context, guard func(context.Context) error) context.Context {
	return context.WithValue(ctx, guardKey{}, func(inner context.Context) error {
		return cmp.Or(checkGuard(ctx, inner), guard(inner))
	})
}

func checkGuard(holder, ctx context.Context) error {
	if guard, found := holder.Value(guardKey{}).(func(context.Context) error); found {
		return guard(ctx)
	}
	return nil
}

// Retry repeats an attempt for as long as limit allows for its last error.
// If ctx cuts an attempt short, the error is that of the one before, which says more.
func Retry(ctx context.Context, limit func(error) time.Duration, attempt func(again bool) error) error {
	started, delay := time.Now(), Backoff()
	var last error
	for {
		err := attempt(last != nil)
		if last != nil && ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			return last
		}
		if last = err; err == nil || ctx.Err() != nil || time.Since(started) >= limit(err) {
			return err
		}
		if report, found := ctx.Value(patienceKey{}).(func(error)); found {
			report(err)
		}
		if Pause(ctx, delay()) != nil {
			return err
		}
	}
}

// Read makes a request, again if the server or the way to it has a passing fault.
func (c *Client) Read(ctx context.Context, request func() error) error {
	limit := func(err error) time.Duration {
		if ctx.Value(patienceKey{}) != nil {
			return outage(err)
		}
		// A plan rides out a hiccup, and does not wait for a server that is down.
		if isUnreachable(err) {
			return 0
		}
		return min(outage(err), 2*time.Second)
	}
	return c.Explain(Retry(ctx, limit, func(bool) error { return request() }))
}

// Write is Read for a request that changes something. The server may have taken an
// attempt whose answer was lost, so the caller has to expect its own work as a conflict.
func (c *Client) Write(ctx context.Context, request func() error) error {
	return c.Read(ctx, func() error {
		if err := checkGuard(ctx, ctx); err != nil {
			return err
		}
		return request()
	})
}

// outage returns for how long a request that failed this way is worth repeating as it is.
func outage(err error) time.Duration {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		if isUnreachable(err) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || utilnet.IsConnectionReset(err) ||
			utilnet.IsHTTP2ConnectionLost(err) || utilnet.IsProbableEOF(err) || utilnet.IsTimeout(err) || strings.Contains(err.Error(), "stream error") {
			return Forever
		}
		return 0
	}
	switch code := status.Status().Code; {
	case IsUnanswered(err), IsDenied(err), IsMalformed(err), IsConversionFault(err):
		// These have a 5xx too, and are about the object.
		return 0
	case code == http.StatusUnauthorized:
		// The refusal has made an exec plugin run again.
		return 300 * time.Millisecond
	case code == http.StatusTooManyRequests, code > http.StatusNotImplemented:
		return Forever
	case code == http.StatusInternalServerError:
		// It is also the answer to some requests that can never succeed.
		return 2 * time.Minute
	}
	return 0
}

func isUnreachable(err error) bool {
	var network *net.OpError
	return errors.As(err, &network) && network.Op != "remote error"
}
