package delegate

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/session"
)

// ReporterOf returns a Reporter that passes on to a session what a controller says, without hidden values.
func ReporterOf(s *session.Session) Reporter { return sessionReporter{s} }

type sessionReporter struct{ session *session.Session }

func (r sessionReporter) Await(thing, reason string) {
	r.session.Progress.Await(thing, r.session.Redact(reason))
}

func (r sessionReporter) Warn(warning string) { r.session.Warnings.Add(r.session.Redact(warning)) }

// waitLog is a Reporter that remembers what the controller waits for, or did when running ended.
type waitLog struct {
	next    Reporter
	running context.Context
	reasons sync.Map
}

func (l *waitLog) Await(thing, reason string) {
	if reason != "" {
		l.reasons.Store(thing, reason)
	} else if l.running.Err() == nil {
		l.reasons.Delete(thing)
	}
	l.next.Await(thing, reason)
}

func (l *waitLog) Warn(warning string) { l.next.Warn(warning) }

func (l *waitLog) lines() []string {
	var lines []string
	for thing, reason := range l.reasons.Range {
		lines = append(lines, fmt.Sprintf("%s: %s", thing, reason))
	}
	slices.Sort(lines)
	return lines
}
