package source

import (
	"context"
	"errors"
	"io"
	"time"
)

// limits bound how long git may stay silent. The zero value sets no bound.
type limits struct {
	connect time.Duration // before its first output
	stall   time.Duration // between two outputs
}

var (
	defaultLimits = limits{connect: time.Minute, stall: 2 * time.Minute}

	errSilent = errors.New("timed out")
)

// watchdog ends a context when output stops. It covers what git's own settings do not:
// connecting, a credential helper that waits, and the user's own ssh command.
type watchdog struct {
	timer  *time.Timer
	stall  time.Duration
	cancel context.CancelFunc
}

func watch(ctx context.Context, l limits) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancel(ctx)
	w := &watchdog{stall: l.stall, cancel: cancel}
	if l != (limits{}) {
		w.timer = time.AfterFunc(l.connect, cancel)
	}
	return ctx, w
}

func (w *watchdog) stop() {
	if w.timer != nil {
		w.timer.Stop()
	}
	w.cancel()
}

func (w *watchdog) fedBy(output io.Writer) io.Writer {
	if w.timer == nil {
		return output
	}
	return io.MultiWriter(w, output)
}

func (w *watchdog) Write(p []byte) (int, error) {
	w.timer.Reset(w.stall)
	return len(p), nil
}
