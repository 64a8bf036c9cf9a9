// Package diff compares two objects line by line, as YAML.
package diff

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Diff is the lines of an object that change, with some around them.
type Diff []Line

// Line is one line of a Diff. Its Op is '+', '-', ' ', or '@' for the field that the next lines change.
type Line struct {
	Op   byte
	Text string

	// These are as in its yamlLine.
	within   string
	isInText bool
}

// IsChange reports whether the line is added or removed.
func (l Line) IsChange() bool { return l.Op == '+' || l.Op == '-' }

// Options choose what a Diff holds.
type Options struct {
	// Context is the number of unchanged lines around a change.
	Context     int
	IgnoreLines []*regexp.Regexp
}

// Objects gives an object that only one side has in full, and nil if no line that counts differs.
func Objects(before, after *unstructured.Unstructured, options Options) Diff {
	was, now := mapsWithDocuments(before.Object, after.Object)
	a, b := yamlLines(was), yamlLines(now)
	isOneSided := len(a) == 0 || len(b) == 0
	var all Diff
	add := func(op byte, lines []yamlLine) {
		for _, line := range lines {
			matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(line.text) }
			isIgnored := op != ' ' && !isOneSided && slices.ContainsFunc(options.IgnoreLines, matches)
			if !isIgnored {
				all = append(all, Line{op, line.text, line.within, line.isInText})
			} else if op == '+' {
				all = append(all, Line{' ', line.text, line.within, line.isInText})
			}
		}
	}
	done := 0
	for _, edit := range edits(texts(a), texts(b)) {
		add(' ', a[done:edit.Start])
		add('-', a[edit.Start:edit.End])
		add('+', b[edit.ReplStart:edit.ReplEnd])
		done = edit.End
	}
	add(' ', a[done:])
	if isOneSided {
		return all
	}
	return all.hunks(options.Context)
}

func texts(lines []yamlLine) []string {
	all := make([]string, len(lines))
	for i, line := range lines {
		all[i] = line.text
	}
	return all
}

// edits looks again into a long replacement: past a hundred edits, the library gives up on the middle of its input.
func edits(a, b []string) []lcs.Diff {
	var all []lcs.Diff
	for _, edit := range lcs.DiffLines(a, b) {
		from, to := a[edit.Start:edit.End], b[edit.ReplStart:edit.ReplEnd]
		if len(from) < 2 || len(to) < 2 || len(from)+len(to) == len(a)+len(b) {
			all = append(all, edit)
			continue
		}
		for _, part := range edits(from, to) {
			all = append(all, lcs.Diff{
				Start: edit.Start + part.Start, End: edit.Start + part.End,
				ReplStart: edit.ReplStart + part.ReplStart, ReplEnd: edit.ReplStart + part.ReplEnd,
			})
		}
	}
	return all
}

func (d Diff) hunks(context int) Diff {
	var hunks Diff
	done := 0
	for i, line := range d {
		if !line.IsChange() {
			continue
		}
		start := max(done, i-context)
		if start > done || len(hunks) == 0 {
			hunks = append(hunks, Line{Op: '@', Text: line.within})
		}
		end := i + 1
		for end < len(d) && end-i <= context && !d[end].IsChange() {
			end++
		}
		hunks = append(hunks, d[start:end]...)
		done = end
	}
	return hunks
}

// Essence is equal for two diffs that change the same fields in the same way, in whichever namespace. In a text,
// the lines around a change must be equal too, since only they say what it is about.
func (d Diff) Essence() string {
	var text strings.Builder
	for _, line := range d {
		isNamespace := line.within == "metadata" && strings.HasPrefix(line.Text, "  namespace: ")
		if line.isInText || line.IsChange() && !isNamespace {
			text.WriteString(string(line.Op) + line.within + "\n" + line.Text + "\n")
		}
	}
	return text.String()
}

// Count returns the number of lines that have an Op.
func (d Diff) Count(op byte) (n int) {
	for _, line := range d {
		if line.Op == op {
			n++
		}
	}
	return n
}
