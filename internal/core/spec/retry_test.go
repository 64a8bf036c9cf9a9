package spec

import (
	"fmt"
	"strings"
	"testing"
)

func TestRetryPauses(t *testing.T) {
	for want, retry := range map[string]Retry{
		"":                            {},
		"5s 10s":                      {Limit: 2},
		"5s 10s 20s 40s 1m20s 2m40s…": {Limit: -1},
		"2s 6s 10s":                   {Limit: 3, Backoff: Backoff{Duration: "2", Factor: 3, MaxDuration: "10s"}},
	} {
		var pauses []string
		for failures := 1; failures <= 6; failures++ {
			if pause, again := retry.Pause(failures); again {
				pauses = append(pauses, fmt.Sprint(pause))
			}
		}
		got := strings.Join(pauses, " ")
		if pause, again := retry.Pause(10_000); again && pause.Minutes() == 3 {
			got += "…"
		}
		if got != want {
			t.Errorf("%+v pauses for %q, want %q", retry, got, want)
		}
	}
}
