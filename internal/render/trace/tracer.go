package trace

import (
	"reflect"
	"slices"
)

// Tracer serves one run of Helm's engine. Rewritten templates call its methods, which take and return a
// reflect.Value, since the engine passes that on exactly as it was.
type Tracer struct {
	log *Log
	// file names the template that is being rendered.
	file func() string
	// arguments are those of the calls that have not returned yet.
	arguments []any
	// removable are the keys that a map loses if their unknown value turns out to be null.
	removable map[string]bool
	// hasUnknownItems reports a range whose items, which name generated values, are not all known.
	hasUnknownItems bool
}

// New returns a Tracer. removable are the keys of the values that Helm would remove if they were null.
func New(log *Log, removable []string, file func() string) *Tracer {
	t := &Tracer{log: log, file: file, removable: map[string]bool{}}
	for _, key := range removable {
		t.removable[key] = true
	}
	return t
}

// Finish ends the run. generated reports that a template has asked for a generated value.
func (t *Tracer) Finish(generated bool) {
	if generated && t.hasUnknownItems {
		_ = t.doubt(errRange)
	}
}

func (t *Tracer) doubt(cause error) error {
	if cause == nil {
		return nil
	}
	return t.log.Doubt(t.file(), cause)
}

// Carried takes a value out of parentheses, which would turn a null into a missing value.
type Carried struct{ value reflect.Value }

// Value returns the value.
func (c Carried) Value() reflect.Value { return c.value }

func plain(value reflect.Value) any {
	if !value.IsValid() {
		return nil
	}
	return value.Interface()
}

// Condition is given what an if or a with tests.
func (t *Tracer) Condition(value reflect.Value) (reflect.Value, error) {
	return value, t.doubt(t.checkTruth(plain(value)))
}

// Operand is given what an and or an or tests.
func (t *Tracer) Operand(value reflect.Value) (Carried, error) {
	_, err := t.Condition(value)
	return Carried{value}, err
}

// Range is given what a range goes over.
func (t *Tracer) Range(value reflect.Value) (reflect.Value, error) {
	if !t.hasKnownShape(plain(value)) {
		return value, t.doubt(errRange)
	}
	return value, nil
}

// Argument is given an argument of a call.
func (t *Tracer) Argument(value reflect.Value) Carried { return Carried{t.Piped(value)} }

// Piped is given the argument that a pipe passes to a call.
func (t *Tracer) Piped(value reflect.Value) reflect.Value {
	t.arguments = append(t.arguments, plain(value))
	return value
}

// Result is given what a call has returned. It returns a stand-in if that depends on an unknown argument.
func (t *Tracer) Result(function, layout string, value reflect.Value) (reflect.Value, error) {
	c := call{function: function, arguments: t.takeArguments(layout), result: plain(value)}
	t.noteQuestion(c)
	standIn, err := t.judge(c)
	if standIn != "" {
		value = reflect.ValueOf(standIn)
	}
	return value, t.doubt(err)
}

func (t *Tracer) takeArguments(layout string) []any {
	arguments := make([]any, len(layout))
	take := func(position int) {
		last := len(t.arguments) - 1
		arguments[position] = t.arguments[last]
		t.arguments = t.arguments[:last]
	}
	for i, how := range slices.Backward([]byte(layout)) {
		if how == reported {
			take(i)
		}
	}
	if last := len(layout) - 1; layout[last] == piped {
		take(last)
	}
	return arguments
}

// ReadsVersion follows a command that reads the cluster's version.
func (t *Tracer) ReadsVersion(value reflect.Value) reflect.Value {
	t.log.note(func(q *Questions) { q.Version = true })
	return value
}

// ReadsAPIs follows a command that reads the list of the cluster's APIs.
func (t *Tracer) ReadsAPIs(value reflect.Value) reflect.Value {
	t.log.note(func(q *Questions) { q.APIs, q.AllAPIs = true, true })
	return value
}

func (t *Tracer) noteQuestion(c call) {
	switch c.function {
	case "Has":
		t.log.note(func(q *Questions) {
			q.APIs = true
			if c.result != true && !slices.Contains(q.AbsentAPIs, c.text(0)) {
				q.AbsentAPIs = append(q.AbsentAPIs, c.text(0))
			}
		})
	case "lookup":
		t.log.note(func(q *Questions) {
			q.Lookups = append(q.Lookups, Lookup{Kind: c.text(1), Namespace: c.text(2), Name: c.text(3)})
		})
	}
}
