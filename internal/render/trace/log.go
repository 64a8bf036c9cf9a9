// Package trace follows the stand-ins for unknown values through the templates of a chart, to prove that they are
// only printed.
//
// Every call and condition is rewritten to report to a Tracer. As long as no stand-in decides anything, a render
// with the real values takes the same path, and so differs only where this one has printed a stand-in. A function
// that has no rule here may do anything with its arguments, and so ends the proof if it is given one.
package trace

import (
	"fmt"
	"sync"
)

// Questions are what templates have asked of their cluster.
type Questions struct {
	// Version and APIs report that the Kubernetes version, or any of its APIs, was read.
	Version, APIs bool
	// AllAPIs reports that the list of APIs was read otherwise than by asking for one.
	AllAPIs bool
	// AbsentAPIs were asked for, and not found.
	AbsentAPIs []string
	Lookups    []Lookup
}

// Lookup is an object that a template has looked for. An empty Name lists.
type Lookup struct{ Kind, Namespace, Name string }

// Log collects what the tracers of one render find. It is safe for concurrent use.
type Log struct {
	lock      sync.Mutex
	doubt     error
	questions Questions
}

// Doubt notes that the proof has failed in a file, and returns that as an error. cause is the rest of a sentence that
// starts with "an unknown value".
func (l *Log) Doubt(file string, cause error) error {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.doubt == nil {
		l.doubt = fmt.Errorf("in %s an unknown value %w", file, cause)
	}
	return l.doubt
}

// Result returns the questions, and the first doubt. A render may pass over an error, so its success proves nothing.
func (l *Log) Result() (Questions, error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.questions, l.doubt
}

func (l *Log) note(add func(*Questions)) {
	l.lock.Lock()
	defer l.lock.Unlock()
	add(&l.questions)
}
