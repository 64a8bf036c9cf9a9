package format

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/diff"
)

// Markdown is for a comment on a pull request.
type Markdown struct{}

// CommentLimit is the most characters that GitHub takes in a comment.
const CommentLimit = 65_536

func (m Markdown) write(v *view) string {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n\n", prose(v.Title))
	for _, tally := range v.Summary {
		fmt.Fprintf(&out, "- **%s:** %s\n", tally.Label, tally.Counts)
	}
	for _, fact := range v.Facts {
		out.WriteString(m.fact(fact))
	}
	for _, alert := range v.Alerts {
		kind := map[string]string{"danger": "CAUTION", "warning": "WARNING"}[alert.Tone]
		fmt.Fprintf(&out, "\n> [!%s]\n> **%s**\n%s", kind, alert.Title, m.items(alert, "> "))
	}
	var outline []string
	for _, b := range v.Outline {
		// A diff fence colours lines that start with +, - and !.
		sign := strings.Replace(sign(b.Action), "~", "!", 1)
		outline = append(outline, sign+" "+b.line())
	}
	out.WriteString(fenced(outline))
	for _, s := range v.Sections {
		if len(s.Entries) > 0 {
			out.WriteString(m.section(s, s.Entries))
		}
	}
	for _, l := range v.Lists {
		fmt.Fprintf(&out, "\n**%s**\n%s", l.Title, m.items(l, ""))
	}
	if v.LeftOut != nil {
		fmt.Fprintf(&out, "\n> [!NOTE]\n> **%s**\n%s", v.LeftOut.Title, m.items(*v.LeftOut, "> "))
	}
	return out.String()
}

func (m Markdown) size(e *entry) (size, heading int) {
	if e.Section.Branch == nil {
		return len(m.section(e.Section, []*entry{e})), 0
	}
	return len(m.entry(e)), len(m.section(e.Section, nil))
}

// fact puts a list in one line, so that the alerts stay near the top. Only a few images get a line each.
func (m Markdown) fact(l list) string {
	const mostLines = 8
	if l.Title == imagesTitle && len(l.Items) > 1 && len(l.Items) <= mostLines {
		return "- **" + l.Title + ":**\n" + m.items(l, "  ")
	}
	var texts []string
	for _, item := range l.Items {
		texts = append(texts, strings.TrimSpace(code(item.Subject)+" "+prose(item.Text)))
	}
	if l.More > 0 {
		texts = append(texts, fmt.Sprintf("%d more", l.More))
	}
	return "- **" + l.Title + ":** " + strings.Join(texts, "; ") + "\n"
}

func (Markdown) items(l list, prefix string) string {
	var out strings.Builder
	for _, item := range l.Items {
		out.WriteString(prefix + "- " + strings.TrimSpace(code(item.Subject)+" "+prose(item.Text)) + "\n")
	}
	if l.More > 0 && len(l.Items) > 0 {
		fmt.Fprintf(&out, "%s- and %d more\n", prefix, l.More)
	}
	return out.String()
}

func (m Markdown) section(s *section, entries []*entry) string {
	var out strings.Builder
	if s.Branch == nil && entries[0].IsEdit {
		fmt.Fprintf(&out, "\n<details><summary><b>%s</b>: %s</summary>\n\n%s",
			s.Members.Title, codeElement(entries[0].Diff[0].Text), m.items(s.Members, ""))
	} else if s.Branch == nil {
		fmt.Fprintf(&out, "\n<details><summary><b>%s</b>: %s %s</summary>\n\n%s",
			s.Members.Title, codeElement(entries[0].ID.Kind), entries[0].Action, m.items(s.Members, ""))
	} else {
		fmt.Fprintf(&out, "\n<details><summary>%s: %s</summary>\n", codeElement(s.Branch.Label), s.Branch.Counts)
	}
	for _, e := range entries {
		out.WriteString(m.entry(e))
	}
	if len(s.Shared) > 0 {
		fmt.Fprintf(&out, "\nShown apart, with the same in other objects: %s.\n", plural(len(s.Shared), "more change"))
	}
	return out.String() + "\n</details>\n"
}

func (m Markdown) entry(e *entry) string {
	if e.IsEdit {
		return fenced(linesOf(e.Diff))
	}
	var out strings.Builder
	subject := strings.TrimSuffix(code(e.ID.String())+": "+prose(e.Note), ": ")
	fmt.Fprintf(&out, "\n**%s** %s\n", capitalised(string(e.Action)), subject)
	if e.Drift != nil {
		fmt.Fprintf(&out, "\n%s:\n", driftTitle(e.Change))
		for _, sentence := range e.Drift {
			out.WriteString("- " + prose(sentence) + "\n")
		}
		out.WriteString(fenced(linesOf(e.DriftDiff)))
	}
	if title := diffTitle(e.Change); title != "" {
		out.WriteString("\n" + title + ":\n")
	}
	return out.String() + fenced(linesOf(e.Diff))
}

func linesOf(d diff.Diff) []string {
	lines := make([]string, len(d))
	for i, line := range d {
		lines[i] = unified(line)
	}
	return lines
}

func capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// fenced uses a fence that is longer than any in the lines.
func fenced(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	body := strings.Join(lines, "\n")
	longest, run := 2, 0
	for i := range len(body) {
		run++
		if body[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return "\n" + fence + "diff\n" + body + "\n" + fence + "\n"
}

// code sets text apart where nothing is a link, a mention or markup.
func code(text string) string {
	if text == "" {
		return ""
	}
	if strings.ContainsAny(text, "`<") {
		return codeElement(text)
	}
	return "`" + clipped(text) + "`"
}

// codeElement is code for use within HTML too. Markdown still applies within the element, so its marks are entities.
func codeElement(text string) string {
	var out strings.Builder
	for _, r := range clipped(text) {
		startsLink := r == '.' && strings.EqualFold(out.String()[max(0, out.Len()-3):], "www")
		if strings.ContainsRune("`<>&|$\\*_[]~!#@:\"'{}", r) || startsLink {
			fmt.Fprintf(&out, "&#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return "<code>" + out.String() + "</code>"
}

var (
	inBackticks = regexp.MustCompile("^`([^`]+)`$")
	// wordOrCommand takes several words as one if they are in backticks together.
	wordOrCommand = regexp.MustCompile("\\(*`[^` ][^`]*[^` ]`[,.;:)]* |[^ ]+ ")
)

// prose leaves the ordinary words of a sentence as they are, and writes the others as code.
func prose(text string) string {
	spaced := strings.Join(strings.Fields(clipped(text)), " ") + " "
	words := wordOrCommand.FindAllString(spaced, -1)
	for i, word := range words {
		word = strings.TrimSuffix(word, " ")
		words[i] = word
		inner := strings.TrimLeft(word, "(")
		core := strings.TrimRight(inner, ",.;:)")
		// A first word such as "1." would start a list.
		startsList := i == 0 && core != word && strings.Trim(core, "0123456789") == ""
		if startsList || !isOrdinaryWord(core) {
			// Messages put the names of attributes in backticks.
			bare := inBackticks.ReplaceAllString(core, "$1")
			words[i] = word[:len(word)-len(inner)] + code(bare) + inner[len(core):]
		}
	}
	return strings.ReplaceAll(strings.Join(words, " "), "` `", " ")
}

// isOrdinaryWord allows letters and digits, and after the first of them hyphens and apostrophes.
func isOrdinaryWord(text string) bool {
	for i, r := range text {
		isJoiner := i > 0 && strings.ContainsRune("-'", r)
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !isJoiner {
			return false
		}
	}
	return true
}
