package diff

import (
	"regexp"
	"slices"
	"strings"
)

// leastRepeats is the number of hunks with the same change from which only the first is shown.
const leastRepeats = 4

// listItem is the part of a field's path that names an item of a list.
var listItem = regexp.MustCompile(`\[[^\]]*\]`)

// WithoutRepeats shows once a change that many items of a list have, such as the panels of a dashboard.
// The heading of the hunk that stays names the other items.
func (d Diff) WithoutRepeats() (rest Diff) {
	hunks := d.split()
	keys := make([]string, len(hunks))
	places := map[string][]string{}
	for i, hunk := range hunks {
		keys[i] = hunk.repeatKey()
		places[keys[i]] = append(places[keys[i]], hunk[0].Text)
	}
	isShown := map[string]bool{}
	for i, hunk := range hunks {
		same := places[keys[i]]
		areDistinct := len(slices.Compact(slices.Sorted(slices.Values(same)))) == len(same)
		switch {
		case keys[i] == "" || len(same) < leastRepeats || !areDistinct:
			rest = append(rest, hunk...)
		case !isShown[keys[i]]:
			isShown[keys[i]] = true
			rest = append(rest, Line{Op: '@', Text: headingOf(same)})
			rest = append(rest, hunk[1:]...)
		}
	}
	return rest
}

// split returns the hunks, each with its heading.
func (d Diff) split() (hunks []Diff) {
	for i, line := range d {
		if i == 0 || line.Op == '@' {
			hunks = append(hunks, nil)
		}
		hunks[len(hunks)-1] = append(hunks[len(hunks)-1], line)
	}
	return hunks
}

// repeatKey is equal for hunks that make the same change in different items of a list. It is empty for a hunk whose
// heading does not say where all of its changes are.
func (d Diff) repeatKey() string {
	if d[0].Op != '@' {
		return ""
	}
	var key strings.Builder
	key.WriteString(listItem.ReplaceAllLiteralString(d[0].Text, "[]"))
	for _, line := range d {
		if !line.IsChange() {
			continue
		}
		if line.isInText || line.within != d[0].Text {
			return ""
		}
		key.WriteString("\n" + string(line.Op) + line.Text)
	}
	return key.String()
}

// headingOf names the first place in full, and the others from the first list in which any of them differs.
func headingOf(places []string) string {
	start := 0
	for _, item := range listItem.FindAllStringIndex(places[0], -1) {
		differs := func(place string) bool { return !strings.HasPrefix(place, places[0][:item[0]]) }
		if !slices.ContainsFunc(places, differs) {
			start = item[0]
		}
	}
	var others []string
	for _, place := range places[1:] {
		others = append(others, place[start:])
	}
	return places[0] + ", and the same in " + strings.Join(others, ", ")
}
