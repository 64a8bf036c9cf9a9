package child

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// UntilInterrupted returns the context of a command that cleans up after itself when the user ends it.
func UntilInterrupted() (ctx context.Context, stop func()) {
	// Unheard, SIGPIPE would kill "make demo | head" before it cleans up. It is no reason to stop either,
	// since any client that hangs up on one of the command's servers raises it too.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
