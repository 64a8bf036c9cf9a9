package walk_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/live"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/walk"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/progress"
)

// script is a driver whose attempts take a second, and then sync the children. It logs "<name>@<second>" for each
// attempt, with a "!" if that is awaited.
type script struct {
	// failures holds how many attempts at an application fail, by name. Those take half a second.
	failures map[string]int
	started  time.Time

	lock sync.Mutex
	log  []string
}

func (*script) SyncSet(context.Context, walk.Unit, string) error { return nil }

func (s *script) SyncApplication(ctx context.Context, attempt walk.Attempt) error {
	name := attempt.Path[strings.LastIndex(attempt.Path, "/")+1:]
	entry := fmt.Sprintf("%s@%g", name, time.Since(s.started).Seconds())
	if attempt.Awaited {
		entry += "!"
	}
	s.lock.Lock()
	s.log = append(s.log, entry)
	fails := s.failures[name] > 0
	if fails {
		s.failures[name]--
	}
	s.lock.Unlock()

	if fails {
		time.Sleep(time.Second / 2)
		return errors.New("broken")
	}
	select {
	case <-time.After(time.Second):
	case <-attempt.Unit.Running.Done():
		return session.ErrStopped
	}
	if parallel.All(attempt.Children, func(path string) error { return attempt.SyncChild(ctx, path, attempt.Awaited) }) != nil {
		return session.ErrStopped
	}
	return nil
}

func TestTheOrderOfAWalk(t *testing.T) {
	set := record.Application{Identity: object.ID{Group: spec.SetKind.Group, Kind: spec.SetKind.Kind}}
	step := func(number, maxUpdate int) record.Application {
		return record.Application{Step: number, MaxUpdate: maxUpdate}
	}
	retrying := record.Application{Policy: spec.Policy{Retry: spec.Retry{Limit: 2}}}
	firstPause, _ := retrying.Policy.Retry.Pause(1)
	second := (time.Second/2 + firstPause).Seconds()
	for name, c := range map[string]struct {
		applications          record.Applications
		failures              map[string]int
		moved                 string
		log, finished, failed string
	}{
		"a set's applications go side by side": {
			applications: record.Applications{"r": set, "r/a": {}, "r/b": {}},
			log:          "a@0 b@0", finished: "r/a r/b",
		},
		"a step is awaited before the next": {
			applications: record.Applications{"r": set, "r/a": step(2, 0), "r/b": step(1, 0)},
			log:          "a@1 b@0!", finished: "r/a r/b",
		},
		"max_update": {
			applications: record.Applications{"r": set, "r/a": step(1, 2), "r/b": step(1, 2), "r/c": step(1, 2)},
			log:          "a@0! b@0! c@1!", finished: "r/a r/b r/c",
		},
		"held and gone applications are passed over": {
			applications: record.Applications{"r": set, "r/a": {Held: true}, "r/b": {Gone: true}, "r/c": {}},
			log:          "c@0", finished: "r/c",
		},
		"a moved application is awaited": {
			applications: record.Applications{"r": set, "r/a": {}, "r/b": {}}, moved: "r/b",
			log: "a@0 b@0!", finished: "r/a r/b",
		},
		"in a root set a failure lets its siblings finish, and starts no other": {
			applications: record.Applications{"r": set, "r/a": step(1, 2), "r/b": step(1, 2), "r/c": step(1, 2), "r/d": step(2, 0)},
			failures:     map[string]int{"a": 1},
			log:          "a@0! b@0!", finished: "r/b", failed: "application r/a: broken",
		},
		"below an application a failure stops all": {
			applications: record.Applications{"r": {}, "r/s": set, "r/s/a": {}, "r/s/b": {}, "r/s/b/c": {}},
			failures:     map[string]int{"a": 1},
			log:          "a@1 b@1 r@0", failed: "application r/s/a: broken",
		},
		"the root's failure is not named": {
			applications: record.Applications{"r": {}}, failures: map[string]int{"r": 1},
			log: "r@0", failed: "broken",
		},
		"a retry": {
			applications: record.Applications{"r": retrying}, failures: map[string]int{"r": 1},
			log: fmt.Sprintf("r@0 r@%g", second),
		},
		"a parent does not retry its child's failure": {
			applications: record.Applications{"r": retrying, "r/a": {}}, failures: map[string]int{"a": 1},
			log: "a@1 r@0", failed: "application r/a: broken",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				driver := &script{failures: c.failures, started: time.Now()}
				s := sessionWithoutObjects(t, &record.Record{ID: "control/r", Applications: c.applications})
				batch := write.NewBatch(write.NewWriter(s, nil, write.Options{}), nil)
				outcome, err := walk.Run(t.Context(), s, batch, driver, walk.Options{Moved: map[string]bool{c.moved: true}})

				var failed string
				if err != nil {
					failed = err.Error()
				}
				log, finished := strings.Join(slices.Sorted(slices.Values(driver.log)), " "), strings.Join(outcome.Finished, " ")
				if log != c.log || finished != c.finished || failed != c.failed {
					t.Errorf("ran %q, finished %q and failed with %q, want %q, %q and %q", log, finished, failed, c.log, c.finished, c.failed)
				}
				if outcome.Synced["r"] != (err == nil) {
					t.Errorf("the root is synced: %t", outcome.Synced["r"])
				}
			})
		})
	}
}

// sessionWithoutObjects needs no cluster, since there is nothing to read.
func sessionWithoutObjects(t *testing.T, rec *record.Record) *session.Session {
	t.Helper()
	empty, err := live.Reader{}.Get(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	lock := &session.Lock{Progress: progress.Start("r", func(string) {}), Warnings: &session.Warnings{}}
	t.Cleanup(func() { lock.Progress.End("done") })
	s, err := lock.Open(t.Context(), session.Opening{Record: rec, Live: empty})
	if err != nil {
		t.Fatal(err)
	}
	return s
}
