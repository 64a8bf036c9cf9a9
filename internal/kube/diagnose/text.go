package diagnose

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const maxMessageBytes = 600

var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`) })

// line joins texts from the cluster in one line that is safe to print.
func (i inquiry) line(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return cut(strings.Join(strings.Fields(clean(strings.Join(parts, ": "), i.redact)), " "), maxMessageBytes)
}

// clean redacts text and removes what would steer a terminal.
// The removal may join the pieces of a secret, so clean then redacts again.
func clean(text string, redact func(string) string) string {
	text = redact(text)
	printable := strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf) {
			return -1
		}
		return r
	}, colours().ReplaceAllString(text, ""))
	if printable == text {
		return text
	}
	return redact(printable)
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "..."
}
