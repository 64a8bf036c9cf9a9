package intercept

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/Masterminds/sprig/v3"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

const plainPlaceholder = "(generated)"

var sprigFunctions = sprig.GenericFuncMap()

// IsSprigFunction reports whether name is that of a function, and so no secret.
func IsSprigFunction(name string) bool { return sprigFunctions[name] != nil }

// generate returns what a Sprig function gave when the call was first made, or,
// in a shown render, what standIn makes of the placeholder.
func generate[T any](c *site, standIn func(placeholder string) T, function string, arguments ...any) (T, error) {
	s := c.session
	s.usage.Generated = true
	call := c.nextCall(function, arguments)
	switch {
	case s.host.Generator == nil:
		return standIn(plainPlaceholder), nil
	case !s.host.Real:
		return standIn(s.host.Generator.Placeholder(call)), nil
	}

	var value T
	var refusal error
	kept, err := s.host.Generator.Keep(call, func() (json.RawMessage, error) {
		var made T
		if made, refusal = callSprig[T](function, arguments...); refusal != nil {
			// Sprig's message can quote an argument, which the generator must not see.
			return nil, errors.New(function + " refused its arguments")
		}
		return json.Marshal(made)
	})
	switch {
	case refusal != nil:
		return value, refusal
	case err != nil:
		return value, s.fail(hint.With(fmt.Errorf("keeping the value of %s: %w", function, err), "Apply again."))
	case json.Unmarshal(kept, &value) != nil:
		return value, s.fail(hint.With(fmt.Errorf("the kept value of %s is damaged", function),
			"Change rotate_generated to regenerate the values."))
	}
	return value, nil
}

// callSprig goes through reflection, as Sprig does not export its type of certificate.
func callSprig[T any](function string, arguments ...any) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	callee := reflect.ValueOf(sprigFunctions[function])
	in := make([]reflect.Value, len(arguments))
	for i, argument := range arguments {
		in[i] = reflect.ValueOf(argument).Convert(callee.Type().In(i))
	}
	out := callee.Call(in)
	if len(out) > 1 && !out[1].IsNil() {
		return result, out[1].Interface().(error)
	}
	return out[0].Convert(reflect.TypeFor[T]()).Interface().(T), nil
}

func (c *site) generateText(function string, arguments ...any) (string, error) {
	return generate(c, func(placeholder string) string { return placeholder }, function, arguments...)
}

// numberOf lets a stand-in that is no text vary as its placeholder does.
func numberOf(placeholder string) uint64 {
	digest := sha256.Sum256([]byte(placeholder))
	return binary.BigEndian.Uint64(digest[:])
}
