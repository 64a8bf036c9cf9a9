package hint

import (
	"errors"
	"fmt"
)

// examples is how many errors of one group Abridge keeps.
const examples = 3

type alike struct {
	error
	group string
}

func (a alike) Unwrap() error { return a.error }

// Alike marks err as one of many that may have a single cause, such as the objects of a chart that has another owner.
// group goes on from "12 more", and is the same for all of them.
func Alike(err error, group string) error { return alike{err, group} }

// Abridge keeps the first few errors of each group that Alike has marked, and puts a count in place of the rest.
func Abridge(errs []error) []error {
	total := map[string]int{}
	for _, err := range errs {
		total[groupOf(err)]++
	}
	var kept []error
	seen := map[string]int{}
	for _, err := range errs {
		group := groupOf(err)
		seen[group]++
		rest := total[group] - examples
		isWhole := group == "" || rest < 2
		switch {
		case isWhole || seen[group] <= examples:
			kept = append(kept, err)
		case seen[group] == examples+1:
			kept = append(kept, hinted{fmt.Errorf("%d more %s", rest, group), Of(err)})
		}
	}
	return kept
}

func groupOf(err error) string {
	var marked alike
	if errors.As(err, &marked) {
		return marked.group
	}
	return ""
}
