// Package progress says, in lines of text, how far an operation is and what it waits for.
package progress

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

const (
	// heartbeat is the longest silence.
	heartbeat = 5 * time.Second
	// Changes within a moment of each other make one line.
	moment = 50 * time.Millisecond
	// How many stages and awaited things a line names.
	named = 3
)

// Tracker follows one operation. It is safe for concurrent use.
type Tracker struct {
	name string
	emit func(line string)

	lock    sync.Mutex
	outcome string
	total   int
	done    map[string]bool
	// stages holds the stage of each application.
	stages map[string]string
	// awaited holds the reason for which each thing is waited for.
	awaited map[string]string
	// fault is told once, in the next line.
	fault string
	last  string

	changed chan struct{}
	stop    func()
}

// Start returns a tracker that passes a line to emit on each change, and at least every five seconds.
func Start(name string, emit func(line string)) *Tracker {
	t := &Tracker{
		name: name, emit: emit, changed: make(chan struct{}, 1),
		done: map[string]bool{}, stages: map[string]string{}, awaited: map[string]string{},
	}
	ctx, cancel := context.WithCancel(context.Background())
	var group sync.WaitGroup
	group.Go(func() { t.run(ctx) })
	t.stop = func() {
		cancel()
		group.Wait()
	}
	return t
}

func (t *Tracker) run(ctx context.Context) {
	silence := time.NewTimer(heartbeat)
	for {
		repeat := false
		select {
		case <-ctx.Done():
			return
		case <-silence.C:
			repeat = true
		case <-t.changed:
			select {
			case <-ctx.Done():
			case <-time.After(moment):
			}
		}
		told := t.tell(repeat)
		if told {
			silence.Reset(heartbeat)
		}
	}
}

// tell emits the present line, unless that would repeat the last one unasked.
func (t *Tracker) tell(repeat bool) bool {
	t.lock.Lock()
	defer t.lock.Unlock()
	line := t.line()
	if line == t.last && !repeat {
		return false
	}
	t.last = line
	t.fault = ""
	t.emit(line)
	return true
}

func (t *Tracker) update(change func()) {
	t.lock.Lock()
	defer t.lock.Unlock()
	change()
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

// Count starts a new count of things, up to a total. outcome is what they become, such as "ready".
func (t *Tracker) Count(total int, outcome string) {
	t.update(func() {
		t.total = total
		t.outcome = outcome
		t.done = map[string]bool{}
	})
}

// Done counts a thing, once.
func (t *Tracker) Done(thing string) { t.update(func() { t.done[thing] = true }) }

// Stage says where an application is, such as "wave 2". An empty stage ends the last one.
func (t *Tracker) Stage(application, stage string) {
	t.update(func() { set(t.stages, application, stage) })
	if stage != "" {
		// However short it is, no stage goes untold.
		t.tell(false)
	}
}

// Await says why a thing is waited for. An empty reason ends the wait.
func (t *Tracker) Await(thing, reason string) { t.update(func() { set(t.awaited, thing, reason) }) }

// Fault tells of a request that is being repeated.
func (t *Tracker) Fault(message string) { t.update(func() { t.fault = message }) }

// End emits a last line, such as "done".
func (t *Tracker) End(result string) {
	t.stop()
	t.update(func() {
		t.stages = map[string]string{t.name: result}
		t.awaited = map[string]string{}
		t.fault = ""
	})
	t.tell(true)
}

func set(values map[string]string, key, value string) {
	if value == "" {
		delete(values, key)
	} else {
		values[key] = value
	}
}

func (t *Tracker) line() string {
	var parts []string
	if t.outcome != "" {
		parts = append(parts, fmt.Sprintf("%d/%d %s", len(t.done), t.total, t.outcome))
	}
	parts = append(parts, some(t.stages, func(application, stage string) string {
		if application == t.name {
			return stage
		}
		return application + " " + stage
	})...)
	parts = append(parts, some(t.awaited, func(thing, reason string) string {
		return "waiting for " + thing + ": " + reason
	})...)
	if t.fault != "" {
		parts = append(parts, "retrying: "+t.fault)
	}
	if len(parts) == 0 {
		parts = []string{"reading the cluster"}
	}
	// A reason is the cluster's text, and must stay on its line.
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	words := strings.FieldsFunc(t.name+": "+strings.Join(parts, "; "), isBreak)
	return strings.Join(words, " ")
}

// some describes the first few entries, and counts the rest.
func some(values map[string]string, describe func(key, value string) string) []string {
	var parts []string
	for i, key := range slices.Sorted(maps.Keys(values)) {
		if i == named {
			return append(parts, fmt.Sprintf("and %d more", len(values)-named))
		}
		parts = append(parts, describe(key, values[key]))
	}
	return parts
}
