// Package chartvalue finds the Helm values that are still set, and that a new version of their chart no longer has.
// Helm passes over such a value in silence.
package chartvalue

import (
	"fmt"
	"slices"
	"strings"
)

// Key is a value that an application sets for a chart, as "<chart>: <path>".
type Key string

// KeyOf returns the key of the value at a path such as image.tag.
func KeyOf(chart, path string) Key { return Key(chart + ": " + path) }

// Usage sorts the values that an application sets. A value in a map that a chart takes whole is in neither list.
type Usage struct {
	// Known are those that their chart has. They are the chart's own words, and so hold nothing secret.
	Known []Key
	// Unknown are the outermost of those that it lacks.
	Unknown []Key
}

// Dropped returns a sentence for each unknown value that an earlier render has known.
func (u Usage) Dropped(wasKnown []Key) (sentences []string) {
	for _, key := range u.Unknown {
		// An application may have one chart twice.
		if slices.Contains(wasKnown, key) && !slices.Contains(u.Known, key) {
			chart, path, _ := strings.Cut(string(key), ": ")
			sentences = append(sentences, fmt.Sprintf("sets %s, which the chart %s no longer has", path, chart))
		}
	}
	return sentences
}
