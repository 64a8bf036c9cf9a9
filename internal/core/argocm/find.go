package argocm

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// operatorKeys are the fields in which the ArgoCD kind of Argo CD's operator has the same settings.
var operatorKeys = map[string]string{
	"kustomizeBuildOptions": BuildOptionsKey, "resourceExclusions": ExclusionsKey, "resourceInclusions": InclusionsKey,
}

var (
	soughtKeys = []string{BuildOptionsKey, ExclusionsKey, InclusionsKey, SchemesKey}
	// buildOptionsLine serves for a template, which is no YAML yet.
	buildOptionsLine = regexp.MustCompile(`(?m)^\s*"?kustomize\.buildOptions"?:[ \t]*["']?(--[^"'{#\n]*)`)
)

func mentionsSetting(text []byte) bool {
	isMentioned := func(key string) bool { return bytes.Contains(text, []byte(key)) }
	return slices.ContainsFunc(soughtKeys, isMentioned) ||
		slices.ContainsFunc(slices.Collect(maps.Keys(operatorKeys)), isMentioned)
}

// Find returns the settings that decide a diff, in any of the forms in which a file of a repository sets them:
// the ConfigMap, a patch or a generator of it, the values of a chart, or the operator's ArgoCD.
func Find(text []byte) map[string]string {
	found := findings{}
	found.inText(text)
	return found
}

type findings map[string]string

func (f findings) inText(text []byte) {
	if !mentionsSetting(text) {
		return
	}
	for _, document := range object.Split("", object.Text(text)) {
		if !mentionsSetting(document.Text) {
			continue
		}
		value, err := document.Value()
		if err != nil {
			f.inTemplate(document.Text)
			continue
		}
		if _, isText := value.(string); !isText {
			f.inValue(value)
		}
	}
}

// inTemplate searches a text that is not YAML, as a chart's template is not.
func (f findings) inTemplate(text []byte) {
	if line := buildOptionsLine.FindSubmatch(text); line != nil {
		f.add(BuildOptionsKey, strings.TrimSpace(string(line[1])))
	}
}

func (f findings) inValue(value any) {
	switch value := value.(type) {
	case string:
		if key, text, isLiteral := strings.Cut(value, "="); isLiteral && isSought(key) {
			f.add(key, strings.Trim(text, `"'`))
			return
		}
		// Inline values and inline patches are YAML in a string.
		f.inText([]byte(value))
	case []any:
		for _, item := range value {
			f.inValue(item)
		}
	case map[string]any:
		f.inMapping(value)
	}
}

func (f findings) inMapping(fields map[string]any) {
	isOtherConfigMap := fields["kind"] == "ConfigMap" && object.String(fields, "metadata", "name") != Name
	if isOtherConfigMap || fields["kind"] == object.CRD.Kind {
		return
	}
	// A JSON patch has the key in its path, and a Helm parameter at the end of its name.
	f.add(strings.TrimPrefix(object.String(fields, "path"), "/data/"), fields["value"])
	f.add(strings.TrimPrefix(strings.ReplaceAll(object.String(fields, "name"), `\`, ""), "configs.cm."), fields["value"])
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if name := cmp.Or(operatorKeys[key], key); isSought(name) {
			f.add(name, fields[key])
		} else {
			f.inValue(fields[key])
		}
	}
}

func isSought(key string) bool {
	return slices.Contains(soughtKeys, key) || strings.HasPrefix(key, BuildOptionsKey+".")
}

func (f findings) add(key string, value any) {
	if text, _ := value.(string); isSought(key) && strings.TrimSpace(text) != "" {
		f[key] = text
	}
}

// Merge joins what Find has found in several files, which may be for several Argo CDs. Where they disagree it hides
// nothing: build options add up, and other keys are dropped and returned as disputed.
func Merge(found []map[string]string) (data map[string]any, disputed []string) {
	values := map[string][]string{}
	for _, ofFile := range found {
		for key, text := range ofFile {
			if !slices.Contains(values[key], text) {
				values[key] = append(values[key], text)
			}
		}
	}
	data = map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if len(values[key]) == 1 || strings.HasPrefix(key, BuildOptionsKey) {
			data[key] = strings.Join(values[key], " ")
		} else {
			disputed = append(disputed, key)
		}
	}
	return data, disputed
}
