package splice

import "strings"

// Spaces separate the words of an action.
const Spaces = " \t\r\n"

// EndOfCode finds what the parser does not record: where valid code that begins
// at start ends. That is at the end of its action or its parentheses, or at one
// of the stops outside inner parentheses, and before any space.
func EndOfCode(text string, start int, stops string) int {
	end, depth := start, 0
	for i := start; i < len(text); i++ {
		c := text[i]
		isSpace := strings.IndexByte(Spaces, c) >= 0
		switch {
		case strings.HasPrefix(text[i:], "}}"), isSpace && strings.HasPrefix(text[i+1:], "-}}"):
			return end
		case depth == 0 && (c == ')' || strings.IndexByte(stops, c) >= 0):
			return end
		case isSpace:
			continue
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == '"' || c == '\'' || c == '`':
			i = closingQuote(text, i)
		}
		end = i + 1
	}
	return end
}

func closingQuote(text string, opening int) int {
	quote := text[opening]
	i := opening + 1
	for ; text[i] != quote; i++ {
		if text[i] == '\\' && quote != '`' {
			i++
		}
	}
	return i
}
