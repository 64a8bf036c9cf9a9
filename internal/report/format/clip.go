package format

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/diff"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/visible"
)

// clipped keeps a name, a sentence or an unchanged line from filling the report.
func clipped(text string) string {
	const most = 1000
	if len(text) <= most {
		return visible.Line(text)
	}
	end := most
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return fmt.Sprintf("%s… (%d more bytes)", visible.Line(text[:end]), len(text)-end)
}

// shown is the line without its Op. A line that changes loses only what Diff.Shortened takes.
func shown(l diff.Line) string {
	if l.IsChange() {
		return visible.Line(l.Text)
	}
	return clipped(l.Text)
}

// unified is the line as in a unified diff.
func unified(l diff.Line) string {
	if l.Op == '@' {
		return strings.Replace("@@ "+shown(l)+" @@", "@@  @@", "@@", 1)
	}
	return string(l.Op) + " " + shown(l)
}
