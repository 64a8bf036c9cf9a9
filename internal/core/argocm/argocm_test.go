package argocm

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

func parse(t *testing.T, data string) Settings {
	t.Helper()
	settings, err := Parse("file", []byte("kind: Secret\n---\nkind: ConfigMap\nmetadata: {name: argocd-cm}\ndata: {"+data+"}"))
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

func TestExcludes(t *testing.T) {
	const excluded = `resource.exclusions: "[{apiGroups: ['*.cilium.io'], kinds: ['*'], clusters: ['https://eu*']}]"`
	const included = `resource.inclusions: "[{apiGroups: [apps], clusters: ['https://eu*']}]"`
	for name, c := range map[string]struct {
		data, kind, server string
		want               bool
	}{
		"by default":                    {"", "Lease.coordination.k8s.io", "", true},
		"any other":                     {"", "Secret", "", false},
		"by globs":                      {excluded, "Node.a.cilium.io", "https://eu.example", true},
		"in another cluster":            {excluded, "Node.a.cilium.io", "https://us.example", false},
		"included":                      {included, "Deployment.apps", "https://eu.example", false},
		"not included":                  {included, "Secret", "https://eu.example", true},
		"inclusions of another cluster": {included, "Secret", "https://us.example", false},
	} {
		if got := parse(t, c.data).Excludes(schema.ParseGroupKind(c.kind), c.server); got != c.want {
			t.Errorf("%s: excluded is %t", name, got)
		}
	}
	if (Settings{}).Excludes(schema.GroupKind{Kind: "Event"}, "") {
		t.Error("no settings exclude a kind")
	}
}

func TestCustomizations(t *testing.T) {
	settings := parse(t, `
  resource.customizations.ignoreDifferences.all: "managedFieldsManagers: [m]",
  resource.customizations.ignoreDifferences.apps_Deployment: "jsonPointers: [/new]",
  resource.customizations.ignoreResourceUpdates.all: "jsonPointers: [/status]",
  resource.customizations.health.a.io_Exact: return,
  resource.customizations: "{apps/Deployment: {ignoreDifferences: 'jsonPointers: [/old]'}, Service: {ignoreDifferences: 'jsonPointers: [/core]'}, '*.b.io/*': {health.lua: return}}"`)
	const all = `{"group":"*","kind":"*","managedFieldsManagers":["m"]}`
	for kind, want := range map[string]string{
		"Deployment.apps": "[" + all + `,{"group":"apps","kind":"Deployment","jsonPointers":["/new"]}]`,
		"Service":         `[{"kind":"Service","jsonPointers":["/core"]},` + all + "]",
	} {
		if got := object.Canonical(settings.IgnoreFor([]schema.GroupKind{schema.ParseGroupKind(kind)})); got != want {
			t.Errorf("%s: got %s, want %s", kind, got, want)
		}
	}
	for kind, want := range map[string]bool{"Exact.a.io": true, "Other.a.io": false, "Any.x.b.io": true} {
		if settings.HasLuaCheck(schema.ParseGroupKind(kind)) != want {
			t.Errorf("%s: has a script is %t", kind, !want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"kind: ConfigMap\nmetadata: {name: other}":                           "has 0 ConfigMaps named argocd-cm",
		"resource.exclusions: 'kinds: [a]'":                                  "resource.exclusions: its value has",
		"resource.customizations.ignoreDifferences.all: 'jsonPointers: [a]'": "must start with a slash",
	} {
		if _, err := Parse("file", []byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestFind(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"the ConfigMap":     {"kind: ConfigMap\nmetadata: {name: argocd-cm}\ndata: {kustomize.buildOptions: --a}", "--a"},
		"another ConfigMap": {"kind: ConfigMap\nmetadata: {name: notes}\ndata: {kustomize.buildOptions: --a}", ""},
		"a comment":         {"a: b\n# kustomize.buildOptions: --a", ""},
		"a generator":       {"configMapGenerator: [{name: argocd-cm, literals: ['kustomize.buildOptions=--a=b']}]", "--a=b"},
		"a JSON patch":      {"patches: [{patch: '[{op: add, path: /data/kustomize.buildOptions, value: --a}]'}]", "--a"},
		"a chart's values":  {"argo-cd: {configs: {cm: {kustomize.buildOptions: --a}}}", "--a"},
		"inline values":     {"helm:\n  values: |\n    configs: {cm: {kustomize.buildOptions: --a}}", "--a"},
		"the operator":      {"kind: ArgoCD\nspec: {kustomizeBuildOptions: --a}", "--a"},
		"a template":        {"{{- if .Values.on }}\ndata:\n  kustomize.buildOptions: \"--a b\"\n{{- end }}", "--a b"},
	} {
		if got := Find([]byte(c.text))[BuildOptionsKey]; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestMergeHidesNothing(t *testing.T) {
	data, disputed := Merge([]map[string]string{
		{BuildOptionsKey: "--a", ExclusionsKey: "one", InclusionsKey: "same"},
		{BuildOptionsKey: "--b", ExclusionsKey: "two", InclusionsKey: "same"},
	})
	const want = "map[kustomize.buildOptions:--a --b resource.inclusions:same] [resource.exclusions]"
	if got := fmt.Sprint(data, disputed); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
