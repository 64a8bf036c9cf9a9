package diff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	// longLine is the length from which a line is cut around its changes.
	longLine = 300
	// margin is how many characters stay on each side of a cut.
	margin = 40
)

// Counterparts returns, by the position of a removed line, that of the added line which takes its place.
func (d Diff) Counterparts() map[int]int {
	pairs := map[int]int{}
	for start := 0; start < len(d); start++ {
		middle := start
		for middle < len(d) && d[middle].Op == '-' {
			middle++
		}
		end := middle
		for end < len(d) && d[end].Op == '+' {
			end++
		}
		added := map[string]int{}
		for j := middle; j < end; j++ {
			added[d[j].head()] = j
		}
		for i := start; i < middle; i++ {
			if middle-start == end-middle {
				pairs[i] = middle + i - start
			} else if j, found := added[d[i].head()]; found {
				pairs[i] = j
				delete(added, d[i].head())
			}
		}
		start = max(start, end-1)
	}
	return pairs
}

// head is a line's key, or else how it starts.
func (l Line) head() string {
	key, _, _ := strings.Cut(l.Text, ": ")
	return key[:min(len(key), margin)]
}

// Shortened returns the Diff without the long stretches that a line shares with its counterpart.
func (d Diff) Shortened() Diff {
	short := slices.Clone(d)
	for i, j := range d.Counterparts() {
		if min(len(d[i].Text), len(d[j].Text)) > longLine {
			short[i].Text, short[j].Text = aroundChanges(d[i].Text, d[j].Text)
		}
	}
	return short
}

// word is bounded, so that a change in a text without breaks, such as base64, is found too.
var word = regexp.MustCompile(`(?s)\w{1,16}|.`)

func aroundChanges(before, after string) (string, string) {
	a, b := word.FindAllString(before, -1), word.FindAllString(after, -1)
	var was, now strings.Builder
	done := 0
	for _, edit := range edits(a, b) {
		shared := withoutMiddle(strings.Join(a[done:edit.Start], ""))
		was.WriteString(shared + strings.Join(a[edit.Start:edit.End], ""))
		now.WriteString(shared + strings.Join(b[edit.ReplStart:edit.ReplEnd], ""))
		done = edit.End
	}
	shared := withoutMiddle(strings.Join(a[done:], ""))
	return was.String() + shared, now.String() + shared
}

func withoutMiddle(text string) string {
	runes := []rune(text)
	if len(runes) <= 4*margin {
		return text
	}
	start, end := string(runes[:margin]), string(runes[len(runes)-margin:])
	return fmt.Sprintf("%s… (%d unchanged) …%s", start, len(runes)-2*margin, end)
}
