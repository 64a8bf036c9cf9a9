package pace

import (
	"testing"
	"time"
)

func TestWait(t *testing.T) {
	t.Cleanup(func() { speedup = "" })
	for setting, want := range map[string]time.Duration{
		"":     15 * time.Second,
		"3":    5 * time.Second,
		"0":    15 * time.Second,
		"fast": 15 * time.Second,
	} {
		speedup = setting
		if got := Wait(15 * time.Second); got != want {
			t.Errorf("with a speedup of %q the wait is %s, want %s", setting, got, want)
		}
	}
}
