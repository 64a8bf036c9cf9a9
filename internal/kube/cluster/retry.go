package cluster

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Forever leaves it to the context to end the attempts.
const Forever = time.Duration(math.MaxInt64)

// Backoff returns the pauses between attempts at something that may pass.
func Backoff() wait.DelayFunc {
	backoff := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 100, Cap: 3 * time.Second}
	return backoff.DelayFunc()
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

type outageKey struct{}

// OutlastOutages returns a context whose requests wait for an API server that is overloaded
// or restarting. Each fault that is waited out goes to report.
func OutlastOutages(ctx context.Context, report func(fault error)) context.Context {
	return context.WithValue(ctx, outageKey{}, report)
}

// Retry repeats an attempt until it succeeds, or until one kind of failure has used up its window.
// A window opens at the first failure of its kind, and runs only during the retries that follow such a failure.
// So the first failure of a kind is retried however long the attempts before it have taken.
//
// If ctx cuts an attempt short, Retry returns the error of the attempt before, which says more.
func Retry(ctx context.Context, windowOf func(error) time.Duration, attempt func(again bool) error) error {
	delay := Backoff()
	type kind struct {
		window time.Duration
		reason metav1.StatusReason
	}
	used := map[kind]time.Duration{}
	err := attempt(false)
	for err != nil && ctx.Err() == nil {
		failure, failedAt := kind{windowOf(err), apierrors.ReasonForError(err)}, time.Now()
		if used[failure] >= failure.window {
			return err
		}
		if report, found := ctx.Value(outageKey{}).(func(error)); found {
			report(err)
		}
		if Pause(ctx, delay()) != nil {
			return err
		}
		next := attempt(true)
		if ctx.Err() != nil && errors.Is(next, ctx.Err()) {
			return err
		}
		used[failure] += time.Since(failedAt)
		err = next
	}
	return err
}

// eagerAttempts follow each other without a pause, since most conflicts come from one other write.
const eagerAttempts = 4

// RetryOnConflict calls write with live and, after each conflict, with the object as the cluster has it by
// then, which is nil if it has gone. It makes at most that many attempts, and tells write which is the last.
// A write over nil is always the last.
func (c *Client) RetryOnConflict(
	ctx context.Context, resource Resource, live *unstructured.Unstructured, attempts int,
	write func(latest *unstructured.Unstructured, isLast bool) error,
) error {
	delay := Backoff()
	for attempt := 1; ; attempt++ {
		isLast := live == nil || attempt == attempts
		err := write(live, isLast)
		if isLast || !apierrors.IsConflict(err) {
			return err
		}
		if attempt >= eagerAttempts && Pause(ctx, delay()) != nil {
			return err
		}
		if live, err = c.Get(ctx, resource, live.GetNamespace(), live.GetName()); err != nil {
			return err
		}
	}
}

// Read makes a request, again if the server or the way to it has a passing fault.
func (c *Client) Read(ctx context.Context, request func() error) error {
	windowOf := func(err error) time.Duration {
		if ctx.Value(outageKey{}) != nil {
			return outage(err)
		}
		// A plan rides out a hiccup, and does not wait for a server that is down.
		if isUnreachable(err) {
			return 0
		}
		return min(outage(err), 2*time.Second)
	}
	return c.Explain(Retry(ctx, windowOf, func(bool) error { return request() }))
}

// Write is Read for a request that changes something. The server may have taken an
// attempt whose answer was lost, so the caller has to expect its own work as a conflict.
func (c *Client) Write(ctx context.Context, request func() error) error {
	return c.Read(ctx, func() error {
		for _, guard := range c.guards {
			if err := guard(ctx); err != nil {
				return err
			}
		}
		return request()
	})
}

// outage returns for how long a request that failed this way is worth repeating as it is.
func outage(err error) time.Duration {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		if isUnreachable(err) || isCutOff(err) {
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

// isCutOff reports that a connection broke or stalled during a request.
func isCutOff(err error) bool {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF), utilnet.IsProbableEOF(err):
		return true
	case utilnet.IsConnectionReset(err), utilnet.IsHTTP2ConnectionLost(err), utilnet.IsTimeout(err):
		return true
	}
	return strings.Contains(err.Error(), "stream error")
}
