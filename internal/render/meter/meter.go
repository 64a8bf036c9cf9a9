// Package meter bounds the time and memory of Go templates, from within.
//
// Edits makes a template report each turn of a loop, each value that it prints
// and each argument of a function that reads all of it. The functions whose result
// can be far larger than their arguments are replaced by the Meter's methods.
package meter

import (
	"context"
	"errors"
	"reflect"
	"runtime"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

// itemCost is what an element of a list counts for, and pieceCost what parsing makes of one.
const (
	itemCost  = 16
	pieceCost = 64
)

// Meter counts for one goroutine. Methods that start with Spliced are for the
// code that Edits adds; each other exported one stands for the function of its name.
type Meter struct {
	ctx             context.Context
	fail            func(error) error
	steps, maxSteps int
	work            int64
}

// New returns a meter that stops templates when ctx ends. Its refusals pass through fail.
func New(ctx context.Context, fail func(error) error) *Meter {
	return &Meter{ctx: ctx, fail: fail, maxSteps: limit.BudgetOf(ctx).Steps}
}

// Reset sets a meter's counts to zero. Like Charge it is no method, since templates can call a Meter's methods.
func Reset(m *Meter) { m.steps, m.work = 0, 0 }

// Charge counts a value that is about to be made or read. Its size is a float, so that no product overflows.
func Charge(m *Meter, size float64) error {
	if size > limit.Output {
		return m.fail(limit.ValueTooLarge())
	}
	m.work += int64(max(size, 0))
	if m.work > limit.TemplateWork {
		return m.fail(limit.Exceeded("templates print and handle more than %s", limit.MiB(limit.TemplateWork)))
	}
	return nil
}

func (m *Meter) sizeOf(value any) (float64, error) {
	size, err := limit.Size(value, limit.Output)
	if err != nil {
		return 0, m.fail(err)
	}
	return float64(size), nil
}

// SplicedStep starts a template or a turn of a loop, whose text and code have that size.
func (m *Meter) SplicedStep(size int) (string, error) {
	m.steps++
	if m.steps > m.maxSteps {
		return "", m.fail(limit.Exceeded("templates take more than %d steps", m.maxSteps))
	}
	if err := m.ctx.Err(); err != nil {
		return "", err
	}
	// Go cannot recover from a full stack, and calls multiply the nesting of the code between them.
	const every, maxFrames = 256, 100_000
	if m.steps%every == 0 {
		if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
			return "", m.fail(limit.Exceeded("templates recurse through more than %d frames", maxFrames))
		}
	}
	return "", Charge(m, float64(size))
}

// The guards take and return a reflect.Value, which the engine passes on exactly as it was.

// SplicedWhole guards a value that is printed, copied or otherwise read to its leaves.
func (m *Meter) SplicedWhole(value reflect.Value) (reflect.Value, error) {
	if !value.IsValid() {
		return value, nil
	}
	size, err := m.sizeOf(value.Interface())
	if err != nil {
		return value, err
	}
	return value, Charge(m, size)
}

// SplicedTop guards a value of which only the top level is read.
func (m *Meter) SplicedTop(value reflect.Value) (reflect.Value, error) {
	switch inner := concrete(value); inner.Kind() {
	case reflect.Slice, reflect.Map:
		return value, Charge(m, float64(inner.Len())*itemCost)
	}
	return value, nil
}

// SplicedPieces guards a text that is cut up.
func (m *Meter) SplicedPieces(value reflect.Value) (reflect.Value, error) {
	return value, Charge(m, float64(len(textOf(value)))*itemCost/2)
}

// SplicedDocument guards a text that is parsed.
func (m *Meter) SplicedDocument(value reflect.Value) (reflect.Value, error) {
	text := textOf(value)
	pieces := 0
	for _, sign := range []string{"\n", ",", "[", "{"} {
		pieces += strings.Count(text, sign)
	}
	if err := limit.CheckYAML([]byte(text)); errors.Is(err, limit.ErrExceeded) {
		return value, m.fail(err)
	}
	return value, Charge(m, float64(len(text)+pieces*pieceCost))
}

// Argument carries a guarded argument out of its parentheses, which would turn a
// null into a missing value, and so let through what the function refuses.
type Argument struct{ value reflect.Value }

// Value returns the argument.
func (a Argument) Value() reflect.Value { return a.value }

// SplicedArgumentOf guards an argument, by the guard of that name.
func (m *Meter) SplicedArgumentOf(name string, value reflect.Value) (_ Argument, err error) {
	switch guard(name) {
	case top:
		_, err = m.SplicedTop(value)
	case pieces:
		_, err = m.SplicedPieces(value)
	case document:
		_, err = m.SplicedDocument(value)
	default:
		_, err = m.SplicedWhole(value)
	}
	return Argument{value}, err
}

func concrete(value reflect.Value) reflect.Value {
	if value.Kind() == reflect.Interface {
		return value.Elem()
	}
	return value
}

func textOf(value reflect.Value) string {
	if value = concrete(value); value.Kind() == reflect.String {
		return value.String()
	}
	return ""
}
