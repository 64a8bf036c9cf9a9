package splice

import (
	"reflect"
	"strings"
)

// FunctionName returns the name of the template function that a method stands for.
func FunctionName(method string) string { return strings.ToLower(method[:1]) + method[1:] }

// Replacements maps the name of each template function that T replaces to the method that does so.
// Methods that start with Spliced serve the inserted code, and replace nothing.
func Replacements[T any]() map[string]string {
	methods := map[string]string{}
	for method := range reflect.TypeFor[T]().Methods() {
		if !strings.HasPrefix(method.Name, "Spliced") {
			methods[FunctionName(method.Name)] = method.Name
		}
	}
	return methods
}
