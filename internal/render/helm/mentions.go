package helm

import (
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
)

const stringOrComment = `"(?:[^"\\\n]|\\.)*"|` + "`[^`]*`" + `|/\*.*?\*/`

var (
	action = regexp.MustCompile(`(?s)\{\{(?:` + stringOrComment + `|.)*?\}\}`)
	// A word keeps its dots, so that it shows which of the Capabilities is read.
	actionWord        = regexp.MustCompile(`(?s)` + stringOrComment + `|[\w.$]+`)
	versionCapability = regexp.MustCompile(`Capabilities\.(KubeVersion|HelmVersion)`)
)

// mentions reports whether a chart has template code that passes a test, whether or not it runs. It also reads
// files and values, since tpl can run them, but not the texts that are only for people.
func mentions(root *chart.Chart, values map[string]any, passes func(text string) bool) bool {
	found := false
	eachChart(root, func(owner *chart.Chart) {
		for _, file := range slices.Concat(owner.Templates, owner.Files) {
			if !strings.HasSuffix(file.Name, "NOTES.txt") && !strings.HasSuffix(file.Name, ".md") {
				found = found || passes(string(file.Data))
			}
		}
	})
	eachScalar("", values, func(_ string, scalar any) {
		if text, ok := scalar.(string); ok {
			found = found || passes(text)
		}
	})
	return found
}

// textMentionsStage looks for the flags of an install or an upgrade, and for a use of the whole Release.
func textMentionsStage(text string) bool {
	if strings.Contains(text, "IsUpgrade") || strings.Contains(text, "IsInstall") {
		return true
	}
	return strings.Count(text, ".Release") > strings.Count(text, ".Release.")
}

// textMentionsAPIs looks for the cluster's APIs, and for the Capabilities that hold them.
func textMentionsAPIs(text string) bool {
	if !strings.Contains(text, "Capabilities") {
		return false
	}
	for _, code := range action.FindAllString(text, -1) {
		for _, word := range actionWord.FindAllString(code, -1) {
			if !strings.HasPrefix(word, "/*") && strings.Contains(word, "Capabilities") && !versionCapability.MatchString(word) {
				return true
			}
		}
	}
	return false
}
