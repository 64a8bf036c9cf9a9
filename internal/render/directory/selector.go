package directory

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/wildcard"
)

var manifestExtensions = []string{".yaml", ".yml", ".json", ".jsonnet"}

// selector decides on a file by its path from the source's directory.
type selector struct {
	anyExtension     bool
	include, exclude func(string) bool
}

func newSelector(options spec.Directory) (selector, []string) {
	var warnings []string
	compile := func(setting, pattern string, ifUnset bool) func(string) bool {
		if pattern == "" {
			return func(string) bool { return ifUnset }
		}
		if !wildcard.IsValid(pattern) {
			warnings = append(warnings, fmt.Sprintf("The %s pattern %q is not a valid glob, and matches no file.",
				setting, pattern))
		}
		return func(file string) bool { return wildcard.Matches(pattern, file) }
	}
	s := selector{
		anyExtension: options.DisableExtensionFilter,
		include:      compile("include", options.Include, true),
		exclude:      compile("exclude", options.Exclude, false),
	}
	return s, warnings
}

func (s selector) selects(file string) bool {
	hasExtension := s.anyExtension || slices.Contains(manifestExtensions, path.Ext(file))
	return hasExtension && s.include(file) && !s.exclude(file)
}

// missesByCase reports whether a file would be selected if its extension were in lower case.
func (s selector) missesByCase(file string) bool {
	extension := path.Ext(file)
	lowered := strings.TrimSuffix(file, extension) + strings.ToLower(extension)
	return !s.selects(file) && !s.exclude(file) && s.selects(lowered)
}
