// Package credential finds the parts of a text that a plan must not print: what is plainly a credential, what may be
// a hash of one, and secrets that are known.
//
// Find and FindHashes go by names and shapes alone. If they compared a text with the real secrets, whoever can change
// a manifest could test guesses, by watching which of them get masked.
package credential

import (
	"cmp"
	"encoding/base64"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// Span is the part text[Start:End] of a text.
type Span struct{ Start, End int }

// Of returns that part of text.
func (s Span) Of(text string) string { return text[s.Start:s.End] }

func whole(text string) []Span { return []Span{{0, len(text)}} }

// Merge sorts spans, and joins those that overlap.
func Merge(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	var merged []Span
	for _, span := range spans {
		if last := len(merged) - 1; last >= 0 && span.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}

// Find returns the credentials in a value. name is its key, the name of its variable or its flag, and may be empty.
func Find(name, value string) []Span {
	if isCredential(name, value) {
		return whole(value)
	}
	if decoded, isEncoded := decodeText(value); isEncoded && len(Find("", decoded)) > 0 {
		return whole(value)
	}
	return Merge(slices.Concat(findShapes(value), findAssignments(value)))
}

// shapes are the credentials that need no name. The first group of a pattern is the credential.
// A text without the clue has no match, which is far quicker to see.
var shapes = []struct {
	clue    string
	pattern pattern
}{
	{"PRIVATE KEY", lazy(`(?s)(-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [A-Z0-9 ]+-----|$))`)},
	{"AGE-SECRET-KEY-", lazy(`(AGE-SECRET-KEY-\w+)`)},
	// A URL's password may have an unescaped @ or slash. Digits and a slash are a port and a path.
	{"@", lazy(`://[^\s:/"'\[]*:((?:/|\d*[^\s"/\d])[^\s"]*|\d+)@`)},
	// A long user name with no password is a token.
	{"@", lazy(`https?://([\w-]{20,})@`)},
	{"@tcp(", lazy(`\w:([^\s"]+)@tcp\(`)},
	{"Bearer ", lazy(`Bearer ([\w.~+/=-]{16,})`)},
	{"eyJ", lazy(`\b(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+)`)},
	{"hooks.slack.com", lazy(`hooks\.slack\.com/services/([\w/]+)`)},
}

func findShapes(text string) (spans []Span) {
	for _, shape := range shapes {
		if !strings.Contains(text, shape.clue) {
			continue
		}
		for _, match := range shape.pattern().FindAllStringSubmatchIndex(text, -1) {
			if span := (Span{match[2], match[3]}); !isReference(span.Of(text)) {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

// decodeText returns the text that value is in base64, if it is one.
func decodeText(value string) (text string, isEncoded bool) {
	const shortest = 16
	if len(value) < shortest || strings.ContainsAny(value, " .-") {
		return "", false
	}
	decoded, err := base64.StdEncoding.DecodeString(value)
	return string(decoded), err == nil && utf8.Valid(decoded)
}

// runs yields the longest parts of text that have only members.
func runs(text string, isMember func(byte) bool) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for end := 0; end < len(text); end++ {
			start := end
			for end < len(text) && isMember(text[end]) {
				end++
			}
			if end > start && !yield(Span{start, end}) {
				return
			}
		}
	}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func isAlphanumeric(c byte) bool { return isDigit(c) || isLetter(c) }
