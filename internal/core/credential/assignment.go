package credential

import (
	"strings"
)

// findAssignments returns the values that a text gives to the names of credentials. The text may be a configuration
// file, a script, a command line or a URL, and need not be valid as any of them.
func findAssignments(text string) (spans []Span) {
	// One search of the whole text is far quicker than a search of each word.
	if !strings.ContainsAny(text, ":=> \t") || !hasClue(text) {
		return nil
	}
	// variable is the last name in a list of names and values, such as a container's env.
	var variable string
	var line Span
	for word := range runs(text, isNameCharacter) {
		name := word.Of(text)
		switch {
		case name == "value":
			name, variable = variable, ""
		case name != "name" && !isCredentialName(name):
			continue
		}
		if word.Start >= line.End {
			line = lineAt(text, word.Start)
		}
		value, found := assignment{text: text, line: line, name: word}.value()
		switch {
		case !found:
		case word.Of(text) == "name":
			variable = value.Of(text)
		case isCredential(name, value.Of(text)):
			spans = append(spans, value)
		}
	}
	return spans
}

func isNameCharacter(c byte) bool { return isAlphanumeric(c) || strings.IndexByte("_.-", c) >= 0 }

// lineAt returns the line that holds a position, without its line break.
func lineAt(text string, at int) Span {
	line := Span{strings.LastIndexByte(text[:at], '\n') + 1, len(text)}
	if length := strings.IndexByte(text[at:], '\n'); length >= 0 {
		line.End = at + length
	}
	return line
}

// assignment is a name in a line of a text, which may be followed by its value.
type assignment struct {
	text       string
	line, name Span
}

var (
	// A colon needs a quote before it or a space after it, since db-password:5432 is an address.
	colon  = lazy(`^(?:\\?["'][ \t]*:[ \t]*|[ \t]*:[ \t]+)`)
	equals = lazy(`^["']?\]?[ \t]*(?:=>|:=|=+)[ \t]*`)

	// The first group of each of these is a value.
	quotedValue = lazy(`^(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)'|\\"(.*?)\\")`)
	element     = lazy(`^>([^<]+)</`)
	flowValue   = lazy(`^([^\s,{}\[\]"'][^,}]*)`)
	shellWord   = lazy("^(\\$\\(.*\\)|\\$\\{[^}]*\\}|\\{\\{.*?\\}\\}|`.*`|[^\\s\"']\\S*?)[\"',;]*(?:\\s|$)")
	queryValue  = lazy(`^([^\s&"']+)`)
	listedValue = lazy(`^([^;"']+)`)
	onlyWord    = lazy(`^(\S+)\s*$`)
	restOfLine  = lazy(`^(.*\S)`)

	directive   = lazy(`(?i)(pass|password|passwd|pw)$`)
	blockHeader = lazy(`^[|>][-+\d]*\s*$`)
)

// value returns the value, without its quotes, if the name is given one.
func (a assignment) value() (Span, bool) {
	before, after := a.text[a.line.Start:a.name.Start], a.text[a.name.End:a.line.End]
	lead := strings.TrimRight(before, " \t\"'\\")
	startsLine := strings.TrimRight(lead, " \t-#") == ""

	// Most names are words of a sentence, and the patterns are slow to say so.
	if next := strings.TrimLeft(after, " \t\\\"']"); next == "" || !strings.Contains(":=", next[:1]) {
		return a.unsigned(after, startsLine)
	}
	if separator := colon().FindString(after); separator != "" {
		start := a.name.End + len(separator)
		isInFlow := strings.HasSuffix(lead, "{") || strings.HasSuffix(lead, ",")
		switch {
		case isInFlow:
			return a.match(start, quotedValue, flowValue)
		case startsLine:
			return a.scalar(start)
		}
		// Anywhere else a colon is part of a sentence.
		return Span{}, false
	}
	if separator := equals().FindString(after); separator != "" {
		start := a.name.End + len(separator)
		switch {
		case strings.HasSuffix(before, "?"), strings.HasSuffix(before, "&"):
			return a.match(start, queryValue)
		case strings.HasSuffix(before, ";"):
			return a.match(start, quotedValue, listedValue)
		case strings.HasPrefix(separator, " ") && startsLine:
			return a.match(start, quotedValue, restOfLine)
		case strings.HasSuffix(separator, "= ") && !strings.Contains(separator, " ="):
			// In a shell, this sets the variable to nothing.
			return a.match(start, quotedValue, onlyWord)
		}
		return a.match(start, quotedValue, shellWord)
	}
	return a.unsigned(after, startsLine)
}

// unsigned returns the value of an element, a flag or a directive, which neither a colon nor an equals sign precedes.
func (a assignment) unsigned(after string, startsLine bool) (Span, bool) {
	name := a.name.Of(a.text)
	start := a.line.End - len(strings.TrimLeft(after, " \t"))
	switch {
	case start == a.name.End:
		return a.match(start, element)
	case strings.HasPrefix(name, "--") && !strings.HasPrefix(a.text[start:], "-"):
		return a.match(start, quotedValue, shellWord)
	case startsLine && directive().MatchString(name):
		return a.match(start, quotedValue, onlyWord)
	}
	return Span{}, false
}

// match returns the value of the first pattern that matches the line from start.
func (a assignment) match(start int, patterns ...pattern) (Span, bool) {
	for _, one := range patterns {
		groups := one().FindStringSubmatchIndex(a.text[start:a.line.End])
		for i := 2; i < len(groups); i += 2 {
			if groups[i] >= 0 {
				return Span{start + groups[i], start + groups[i+1]}, true
			}
		}
	}
	return Span{}, false
}

// scalar returns a value in YAML, which goes on in the lines that are indented further than its name.
func (a assignment) scalar(start int) (Span, bool) {
	if quoted, isQuoted := a.match(start, quotedValue); isQuoted {
		return quoted, true
	}
	value, found := a.match(start, restOfLine)
	isCollection := found && strings.IndexByte("{[#", a.text[start]) >= 0
	if !found || isCollection {
		return Span{}, false
	}
	isBlock := blockHeader().MatchString(value.Of(a.text))
	for line := a.line; line.End < len(a.text); {
		line = lineAt(a.text, line.End+1)
		content := strings.TrimLeft(line.Of(a.text), " ")
		indent := line.End - line.Start - len(content)
		if content == "" {
			continue
		}
		if indent <= a.name.Start-a.line.Start {
			break
		}
		if isBlock {
			value.Start = line.Start + indent
			isBlock = false
		}
		value.End = line.End
	}
	return value, !isBlock
}
