package format

import (
	"fmt"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/diff"
)

// Text is for a terminal or a log. Every line that has text from a manifest starts with a
// mark or four spaces, so that it cannot end a code fence which a tool puts around the report.
type Text struct{ Colour bool }

const bold, red, green, yellow, cyan = "1", "31", "32", "33", "36"

func (t Text) paint(colour, text string) string {
	if !t.Colour || colour == "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

var signColours = map[string]string{"+": green, "-": red, "!": yellow, "~": yellow, "@": cyan}

var toneColours = map[string]string{"danger": bold + ";" + red, "warning": bold + ";" + yellow}

func (t Text) write(v *view) string {
	var out strings.Builder
	out.WriteString(t.paint(bold, clipped(v.Title)) + "\n\n")
	for _, tally := range v.Summary {
		fmt.Fprintf(&out, "%s: %s\n", tally.Label, tally.Counts)
	}
	for _, fact := range v.Facts {
		out.WriteString(t.list(fact, bold))
	}
	for _, alert := range v.Alerts {
		out.WriteString(t.list(alert, toneColours[alert.Tone]))
	}
	if len(v.Outline) > 0 {
		out.WriteString("\n" + t.paint(bold, "Tree") + "\n")
	}
	for _, b := range v.Outline {
		out.WriteString("  " + t.paint(signColours[sign(b.Action)], sign(b.Action)+" "+b.line()) + "\n")
	}
	for _, s := range v.Sections {
		if len(s.Entries) > 0 {
			out.WriteString(t.heading(s))
		}
		for _, e := range s.Entries {
			out.WriteString(t.entry(e))
		}
	}
	for _, l := range v.Lists {
		out.WriteString(t.list(l, bold))
	}
	if v.LeftOut != nil {
		out.WriteString(t.list(*v.LeftOut, bold))
	}
	return out.String()
}

func (t Text) size(e *entry) (size, heading int) { return len(t.entry(e)), len(t.heading(e.Section)) }

// line is an application's line in the outline.
func (b *branch) line() string {
	line := strings.Repeat("  ", b.Depth) + clipped(b.Name())
	if b.Kind != "" {
		line += " [" + b.Kind + "]"
	}
	if status := b.status(); status != "" {
		line += ": " + clipped(status)
	}
	return line
}

func (t Text) list(l list, colour string) string {
	var out strings.Builder
	out.WriteString("\n" + t.paint(colour, l.Title) + "\n")
	for _, item := range l.Items {
		out.WriteString("    " + strings.TrimSpace(clipped(item.Subject)+" "+clipped(item.Text)) + "\n")
	}
	if l.More > 0 && len(l.Items) > 0 {
		fmt.Fprintf(&out, "    and %d more\n", l.More)
	}
	return out.String()
}

func (t Text) heading(s *section) string {
	if s.Branch == nil {
		members := s.Members
		members.Title = "=== " + members.Title
		return t.list(members, bold)
	}
	return "\n" + t.paint(bold, "=== "+clipped(s.Branch.Label)+": "+s.Branch.Counts) + "\n"
}

func (t Text) entry(e *entry) string {
	var out strings.Builder
	title := fmt.Sprintf("%s %s: %s, %s", sign(e.Action), clipped(e.ID.String()), e.Action, clipped(e.Note))
	title = strings.TrimSuffix(title, ", ")
	if !e.IsEdit {
		out.WriteString("\n  " + t.paint(bold+";"+signColours[sign(e.Action)], title))
	}
	out.WriteString("\n")
	writeDiff := func(d diff.Diff) {
		for _, line := range d {
			out.WriteString("    " + t.paint(signColours[string(line.Op)], unified(line)) + "\n")
		}
	}
	if e.Drift != nil {
		out.WriteString("    " + driftTitle(e.Change) + ":\n")
		for _, sentence := range e.Drift {
			out.WriteString("      " + clipped(sentence) + "\n")
		}
		writeDiff(e.DriftDiff)
	}
	if title := diffTitle(e.Change); title != "" {
		out.WriteString("    " + title + ":\n")
	}
	writeDiff(e.Diff)
	return out.String()
}
