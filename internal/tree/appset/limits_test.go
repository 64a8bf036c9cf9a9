package appset

import (
	"cmp"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit/limittest"
)

func TestLimits(t *testing.T) {
	list := func(count int) string { return "{list: {elements: [" + strings.Repeat("{}, ", count) + "]}}" }
	files := func(name string) string { return "{git: {repoURL: r, files: [{path: " + name + "}]}}" }
	limittest.Capped(t, func(t *testing.T) {
		env := world{files: repository(map[string]string{
			"bomb": limittest.AliasBomb(), "large": strings.Repeat("#", limit.FileSize+1), "long": "a: " + strings.Repeat("x", 1<<20),
		})}
		for _, c := range []rowsCase{
			{print: `{{ range 1000000000000 }}{{ end }}`, budget: limit.Budget{Steps: 1000}, wantError: []string{"template.spec.row: templates take more than 1000 steps"}},
			{print: `{{ repeat 1000000000000 "x" }}`, wantError: []string{"more than 64 MiB"}},
			{print: `{{ $a := "x" }}{{ range 60 }}{{ $a = print $a $a }}{{ end }}`, wantError: []string{"more than 64 MiB"}},
			{print: `{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`, wantError: []string{"more than 100000 frames"}},
			{print: "{{ fromYaml `" + limittest.Laughs() + "` }}", wantError: []string{"YAML aliases add more than 16 MiB"}},
			{generator: files("long"), legacy: true, print: strings.Repeat("{{a}}", 10_000), wantError: []string{"more than 64 MiB"}},
			{generator: files("bomb"), wantError: []string{"bomb:1: YAML aliases add more than 16 MiB"}},
			{generator: files("large"), wantError: []string{"large: the file has more than 64 MiB"}},
			{generator: "{matrix: {generators: [" + list(5000) + ", " + list(5000) + "]}}", wantError: []string{"more than 100000 rows"}},
			{generator: "{matrix: {generators: [" + files("long") + ", " + list(5000) + "]}}", wantError: []string{"more than 512 MiB"}},
		} {
			c.generator = cmp.Or(c.generator, oneRow)
			t.Run(c.wantError[0], func(t *testing.T) { c.check(t, env) })
		}
	})
}

func TestGeneratorFilesAsPeopleSaveThem(t *testing.T) {
	const generator = `{git: {repoURL: r, files: [{path: "my envs/*"}]}}`
	for name, text := range map[string]string{
		"a mark and CRLF": "\ufeffa: x\r\n", "UTF-16": "\xff\xfea\x00:\x00 \x00x\x00", "empty documents": "---\n---\n# note\n---\na: x\n---\n",
		"a merge key": "base: &b {a: x}\n<<: *b\n",
	} {
		env := world{files: repository(map[string]string{"my envs/caf\u00e9.yaml": text})}
		checkRows(t, env, []rowsCase{{name: name, generator: generator, print: "{{ .a }} {{ .path.filename }}", want: []string{"x caf\u00e9.yaml"}}})
	}
	rowsCase{generator: generator, wantError: []string{"my envs/a:3: a second YAML document"}}.check(t, world{files: repository(map[string]string{"my envs/a": "a: x\n---\na: z\n"})})
}

func TestAFileCannotSayWhereATokenGoes(t *testing.T) {
	for _, settings := range []string{`api: "{{ .a }}", tokenRef: {secretName: s, key: k}`, `api: "https://forge.invalid", tokenRef: {secretName: "{{ .a }}", key: k}`} {
		var accessed []string
		rowsCase{
			generator: "{matrix: {generators: [{git: {repoURL: r, files: [{path: a}]}}, {pullRequest: {gitea: {owner: o, repo: r, " + settings + "}}}]}}",
			wantError: []string{"its api or its tokenRef is a template"},
		}.check(t, world{files: repository(map[string]string{"a": "a: 'https://other.invalid'"}), accessed: &accessed})
		if len(accessed) > 0 {
			t.Errorf("a token is read: %s", accessed)
		}
	}
}
