package format

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"sync"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/diff"
)

// HTML is one file that loads nothing.
type HTML struct{}

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// page is parsed on first use, since the provider starts far more often than it writes a report.
var page = sync.OnceValue(func() *template.Template {
	// A browser reads line ends as LF before it takes the digest.
	style, script := strings.ReplaceAll(pageStyle, "\r", ""), strings.ReplaceAll(pageScript, "\r", "")
	digest := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	policy := fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'",
		digest(style), digest(script))
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"style":      func() template.CSS { return template.CSS(style) },
		"script":     func() template.JS { return template.JS(script) },
		"policy":     func() template.HTMLAttr { return template.HTMLAttr(`content="` + policy + `"`) },
		"text":       clipped,
		"rows":       rowsOf,
		"count":      func(d diff.Diff, op string) int { return d.Count(op[0]) },
		"class":      class,
		"chips":      chips,
		"sign":       sign,
		"status":     (*branch).status,
		"driftTitle": driftTitle,
		"diffTitle":  diffTitle,
	}).Parse(pageTemplate))
})

func execute(name string, data any) string {
	var out strings.Builder
	if err := page().ExecuteTemplate(&out, name, data); err != nil {
		// The template is ours, and a builder takes every write.
		panic(fmt.Sprintf("report: %v", err))
	}
	return out.String()
}

func (HTML) write(v *view) string { return execute("page", v) }

func (HTML) size(e *entry) (size, heading int) {
	empty := *e.Section
	empty.Entries, empty.Shared = nil, nil
	return len(execute("entry", e)), len(execute("section", &empty))
}

func class(action report.Action) string { return strings.ReplaceAll(string(action), " ", "-") }

// chip is one count of a list such as "2 added, 1 deleted".
type chip struct{ Class, Text string }

func chips(counts string) (all []chip) {
	for text := range strings.SplitSeq(counts, ", ") {
		if n, what, _ := strings.Cut(text, " "); n == "0" {
			all = append(all, chip{"none", text})
		} else if text != "" {
			all = append(all, chip{class(report.Action(what)), text})
		}
	}
	return all
}

// row is a line of a diff, cut around the part that differs from the line which it replaces.
type row struct{ Class, Start, Marked, End string }

var rowClasses = map[byte]string{'+': "add", '-': "del", '@': "hunk", ' ': "same"}

func rowsOf(d diff.Diff) []row {
	rows := make([]row, len(d))
	for i, line := range d {
		rows[i] = row{Class: rowClasses[line.Op], Start: unified(line)}
	}
	for removed, added := range d.Counterparts() {
		mark(&rows[removed], &rows[added])
	}
	return rows
}

// mark finds the words in which two lines differ.
func mark(old, next *row) {
	a, b := old.Start, next.Start
	isBreak := func(c byte) bool { return strings.IndexByte(` :/=,"@(){}`, c) >= 0 }
	start := 1
	for i := 1; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if isBreak(a[i]) {
			start = i + 1
		}
	}
	tail := 0
	for i := 1; start+i <= min(len(a), len(b)) && a[len(a)-i] == b[len(b)-i]; i++ {
		if isBreak(a[len(a)-i]) {
			tail = i
		}
	}
	old.Start, old.Marked, old.End = a[:start], a[start:len(a)-tail], a[len(a)-tail:]
	next.Start, next.Marked, next.End = b[:start], b[start:len(b)-tail], b[len(b)-tail:]
}
