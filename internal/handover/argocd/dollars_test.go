package argocd

import (
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

func TestEscapeTemplate(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"plain text":           {"$2a$ARGOCD_APP_NAME", "$$2a$ARGOCD_APP_NAME"},
		"a generated value":    {"{{ .hash }}", "$$2a$$10"},
		"a variable in one":    {"{{.variable}}", "${ARGOCD_APP_NAME}"},
		"a dollar before one":  {"${{ .count }}", "$$3"},
		"trimmed space":        {"a {{- .hash -}} b", "a$$2a$$10b"},
		"braces in a string":   {`{{ "}}$a" }}`, "}}$$a"},
		"the template's own $": {"{{ $n := .count }}{{/* $a */}}{{ if $n }}$a{{ $n }}{{ end }}", "$$a3"},
	} {
		t.Run(name, func(t *testing.T) {
			parsed, err := template.New("").Funcs(sprig.TxtFuncMap()).Parse(escapeTemplate(c.text))
			if err != nil {
				t.Fatal(err)
			}
			var got strings.Builder
			err = parsed.Execute(&got, map[string]any{"hash": "$2a$10", "variable": "${ARGOCD_APP_NAME}", "count": 3})
			if err != nil || got.String() != c.want {
				t.Errorf("got %q and %v, want %q", got.String(), err, c.want)
			}
		})
	}
}
