package web

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/internal/memo"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/pace"
)

const (
	// retryWindow is how long a request is repeated after its first fault, besides the waits that its server asks for.
	retryWindow  = 30 * time.Second
	firstPause   = 500 * time.Millisecond
	longestPause = 5 * time.Second
	// longestWait bounds all the waits of one request, whatever its server asks for.
	longestWait = 5 * time.Minute
	// requestsPerHost is how many requests of this process may await one server's answer.
	requestsPerHost = 8
)

// slots has one semaphore for each server. It is the process's, since the server counts all of its requests together.
var slots memo.Table[string, memo.Value[chan struct{}]]

// Fault is a failure that may pass.
type Fault struct {
	// RetryAfter is the wait that the server asks for, if any.
	RetryAfter time.Duration
	// IsRateLimit says that the server works, and has had too many requests.
	IsRateLimit bool
}

// Retrier is the one policy for git, charts, registries and forges. It remembers the servers that are down, so that
// a thousand applications do not each wait for one. The zero value is ready, and safe for concurrent use.
type Retrier struct {
	servers memo.Table[string, serverState]
}

type serverState struct {
	answers atomic.Int64
	// downUntil is a time in Unix nanoseconds, before which a fault is not retried.
	downUntil atomic.Int64
}

// Do calls attempt until it returns no Fault, or the retries are used up. The caller keeps the outcome of the last
// attempt. Do fails only if ctx ends. The server is named by its scheme, host and port.
func (r *Retrier) Do(ctx context.Context, server string, attempt func() *Fault) error {
	return r.begin(server).run(ctx, attempt)
}

func (r *Retrier) begin(server string) *attempts {
	state := r.servers.Of(server)
	return &attempts{server: server, state: state, answersSeen: state.answers.Load()}
}

// attempts are those of one request.
type attempts struct {
	server      string
	state       *serverState
	answersSeen int64
	backoff     backoff
}

func (a *attempts) run(ctx context.Context, attempt func() *Fault) error {
	for {
		started := time.Now()
		fault, err := a.inSlot(ctx, attempt)
		if err != nil {
			return err
		}
		if fault == nil {
			a.answersSeen = a.state.answers.Add(1)
			a.state.downUntil.Store(0)
			return nil
		}
		if a.backoff.pause > 0 {
			a.backoff.spent += time.Since(started)
		}
		if !a.await(ctx, *fault) {
			return ctx.Err()
		}
	}
}

func (a *attempts) inSlot(ctx context.Context, attempt func() *Fault) (*Fault, error) {
	semaphore, err := slots.Of(a.server).Get(ctx, func() (chan struct{}, error) {
		return make(chan struct{}, requestsPerHost), nil
	})
	if err != nil {
		return nil, err
	}
	select {
	case semaphore <- struct{}{}:
		defer func() { <-semaphore }()
		return attempt(), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// await waits until the next attempt is due, and reports whether there is one.
func (a *attempts) await(ctx context.Context, fault Fault) bool {
	if a.backoff.pause == 0 && time.Now().UnixNano() < a.state.downUntil.Load() {
		return false
	}
	answers := a.state.answers.Load()
	if fault.IsRateLimit && answers != a.answersSeen {
		// The server is working through the other requests, and this one's turn will come.
		a.backoff.spent = 0
	}
	a.answersSeen = answers
	pause, goesOn := a.backoff.next(fault.RetryAfter)
	if !goesOn {
		if a.backoff.spent >= retryWindow {
			a.state.downUntil.Store(time.Now().Add(pace.Retry(retryWindow)).UnixNano())
		}
		return false
	}
	jittered := pace.Retry(pause/2 + rand.N(pause))
	select {
	case <-time.After(max(jittered, fault.RetryAfter)):
		return true
	case <-ctx.Done():
		return false
	}
}

// backoff decides how long one request pauses, and when it gives up.
type backoff struct {
	pause time.Duration
	// spent counts against retryWindow, and waited against longestWait.
	spent, waited time.Duration
}

// next returns the mean length of the next pause. The caller also waits for as long as the server has asked.
func (b *backoff) next(retryAfter time.Duration) (pause time.Duration, goesOn bool) {
	pause = min(max(2*b.pause, firstPause), longestPause)
	wait := max(pause, retryAfter)
	if b.spent >= retryWindow || wait > longestWait-b.waited {
		return 0, false
	}
	b.pause = pause
	b.spent += pause
	b.waited += wait
	return pause, true
}
