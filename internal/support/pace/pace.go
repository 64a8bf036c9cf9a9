// Package pace lets the acceptance tests shorten the provider's long, fixed waits.
package pace

import (
	"strconv"
	"testing"
	"time"
)

// speedup divides every wait. Only the tests' build of the provider sets it, with -ldflags -X.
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

// Retry returns the length of a pause before a server is asked again. Any test that names a server which is down
// would wait out all of them, so they are far shorter in every test, in process or not.
func Retry(length time.Duration) time.Duration {
	if speedup != "" || testing.Testing() {
		return length / 200
	}
	return length
}
