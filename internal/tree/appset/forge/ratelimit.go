package forge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const (
	maxWait     = time.Minute
	maxAttempts = 6
	limitAdvice = "Run again after that. Requests with a token have a higher limit than those without."
)

// rateLimit is a forge's request to come back later.
type rateLimit struct {
	// now is by the forge's clock, which may differ from ours.
	now  time.Time
	wait time.Duration
	// stated is false if the forge does not say how long.
	stated bool
}

func rateLimitOf(response *http.Response, body []byte) (rateLimit, bool) {
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusForbidden {
		return rateLimit{}, false
	}
	header := response.Header
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	until := func(reset time.Time) (rateLimit, bool) { return rateLimit{now, max(reset.Sub(now), 0), true}, true }
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return until(now.Add(time.Duration(seconds) * time.Second))
	}
	if reset, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return until(reset)
	}
	// Every reply says when the quota is renewed; that counts only once it is used up.
	usedUp := cmp.Or(header.Get("X-RateLimit-Remaining"), header.Get("RateLimit-Remaining")) == "0"
	reset, err := strconv.ParseInt(cmp.Or(header.Get("X-RateLimit-Reset"), header.Get("RateLimit-Reset")), 10, 64)
	if usedUp && err == nil {
		// The second of the reset may itself still be refused.
		return until(time.Unix(max(reset, now.Unix()+1), 0))
	}
	isSecondary := bytes.Contains(body, []byte("secondary rate limit"))
	return rateLimit{}, usedUp || isSecondary || response.StatusCode == http.StatusTooManyRequests
}

// retryWindow counts what one request has spent on waiting out rate limits.
type retryWindow struct {
	attempts int
	waited   time.Duration
}

func (w *retryWindow) await(ctx context.Context, limit rateLimit) error {
	if !limit.stated {
		return hint.With(errors.New("the forge's rate limit is reached, and it does not say when that resets"),
			"Run again in a few minutes.")
	}
	reached := fmt.Errorf("the forge's rate limit is reached, and resets at %s (in %s)",
		limit.now.Add(limit.wait).UTC().Format(time.RFC3339), limit.wait.Round(time.Second))
	w.attempts++
	if w.attempts == maxAttempts || limit.wait >= maxWait-w.waited {
		return hint.With(reached, limitAdvice)
	}
	w.waited += limit.wait
	select {
	case <-time.After(limit.wait):
		return nil
	case <-ctx.Done():
		return hint.With(fmt.Errorf("%w: %w", reached, ctx.Err()), limitAdvice)
	}
}
