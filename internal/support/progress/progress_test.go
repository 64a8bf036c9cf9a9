package progress

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		emitted := make(chan string, 10)
		tracker := Start("shop", func(line string) { emitted <- line })
		after := func(pause time.Duration, want ...string) {
			t.Helper()
			time.Sleep(pause)
			synctest.Wait()
			var lines []string
			for len(emitted) > 0 {
				lines = append(lines, <-emitted)
			}
			if !slices.Equal(lines, want) {
				t.Errorf("got %q, want %q", lines, want)
			}
		}
		after(heartbeat, "shop: reading the cluster")

		tracker.Count(3, "ready")
		tracker.Done("a")
		tracker.Done("a")
		tracker.Await("b", "line\n\x1b[1mbreak")
		const waiting = "shop: 1/3 ready; waiting for b: line [1mbreak"
		after(time.Second, waiting)
		tracker.Done("a")
		after(time.Second)
		after(10*time.Second, waiting, waiting)

		tracker.Await("b", "")
		tracker.Stage("shop", "wave 1")
		tracker.Stage("shop/child", "wave 2")
		tracker.Stage("shop/child", "")
		tracker.Stage("shop", "")
		after(time.Second, "shop: 1/3 ready; wave 1", "shop: 1/3 ready; wave 1; shop/child wave 2", "shop: 1/3 ready")

		tracker.Fault("429")
		after(heartbeat+time.Second, "shop: 1/3 ready; retrying: 429", "shop: 1/3 ready")

		for _, thing := range []string{"e", "d", "c", "b", "a"} {
			tracker.Await(thing, "slow")
		}
		after(time.Second, "shop: 1/3 ready; waiting for a: slow; waiting for b: slow; waiting for c: slow; and 2 more")
		tracker.End("failed")
		after(time.Minute, "shop: 1/3 ready; failed")
	})
}

func TestAppend(t *testing.T) {
	path := filepath.Join(t.TempDir(), "progress")
	for _, line := range []string{"one", "two"} {
		if err := Append(path, line); err != nil {
			t.Fatal(err)
		}
	}
	if text, _ := os.ReadFile(path); !regexp.MustCompile(`^\S+Z one\n\S+Z two\n$`).Match(text) {
		t.Errorf("the file has %q", text)
	}
	if Append(filepath.Join(path, "below a file"), "three") == nil {
		t.Error("a line that was not written gave no error")
	}
}
