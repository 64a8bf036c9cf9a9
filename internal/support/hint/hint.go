// Package hint attaches a next step to an error, so that the package which
// knows the cause also says what to do about it.
package hint

import (
	"errors"
	"fmt"
	"strings"
)

// IfDestroyStopped starts the last paragraph of a plan's error. A report leaves that paragraph out.
const IfDestroyStopped = "If this has stopped a destroy"

type hinted struct {
	error
	next string
}

func (h hinted) Unwrap() error { return h.error }

// With returns err with a next step, written as whole sentences. A step that err
// already has is kept, since it was given closer to the cause. A nil err stays nil.
func With(err error, format string, args ...any) error {
	if err == nil || Of(err) != "" {
		return err
	}
	return hinted{err, fmt.Sprintf(format, args...)}
}

// Of returns the next step for err, or "" if it has none.
func Of(err error) string {
	var h hinted
	if errors.As(err, &h) {
		return h.next
	}
	return ""
}

// Split takes joined errors apart, since each may have its own next step.
func Split(err error) []error {
	joined, isJoined := err.(interface{ Unwrap() []error }) //nolint:errorlint // Only the outermost error is meant.
	if !isJoined {
		return []error{err}
	}
	// fmt.Errorf with several %w also wraps a list, but makes one sentence of it.
	isOneSentence := len(joined.Unwrap()) > 1 && !strings.Contains(err.Error(), "\n")
	if isOneSentence {
		return []error{err}
	}
	var all []error
	for _, one := range joined.Unwrap() {
		all = append(all, Split(one)...)
	}
	return all
}
