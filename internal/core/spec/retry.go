package spec

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"time"
)

// Retry says how often a failed sync of an application is repeated, as in Argo CD.
type Retry struct {
	// Limit is negative for no limit.
	Limit   int     `json:"limit,omitempty"`
	Backoff Backoff `json:"backoff,omitzero"`
}

// Backoff sets the pauses between attempts. A duration without a unit is in seconds.
type Backoff struct {
	Duration    string `json:"duration,omitempty"`
	Factor      int    `json:"factor,omitempty"`
	MaxDuration string `json:"maxDuration,omitempty"`
}

// Pause returns how long to wait after the first, second, … failure, and false if no attempt follows.
func (r Retry) Pause(failures int) (time.Duration, bool) {
	first, _ := ParseBackoff(cmp.Or(r.Backoff.Duration, "5s"))
	longest, _ := ParseBackoff(cmp.Or(r.Backoff.MaxDuration, "3m"))
	factor := max(1, cmp.Or(r.Backoff.Factor, 2))
	exponent := min(failures-1, 30)
	pause := float64(first) * math.Pow(float64(factor), float64(exponent))
	isRetried := r.Limit < 0 || failures <= r.Limit
	return time.Duration(min(pause, float64(longest))), isRetried
}

// ParseBackoff reads a duration of a Backoff. For an invalid text it returns five seconds and an error.
func ParseBackoff(text string) (time.Duration, error) {
	if _, err := strconv.Atoi(text); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return 5 * time.Second, errors.New(`a duration is a number with a unit, such as "5s" or "3m"`)
	}
	return duration, nil
}
