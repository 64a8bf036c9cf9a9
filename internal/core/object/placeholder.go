package object

import (
	"regexp"
	"strings"
)

// What the plan shows in place of a value. A tag may follow, which changes with the value.
const (
	Sensitive = "(sensitive)"
	Generated = "(generated)"
)

// NewValue stands for a masked value that the other side of a diff does not have, where no tag can say so.
const NewValue = "(sensitive, new value)"

// NotKnown stands for a value that only a controller will have, such as that of an ExternalSecret.
const NotKnown = "(not-known)"

// WithTag returns a placeholder with its tag, if it has one.
func WithTag(placeholder, tag string) string {
	if tag == "" {
		return placeholder
	}
	return placeholder + "-" + tag[:8]
}

// Derive returns a placeholder whose tag tells it from those that were derived otherwise. The tag is a digest without
// a key, so steps must have no secret. It takes in the placeholder's former tag, and so changes when that does.
func Derive(placeholder string, steps ...string) string {
	digest := strings.TrimPrefix(Digest([]any{placeholder, steps}), digestPrefix)
	return WithTag(finalTag.ReplaceAllString(placeholder, ""), digest)
}

var finalTag = regexp.MustCompile(`-[0-9a-f]{8}$`)

// HoldsPlaceholder reports whether some of text stands for another value.
func HoldsPlaceholder(text string) bool {
	return strings.Contains(text, Sensitive) || strings.Contains(text, Generated) || strings.Contains(text, NotKnown)
}

var wholeGenerated = regexp.MustCompile(`^\(generated\)(-[0-9a-f]{8})?$`)
