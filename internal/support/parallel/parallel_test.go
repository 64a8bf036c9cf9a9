package parallel

import (
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
)

func TestComputeStopsAtTheFirstFailure(t *testing.T) {
	var started atomic.Int32
	items := make([]int, 1000)
	for i := range items {
		items[i] = i
	}
	err := Compute(items, func(item int) error {
		started.Add(1)
		if item < 3 {
			return nil
		}
		return fmt.Errorf("item %d", item)
	})
	if fmt.Sprint(err) != "item 3" || int(started.Load()) > 3+2*runtime.GOMAXPROCS(0) {
		t.Errorf("got %v after %d items", err, started.Load())
	}
}
