// Package pace lets the acceptance tests shorten the provider's long, fixed waits.
package pace

import (
	"strconv"
	"time"
)

// speedup divides every wait. It is empty in a release: only the tests' build of the provider sets it, with -ldflags -X.
var speedup string

// Wait returns the length of a wait that tests may shorten. Waits that depend on each other must all
// go through Wait, so that they keep their proportions.
func Wait(length time.Duration) time.Duration {
	divisor, err := strconv.Atoi(speedup)
	if err != nil || divisor < 1 {
		return length
	}
	return length / time.Duration(divisor)
}
