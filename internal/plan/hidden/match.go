package hidden

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// counterparts returns what standing has in the place of each of some texts that rendered has. It finds nothing for
// a text unless what is around it is the same in both: the whole field or, failing that, its line.
func counterparts(rendered, standing string, texts []string) map[string]string {
	// Charts encode a value for a Secret, and some do so twice.
	for rendered != "" && standing != "" {
		present := slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
			return !strings.Contains(rendered, text)
		})
		if len(present) > 0 {
			if found := match(rendered, standing, present); found != nil {
				return found
			}
			return matchLines(rendered, standing, present)
		}
		rendered = decoded(rendered)
		standing = decoded(standing)
	}
	return nil
}

// matchLines matches each line of rendered that fits exactly one line of standing.
func matchLines(rendered, standing string, texts []string) map[string]string {
	all := map[string]string{}
	for line := range strings.SplitSeq(rendered, "\n") {
		// A line that starts with a value would fit any other.
		if _, at := firstOf(texts, strings.TrimSpace(line)); at <= 0 {
			continue
		}
		var fits []map[string]string
		for other := range strings.SplitSeq(standing, "\n") {
			if found := match(line, other, texts); found != nil {
				fits = append(fits, found)
			}
		}
		if len(fits) == 1 {
			maps.Copy(all, fits[0])
		}
	}
	return all
}

// match returns nil unless standing is rendered with other values in the place of the texts.
func match(rendered, standing string, texts []string) map[string]string {
	found := map[string]string{}
	for text, at := firstOf(texts, rendered); at >= 0; text, at = firstOf(texts, rendered) {
		if !strings.HasPrefix(standing, rendered[:at]) {
			return nil
		}
		rendered = rendered[at+len(text):]
		standing = standing[at:]
		// The last value reaches up to the text after it.
		length := len(standing) - len(rendered)
		if _, next := firstOf(texts, rendered); next >= 0 {
			length = lengthLike(text, standing)
		}
		if length <= 0 || length > len(standing) {
			return nil
		}
		value := standing[:length]
		hasOtherLines := strings.Contains(strings.TrimSpace(value), "\n") && !strings.Contains(text, "\n")
		if hasOtherLines || !utf8.ValidString(value) {
			return nil
		}
		found[text] = value
		standing = standing[length:]
	}
	if rendered != standing {
		return nil
	}
	return found
}

// lengthLike returns the length of the value at the start of standing that is like text. A PEM block ends with the
// same line, and any other value has the same length.
func lengthLike(text, standing string) int {
	if !strings.HasPrefix(text, pemStart) {
		return len(text)
	}
	lastLine := text[max(strings.LastIndex(text, "-----END"), 0):]
	if at := strings.Index(standing, lastLine); at >= 0 {
		return at + len(lastLine)
	}
	return 0
}

const pemStart = "-----BEGIN "

// firstOf returns the one of texts that comes first within another, and its position, or -1.
func firstOf(texts []string, within string) (first string, position int) {
	position = -1
	for _, text := range texts {
		if at := strings.Index(within, text); at >= 0 && (position < 0 || at < position) {
			first = text
			position = at
		}
	}
	return first, position
}
