package cluster

import (
	"context"
	"errors"
	"io"
	"net"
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
			for ctx, want := range map[context.Context]time.Duration{t.Context(): c.inPlan, WithPatience(t.Context(), func(error) {}): c.inApply} {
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
