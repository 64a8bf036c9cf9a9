package session

import (
	"context"
	"errors"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/lease"
)

// ClosingTime is for recording how far a run got, which must work after its time is up, or after Ctrl-C.
const ClosingTime = 30 * time.Second

// ErrStopped ends the work that is under way when another part of the tree has failed. It is never shown.
var ErrStopped = errors.New("stopped")

// Afterwards returns a context for work that has to be done although ctx may have ended.
func Afterwards(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), limit)
}

// WhyEnded says why a context has ended.
func WhyEnded(ctx context.Context) error {
	cause := context.Cause(ctx)
	switch {
	case errors.Is(cause, context.DeadlineExceeded):
		return errors.New("timed out")
	case cause == nil, errors.Is(cause, context.Canceled):
		return errors.New("interrupted")
	}
	return cause
}

// IsCalledOff reports that work has ended for a reason outside itself, so that there is nothing to explain about it.
func IsCalledOff(err error) bool { return errors.Is(err, ErrStopped) || errors.Is(err, lease.ErrLost) }
