package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Nearest lists the few names that are spelt most like wanted, for an error message. It reorders names.
func Nearest(names []string, wanted string) string {
	const shown = 5
	distances := make(map[string]int, len(names))
	for _, name := range names {
		distances[name] = levenshtein.Distance(strings.ToLower(name), strings.ToLower(wanted), nil)
	}
	// Among equals the later name comes first, which for versions tends to be the newer.
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(distances[a]-distances[b], strings.Compare(b, a)) })
	return cmp.Or(strings.Join(names[:min(shown, len(names))], ", "), "none")
}
