package credential

import (
	"regexp"
	"sync"
)

// pattern is a regular expression that is compiled when it is first used. Terraform starts the provider three times
// for a plan, and only one of those processes masks anything.
type pattern func() *regexp.Regexp

func lazy(expression string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
