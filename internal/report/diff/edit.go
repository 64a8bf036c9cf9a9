package diff

import (
	"regexp"
	"slices"
	"strings"
)

// Edit is a part of a Diff that makes sense alone: the change of one label or annotation, or else a run of
// changed lines.
type Edit struct {
	// Key is equal for two edits that change the same field in the same way.
	Key string
	// IsVersion marks a label or an annotation that only goes to another version.
	IsVersion bool
	// IsInText marks lines of a string, which make no sense without those around them.
	IsInText bool
	// at holds the positions of its lines.
	at []int
}

// Edits takes the Diff of an object that both sides have apart.
func (d Diff) Edits() (edits []Edit) {
	for start := 0; start < len(d); start++ {
		var rest []int
		labels := map[string]int{}
		for ; start < len(d) && d[start].IsChange(); start++ {
			label := d[start].label()
			i, isKnown := labels[label]
			switch {
			case label == "":
				rest = append(rest, start)
			case isKnown:
				edits[i].at = append(edits[i].at, start)
				areVersions := d[edits[i].at[0]].hasVersionNumber() && d[start].hasVersionNumber()
				edits[i].IsVersion = namesVersion(label) && areVersions
			default:
				labels[label] = len(edits)
				edits = append(edits, Edit{at: []int{start}})
			}
		}
		if rest != nil {
			edits = append(edits, Edit{at: rest, IsInText: d[rest[0]].isInText})
		}
	}
	for i, edit := range edits {
		edits[i].Key = d.Only(edit).Essence()
	}
	return edits
}

// label returns the place and the key of a line that is one label or annotation, and else "".
func (l Line) label() string {
	isLabel := strings.HasSuffix(l.within, "metadata.labels") || strings.HasSuffix(l.within, "metadata.annotations")
	key, value, _ := strings.Cut(l.Text, ": ")
	opensBlock := strings.HasPrefix(value, "|") || strings.HasPrefix(value, "#")
	if !isLabel || opensBlock {
		return ""
	}
	return l.within + " " + strings.TrimSpace(key)
}

// namesVersion knows keys such as helm.sh/chart, app.kubernetes.io/version and controller-gen.kubebuilder.io/version.
func namesVersion(label string) bool {
	name := label[strings.LastIndexAny(label, "/ ")+1:]
	return slices.Contains([]string{"chart", "version", "chart-version", "app-version"}, name)
}

var versionNumber = regexp.MustCompile(`: .*\d\.\d`)

// hasVersionNumber tells the label "version: 1.2.0" from "version: v2" and "version: canary", which route traffic.
func (l Line) hasVersionNumber() bool { return versionNumber.MatchString(l.Text) }

// Only returns some edits, each field under its heading and with no lines around it.
func (d Diff) Only(edits ...Edit) (only Diff) {
	var heading string
	for i, edit := range edits {
		if within := d[edit.at[0]].within; i == 0 || within != heading {
			heading = within
			only = append(only, Line{Op: '@', Text: heading})
		}
		for _, at := range edit.at {
			only = append(only, d[at])
		}
	}
	return only
}

// Without returns the Diff as if some edits had been made before, or nil if it has no others.
func (d Diff) Without(edits []Edit, context int) (rest Diff) {
	isMade := map[int]bool{}
	for _, edit := range edits {
		for _, at := range edit.at {
			isMade[at] = true
		}
	}
	var hunk Diff
	for i, line := range d {
		switch {
		case line.Op == '@':
			rest = append(rest, hunk.hunks(context)...)
			hunk = nil
		case !isMade[i]:
			hunk = append(hunk, line)
		case line.Op == '+':
			hunk = append(hunk, Line{' ', line.Text, line.within, line.isInText})
		}
	}
	return append(rest, hunk.hunks(context)...)
}
