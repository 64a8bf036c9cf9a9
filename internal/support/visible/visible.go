// Package visible keeps text from a manifest from acting on a terminal, or hiding from a reader.
package visible

import (
	"fmt"
	"strings"
	"unicode"
)

// Line writes as escapes the characters that a terminal would obey or a reader would not
// see: controls, line breaks, and marks that change the direction of text.
func Line(text string) string {
	var shown strings.Builder
	for _, r := range text {
		switch {
		case r == '\t' || r >= ' ' && r < 0x7f:
			shown.WriteRune(r)
		case r == '\n':
			shown.WriteString(`\n`)
		case r == '\r':
			shown.WriteString(`\r`)
		case r <= 0x7f:
			fmt.Fprintf(&shown, `\x%02x`, r)
		case r > 0xffff && !unicode.IsGraphic(r):
			fmt.Fprintf(&shown, `\U%08x`, r)
		case !unicode.IsGraphic(r):
			fmt.Fprintf(&shown, `\u%04x`, r)
		default:
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

// Lines is Line for text that keeps its line breaks.
func Lines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}
