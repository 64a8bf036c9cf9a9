package render_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

// Each case renders a chart and then its next version, and compares data.password.
func TestWhatKeepsAGeneratedValue(t *testing.T) {
	const (
		call     = "{{ randAlpha 20 }}"
		password = "\n  password: " + call
		other    = "\n  other: " + call
		included = "\n  password: {{ include `make` . }}"
		signed   = "\n  password: {{ (genSignedCertWithKey `a` nil (list `host`) 1 (genCAWithKey `ca` 1 $k) $k).Cert | sha1sum | quote }}"
		key      = "{{ $k := genPrivateKey `ecdsa` }}"
	)
	for name, e := range map[string]struct {
		before, after string
		files         files
		source        spec.Source
		changes       bool
	}{
		"more lines":             {before: password, after: "\n\n  # note\n  a: b" + password},
		"other text on the line": {before: password, after: "\n  {{ if true }}'password':   {{randAlpha  20|quote}}{{ end }}"},
		"another before it":      {before: password, after: other + password},
		"another in its line":    {before: "{password: " + call + "}", after: "{other: " + call + ", password: " + call + "}"},
		"another variable":       {before: "{{ $p := randAlpha 20 }}{password: {{ $p }}}", after: "{{ $o := randAlpha 20 }}{{ $p :=\nrandAlpha 20 }}{password: {{ $p }}}"},
		"another set": {
			before: "{{ $_ := set .Values `password` (randAlpha 20) }}{{ toJson .Values }}",
			after:  "{{ $_ := set .Values `other` (randAlpha 20) }}{{ $_ := set .Values `password` (randAlpha 20) }}{{ toJson .Values }}",
		},
		"another include":     {before: included, after: "\n  other: {{ include `make` . }}" + included},
		"another template":    {before: "\n  password: {{ template `make` }}", after: "\n  other: {{ template `make` }}\n  password: {{ template `make` }}"},
		"another tpl":         {before: "\n  password: {{ tpl `" + call + "` . }}", after: "\n  other: {{ tpl `" + call + "` . }}\n  password: {{ tpl ` " + call + "` . }}"},
		"another file":        {before: included, after: included, files: files{"app/templates/z.yaml": configMap("z") + "data:" + included}},
		"a moved definition":  {before: included, after: included, files: files{"app/templates/_a.tpl": "", "app/templates/_b.tpl": "\n{{ define `make` }}" + call + "{{ end }}"}},
		"a new chart version": {before: password, after: password, files: files{"app/Chart.yaml": "apiVersion: v2\nname: web\nversion: 2.0.0"}},
		"a new namespace":     {before: password, after: password, source: helm(spec.Helm{Namespace: "new"})},
		"the same host":       {before: key + signed, after: key + other + signed},

		"a new length":  {before: password, after: "\n  password: {{ randAlpha 21 | trunc 20 }}", changes: true},
		"a new release": {before: password, after: password, source: helm(spec.Helm{ReleaseName: "new"}), changes: true},
		"a new host":    {before: key + signed, after: key + strings.Replace(signed, "host", "new", 1), changes: true},
		"a new CA":      {before: key + signed, after: key + strings.Replace(signed, "`ca`", "`new`", 1), changes: true},
	} {
		t.Run(name, func(t *testing.T) {
			env, helpers := realEnvironment(), files{"app/templates/_a.tpl": "{{ define `make` }}" + call + "{{ end }}"}
			before := field(example{files: chart(e.before).with(helpers), env: env}.mustRender(t), "out data password")
			after := field(example{files: chart(e.after).with(helpers).with(e.files), source: e.source, env: env}.mustRender(t), "out data password")
			if before == "null" || (before != after) != e.changes {
				t.Errorf("%s became %s", before, after)
			}
		})
	}
}

func TestEachCallHasItsOwnValue(t *testing.T) {
	repo := chart("[{{ range until 2 }}{{ uuidv4 }}, {{ uuidv4 }}, {{ end }}]").with(files{
		"app/Chart.yaml":                 chartYAML("web") + "dependencies: [{name: db, version: 1.x, alias: a}, {name: db, version: 1.x, alias: b}]",
		"app/charts/db/Chart.yaml":       chartYAML("db"),
		"app/charts/db/templates/a.yaml": configMap("db") + "data: [{{ uuidv4 }}]",
	})
	seen := map[any]bool{}
	for _, manifest := range (example{files: repo, more: []spec.Source{{RepoURL: repoURL, Path: "app"}}, env: realEnvironment()}).mustRender(t).Manifests {
		for _, value := range manifest.Object["data"].([]any) {
			seen[value] = true
		}
	}
	if len(seen) != 12 {
		t.Errorf("two sources with six calls each gave %d values", len(seen))
	}
}

func TestAChecksumCoversTheValuesOfItsManifest(t *testing.T) {
	repo := chart(`{{ (include (print .Template.BasePath "/secret.yaml") . | fromYaml).data }}`).
		with(files{"app/templates/secret.yaml": configMap("secret") + "data: {{ uuidv4 }}"})
	checkIncludedValue(t, repo)
}

// checkIncludedValue wants one UUID as the data of both out and secret.
func checkIncludedValue(t *testing.T, repo files) {
	t.Helper()
	result := example{files: repo, env: realEnvironment()}.mustRender(t)
	generated := field(result, "secret data")
	if !regexp.MustCompile(`^"[0-9a-f-]{36}"$`).MatchString(generated) {
		t.Errorf("%s is no UUID", generated)
	}
	same(t, "the included value", field(result, "out data"), generated)
}

// Records hold these keys. If this test fails, an upgrade of the provider would
// change every user's passwords.
func TestKeysNeverChange(t *testing.T) {
	env := realEnvironment()
	example{env: env, files: chart("{{ define `make` }}{{ $p := htpasswd `user` `" + marker + "` }}{{ end }}\n" +
		"  a: {{ include `make` . }}\n  b: {{ tpl `{{ ago 5 }}` . }}\n" +
		"  {{ $c := genSelfSignedCert `a` nil (list `b` `c`) 1 }}")}.mustRender(t)
	same(t, "keys", strings.Join(slices.Sorted(maps.Keys(env.Generator.(*vault).kept)), " "),
		"0c40daee638bf78d186a3d3f0b8397c9 dfbbb065fa781154b671d44bacc7d609 ea598a0436cd8770ca5b071cfd995409")
}
