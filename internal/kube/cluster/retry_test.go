package cluster

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestHowLongARequestIsRepeated(t *testing.T) {
	answer := func(code int32, message string) error {
		return &apierrors.StatusError{ErrStatus: metav1.Status{Code: code, Message: message}}
	}
	const timeout = 10 * time.Minute
	for name, c := range map[string]struct {
		fault           error
		inPlan, inApply time.Duration
	}{
		"a server that is down": {&net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}, 0, timeout},
		"a cut connection":      {io.ErrUnexpectedEOF, 2 * time.Second, timeout},
		"429":                   {answer(429, ""), 2 * time.Second, timeout},
		"503":                   {answer(503, ""), 2 * time.Second, timeout},
		"500":                   {answer(500, ""), 2 * time.Second, 2 * time.Minute},
		"a 500 about an object": {answer(500, "failed to create typed patch object"), 0, 0},
		"403":                   {answer(403, ""), 0, 0},
		"422":                   {answer(422, ""), 0, 0},
		"a refused certificate": {&net.OpError{Op: "remote error", Err: errors.New("tls: bad certificate")}, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			for ctx, want := range map[context.Context]time.Duration{t.Context(): c.inPlan, OutlastOutages(t.Context(), func(error) {}): c.inApply} {
				ctx, cancel := context.WithTimeout(ctx, timeout)
				started, attempts := time.Now(), 0
				err := (&Client{}).Read(ctx, func() error { attempts++; return c.fault })
				cancel()
				// The bubble's clock moves only in the pauses, and the last one may overshoot.
				if took := time.Since(started); !errors.Is(err, c.fault) || took < want || took > min(2*want, want+4*time.Second) || attempts > 10+int(want/time.Second) {
					t.Errorf("%s: %d attempts in %s ended with %v, want it to take %s", name, attempts, took, err, want)
				}
			}
		})
	}
}

func TestEachKindOfFailureHasItsOwnWindow(t *testing.T) {
	var (
		expired  = apierrors.NewUnauthorized("expired")
		conflict = &apierrors.StatusError{ErrStatus: metav1.Status{Reason: metav1.StatusReasonConflict}}
		webhook  = errors.New("webhook")
		hiccup   = errors.New("hiccup")
	)
	windows := map[error]time.Duration{
		expired: outage(expired), conflict: time.Minute, ErrNotServed: time.Minute, webhook: Forever, hiccup: time.Second,
	}
	for name, c := range map[string]struct {
		// failures are the outcomes of the attempts, each of which takes this long. The next attempt succeeds.
		failures []error
		takes    time.Duration
		want     error
	}{
		"a 401 after a slow exec plugin":        {[]error{expired}, 600 * time.Millisecond, nil},
		"a 401 that the plugin does not mend":   {[]error{expired, expired}, 600 * time.Millisecond, expired},
		"a conflict after a wait for a webhook": {[]error{webhook, webhook, webhook, conflict}, time.Minute, nil},
		"conflicts before and after that wait": {
			[]error{conflict, webhook, webhook, webhook, webhook, conflict}, 30 * time.Second, nil,
		},
		"a conflict after a wait for a kind": {[]error{ErrNotServed, ErrNotServed, conflict}, 40 * time.Second, nil},
		"two failures that take turns":       {slices.Repeat([]error{hiccup, conflict}, 20), 0, hiccup},
	} {
		synctest.Test(t, func(t *testing.T) {
			left := c.failures
			err := Retry(t.Context(), func(err error) time.Duration { return windows[err] }, func(bool) error {
				time.Sleep(c.takes)
				if len(left) == 0 {
					return nil
				}
				failure := left[0]
				left = left[1:]
				return failure
			})
			if !errors.Is(err, c.want) {
				t.Errorf("%s: got %v, want %v", name, err, c.want)
			}
		})
	}
}
