package forge

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source/web"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/pace"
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
	now := web.ServerTime(header)
	if wait, isStated := web.RetryAfter(header); isStated {
		return rateLimit{now, wait, true}, true
	}
	// Every reply says when the quota is renewed; that counts only once it is used up.
	usedUp := cmp.Or(header.Get("X-RateLimit-Remaining"), header.Get("RateLimit-Remaining")) == "0"
	reset, err := strconv.ParseInt(cmp.Or(header.Get("X-RateLimit-Reset"), header.Get("RateLimit-Reset")), 10, 64)
	if usedUp && err == nil {
		// The second of the reset may itself still be refused.
		return rateLimit{now, time.Unix(max(reset, now.Unix()+1), 0).Sub(now), true}, true
	}
	if bytes.Contains(body, []byte("secondary rate limit")) {
		// GitHub's documentation asks for a minute.
		return rateLimit{wait: pace.Retry(time.Minute)}, true
	}
	return rateLimit{}, usedUp || response.StatusCode == http.StatusTooManyRequests
}

func (l rateLimit) failure() error {
	if !l.stated {
		return hint.With(errors.New("the Git host's rate limit is reached, and it does not say when that resets"),
			"Run again in a few minutes.")
	}
	return hint.With(fmt.Errorf("the Git host's rate limit is reached, and resets at %s (in %s)",
		l.now.Add(l.wait).UTC().Format(time.RFC3339), l.wait.Round(time.Second)),
		"Run again after that. Requests with a token have a higher limit than those without.")
}
