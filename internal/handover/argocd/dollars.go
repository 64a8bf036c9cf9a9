package argocd

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// keepDollars escapes the dollar signs in a source of a set's template from HCL. The provider escapes the values of
// such a set once they are filled in. Argo CD does not, so the template that it gets has to.
func (a applicationSpec) keepDollars(position int, fields map[string]any) error {
	hasDollar := func(node *tree.Node) bool {
		return position < len(node.Spec.Sources) && node.Spec.Sources[position].HasEscapedDollar()
	}
	if !slices.ContainsFunc(a.nodes, hasDollar) {
		return nil
	}
	var source spec.Source
	if err := json.Unmarshal([]byte(object.Canonical(fields)), &source); err != nil {
		return err
	}
	maps.Copy(fields, object.Unstructured(source.WithExpandedTexts(escapeTemplate)))
	return nil
}

var (
	// action captures the opening, the code and the closing of a template's action.
	action = regexp.MustCompile(`(?s)(\{\{(?:-\s)?)((?:"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|.)*?)((?:\s-)?\}\})`)
	// silentCode is that of an action which prints no value: a keyword, a comment or an assignment.
	silentCode = regexp.MustCompile(
		`^\s*(?:(?:if|else|end|range|with|define|template|block|break|continue)\b|/\*|\$\w*\s*:?=)`)
)

// escapeOutput is spec.EscapeDollars as the end of a pipeline.
const escapeOutput = ` | toString | replace "$" "$$"` +
	` | replace "$$ARGOCD_APP_" "$ARGOCD_APP_" | replace "$${ARGOCD_APP_" "${ARGOCD_APP_" `

// escapeTemplate returns a Go template that prints what text prints, with its dollar signs escaped.
func escapeTemplate(text string) string {
	var escaped strings.Builder
	for {
		match := action.FindStringSubmatch(text)
		if match == nil {
			return escaped.String() + spec.EscapeDollars(text)
		}
		var before string
		before, text, _ = strings.Cut(text, match[0])
		// The brace stands for whatever the action prints after a last dollar sign.
		escaped.WriteString(strings.TrimSuffix(spec.EscapeDollars(before+"{"), "{"))
		opening, code, closing := match[1], match[2], match[3]
		if !silentCode.MatchString(code) {
			code = strings.TrimRight(code, " ") + escapeOutput
		}
		escaped.WriteString(opening + code + closing)
	}
}
