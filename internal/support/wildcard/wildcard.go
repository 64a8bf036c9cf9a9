// Package wildcard matches names against the globs in Argo CD's settings and manifests.
package wildcard

import "github.com/gobwas/glob"

// Matches reports whether name matches pattern, in which * also matches dots and slashes.
// An invalid pattern matches nothing.
func Matches(pattern, name string) (matches bool) {
	defer func() {
		// The library compiles unclosed or empty braces, as in "apps{", and then panics on some names.
		if recover() != nil {
			matches = false
		}
	}()
	compiled, err := glob.Compile(pattern)
	return err == nil && compiled.Match(name)
}

// IsValid reports whether a pattern compiles.
func IsValid(pattern string) bool {
	_, err := glob.Compile(pattern)
	return err == nil
}
