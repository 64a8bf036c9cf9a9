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
	// A word keeps its dots and its $, so that a field is not taken for a function.
	actionWord           = regexp.MustCompile(`(?s)` + stringOrComment + `|[\w.$]+`)
	unrepeatableFunction = regexp.MustCompile(`^(rand[A-Z]\w*|gen[A-Z]\w*|uuidv4|now|ago|shuffle|htpasswd|bcrypt|encryptAES|keys|values)(\.|$)`)
	versionCapability    = regexp.MustCompile(`Capabilities\.(KubeVersion|HelmVersion)`)
)

// mentions is what a chart's template code names, whether or not it runs.
type mentions struct {
	// apiVersions: the cluster's APIs, or the Capabilities that hold them.
	apiVersions bool
	// unrepeatable: a function that can give another result each time.
	unrepeatable bool
}

// mentionsOf also reads files and values, since tpl can run them, but not the
// texts that are only for people.
func mentionsOf(root *chart.Chart, values map[string]any) mentions {
	var m mentions
	eachChart(root, func(owner *chart.Chart) {
		for _, file := range slices.Concat(owner.Templates, owner.Files) {
			if !strings.HasSuffix(file.Name, "NOTES.txt") && !strings.HasSuffix(file.Name, ".md") {
				m.scan(string(file.Data))
			}
		}
	})
	eachScalar("", values, func(_ string, scalar any) {
		if text, ok := scalar.(string); ok {
			m.scan(text)
		}
	})
	return m
}

func (m *mentions) scan(text string) {
	if m.apiVersions && m.unrepeatable {
		return
	}
	for _, code := range action.FindAllString(text, -1) {
		for _, word := range actionWord.FindAllString(code, -1) {
			switch {
			case strings.HasPrefix(word, "/*"):
			case strings.Contains(word, "Capabilities") && !versionCapability.MatchString(word):
				m.apiVersions = true
			case unrepeatableFunction.MatchString(word):
				m.unrepeatable = true
			case strings.Contains(word, "{{"):
				m.scan(word[1 : len(word)-1])
			}
		}
	}
}
