// Package spelling finds the names that a user may have meant, for error messages.
package spelling

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest lists the few names that are spelt most like a word. It reorders names.
func Nearest(names []string, word string) string {
	const shown = 5
	distances := make(map[string]int, len(names))
	for _, name := range names {
		distances[name] = distance(name, word)
	}
	// Among equals the later name comes first, which for versions tends to be the newer.
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(distances[a]-distances[b], strings.Compare(b, a)) })
	return cmp.Or(strings.Join(names[:min(shown, len(names))], ", "), "none")
}

// Meant returns the first of the names that are nearest to a word, or "" if even those differ by more than a typo.
func Meant(names []string, word string) (meant string) {
	// Two edits turn one short word into another.
	const lettersPerEdit, mostEdits = 3, 2
	fewest := min(len(word)/lettersPerEdit, mostEdits) + 1
	for _, name := range names {
		if edits := distance(name, word); edits < fewest {
			meant, fewest = name, edits
		}
	}
	return meant
}

// distance counts edits. Case and underscores count for none, so camelCase matches its snake_case.
// Two letters that have changed places count for one.
func distance(a, b string) int {
	a, b = bare(a), bare(b)
	edits := levenshtein.Distance(a, b, nil)
	if edits == 2 && slices.Equal(sortedLetters(a), sortedLetters(b)) {
		return 1
	}
	return edits
}

func bare(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func sortedLetters(word string) []rune { return slices.Sorted(slices.Values([]rune(word))) }
