package report

import (
	"path"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// Kinds are globs of kinds, with or without their group, such as ConfigMap or *.cert-manager.io.
type Kinds []string

// Match reports whether one of the globs is for an object, in any letter case.
func (k Kinds) Match(id object.ID) bool {
	return slices.ContainsFunc(k, func(glob string) bool {
		return matchesAny([]string{strings.ToLower(glob)}, strings.ToLower(id.Kind), strings.ToLower(id.GroupKind().String()))
	})
}

func matchesAny(globs []string, names ...string) bool {
	for _, glob := range globs {
		for _, name := range names {
			if matched, _ := path.Match(glob, name); matched {
				return true
			}
		}
	}
	return false
}
