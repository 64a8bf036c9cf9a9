package spec

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// samples are the values to try, by type.
var samples = map[string][]any{
	"string": {"1m"}, "integer": {2}, "boolean": {true, false},
	"generator": {map[string]any{"clusters": map[string]any{}}},
	"object":    {map[string]any{"name": "text"}}, "any": {map[string]any{"name": "text"}}, "flags": {map[string]any{"name": true}},
}

// surroundings are the least of a set in which the fields below a path count, by that path.
var surroundings = map[string]string{
	"spec":                          "generators: []",
	"spec.strategy":                 "{generators: [], strategy: {type: RollingSync, rollingSync: {steps: [{}]}}}",
	"spec.generators[].selector":    "generators: [{list: {}}]",
	"spec.generators[].git":         "generators: [{git: {repoURL: r, files: [{path: p}]}}]",
	"spec.generators[].plugin":      "generators: [{plugin: {configMapRef: {name: c}}}]",
	"spec.generators[].matrix":      "generators: [{matrix: {generators: [{list: {}}, {list: {}}]}}]",
	"spec.generators[].merge":       "generators: [{merge: {mergeKeys: [k], generators: [{list: {}}, {list: {}}]}}]",
	"spec.generators[].pullRequest": "generators: [{pullRequest: {github: {owner: o, repo: r}}}]",
	"spec.generators[].scmProvider": "generators: [{scmProvider: {github: {organization: o}}}]",

	"spec.generators[].pullRequest.gitlab": "generators: [{pullRequest: {gitlab: {project: p}}}]",
	"spec.generators[].pullRequest.gitea":  "generators: [{pullRequest: {gitea: {api: a, owner: o, repo: r}}}]",
	"spec.generators[].scmProvider.gitlab": "generators: [{scmProvider: {gitlab: {group: g}}}]",
	"spec.generators[].scmProvider.gitea":  "generators: [{scmProvider: {gitea: {api: a, owner: o}}}]",
}

// manifestWith returns a manifest of a kind in which the field at path has a value. With nil it has all above the field.
func manifestWith(t *testing.T, kind, path string, value any) map[string]any {
	fields := map[string]any{}
	if strings.HasSuffix(path, "tagPrefix") {
		fields["source"] = map[string]any{"targetRevision": "1.*"}
	}
	if kind == SetKind.Kind {
		closest := ""
		for start := range surroundings {
			if strings.HasPrefix(path, start) && len(start) > len(closest) {
				closest = start
			}
		}
		if err := yaml.Unmarshal([]byte(surroundings[closest]), &fields); err != nil {
			t.Fatal(err)
		}
		fields["template"] = map[string]any{}
	}
	manifest := map[string]any{"metadata": map[string]any{"name": "a"}, "spec": fields}
	setField(manifest, strings.Split(path, "."), value)
	return manifest
}

func setField(parent map[string]any, names []string, value any) {
	name, isList := strings.CutSuffix(names[0], "[]")
	if len(names) == 1 && value == nil {
		return
	}
	if len(names) > 1 {
		below := parent[name]
		if items, _ := below.([]any); len(items) > 0 {
			below = items[0]
		}
		fields, exists := below.(map[string]any)
		if !exists {
			fields = map[string]any{}
		}
		setField(fields, names[1:], value)
		value = fields
	}
	if isList {
		value = []any{value}
	}
	parent[name] = value
}

// outcome is the model that a manifest gives, or else the error.
type outcome struct {
	model     any
	idle, err string
}

func outcomeOf(kind string, manifest map[string]any) outcome {
	if kind == SetKind.Kind {
		set, err := SetFromManifest(manifest)
		// A set that is not valid has no model, and what was read of it still counts.
		var generators []Generator
		var strategy argoStrategy
		_ = recode(object.Map(manifest, "spec")["generators"], &generators)
		_ = recode(object.Map(manifest, "spec")["strategy"], &strategy)
		return outcome{[]any{set, generators, strategy}, fmt.Sprint(set.Idle), fmt.Sprint(err)}
	}
	application, err := FromManifest(manifest)
	idle := fmt.Sprint(application.Idle)
	application.Idle = nil
	return outcome{application, idle, fmt.Sprint(err)}
}

// fateOf tells what setting a field does. A value that is checked and found wrong has been read.
func fateOf(path string, without, with outcome) string {
	names := strings.Split(strings.ReplaceAll(path, "[]", ""), ".")
	isNamedIn := func(text string) bool {
		last := len(names) - 1
		return strings.Contains(text, names[last]) || last > 1 && strings.Contains(text, names[last-1]+" ")
	}
	switch {
	case strings.Contains(with.err, "unknown key"):
		return "unknown"
	case strings.Contains(with.err, "not supported") && isNamedIn(with.err):
		return "refused"
	case isNamedIn(with.idle):
		return "named"
	case !reflect.DeepEqual(with.model, without.model) || with.err != without.err:
		return "read"
	}
	return "ignored"
}

func TestNoFieldIsAcceptedAndIgnored(t *testing.T) {
	list, err := os.ReadFile("testdata/fields.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(list)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		words := strings.Fields(line)
		kind, path, want := words[0], words[1], words[3]
		without := outcomeOf(kind, manifestWith(t, kind, path, nil))
		got := "ignored"
		for _, value := range samples[words[2]] {
			if got == "ignored" {
				got = fateOf(path, without, outcomeOf(kind, manifestWith(t, kind, path, value)))
			}
		}
		if got != want {
			t.Errorf("%s %s is %s, not %s", kind, path, got, want)
		}
	}
}

func TestGitRevision(t *testing.T) {
	for target, want := range map[string]string{
		"1.0.*": "web/:1.0.*", "v1.2": "web/v1.2", "main": "main", "HEAD": "HEAD", "": "",
		"0123456789abcdef0123456789abcdef01234567": "0123456789abcdef0123456789abcdef01234567",
	} {
		if got := (Source{TagPrefix: "web/", TargetRevision: target}).GitRevision(); got != want {
			t.Errorf("%q gives %q, want %q", target, got, want)
		}
	}
}

func TestAutomationThatIsOffPrunesNothing(t *testing.T) {
	automated := map[string]any{"prune": true, "enabled": false}
	application, err := FromManifest(manifestWith(t, ApplicationKind.Kind, "spec.syncPolicy.automated", automated))
	if err != nil || application.Policy.Prune {
		t.Errorf("got %+v, %v", application.Policy, err)
	}
}
