package render_test

import (
	"encoding/binary"
	"fmt"
	"path"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func utf16Of(text string, order binary.AppendByteOrder, withMark bool) string {
	if withMark {
		text = "\ufeff" + text
	}
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func utf32Of(text string) string {
	var encoded []byte
	for _, r := range "\ufeff" + text {
		encoded = binary.LittleEndian.AppendUint32(encoded, uint32(r))
	}
	return string(encoded)
}

func withCRLF(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

// Each file of each kind of source is saved in each way, one at a time.
func TestFilesAsPeopleSaveThem(t *testing.T) {
	const (
		dir    = "my apps/caf\u00e9"
		merged = "data:\n  <<: &shared {a: \u00fc}\n  script: |\n    one\n    two\n"
	)
	forms := map[string]func(string) string{
		"a mark":            func(text string) string { return "\ufeff" + text },
		"CRLF":              withCRLF,
		"UTF-16LE and CRLF": func(text string) string { return utf16Of(withCRLF(text), binary.LittleEndian, true) },
		"UTF-16BE":          func(text string) string { return utf16Of(text, binary.BigEndian, true) },
		"empty documents":   func(text string) string { return "---\n---\n# a note\n---\n" + text + "---\n# another\n" },
		"an end marker":     func(text string) string { return text + "...\n" },
	}
	refusedForms := map[string]func(string) string{
		"UTF-16LE and no mark":   func(text string) string { return utf16Of(text, binary.LittleEndian, false) },
		"UTF-16BE and no mark":   func(text string) string { return utf16Of(text, binary.BigEndian, false) },
		"UTF-32":                 utf32Of,
		"carriage returns alone": func(text string) string { return strings.ReplaceAll("# a note\n"+text, "\n", "\r") },
	}
	for kind, c := range map[string]struct {
		files  files
		source spec.Source
		// want is in the clean result only if every file has counted.
		want []string
	}{
		"a directory": {files: files{
			"a b.yaml": configMap("a") + merged + "---\n" + configMap("b"), "c.json": jsonConfigMap("c") + "\n", "sub/d.yaml": configMap("d"),
			"e.jsonnet": "import '\u00e9 x.libsonnet'\n", "\u00e9 x.libsonnet": jsonConfigMap("e") + "\n",
			".argocd-source.yaml": "directory:\n  recurse: true\n", "note.yaml": "# only this\n",
		}, want: []string{`"a":"` + "\u00fc" + `"`, `one\ntwo\n`, `"b"`, `"c"`, `"d"`, `"e"`}},
		"a chart": {files: files{
			"Chart.yaml": chartYAML("web"), "values.yaml": "base: &base {x: one}\nown:\n  <<: *base\n  text: |\n    a\n    b\n", "my values.yaml": "own:\n  z: two\n",
			"note.yaml": "# only this\n", "values.schema.json": `{"type": "object"}` + "\n", ".helmignore": "broken.yaml\n", "templates/broken.yaml": "{{\n",
			"templates/_h.tpl":        "{{- define \"name\" -}}\nout\n{{- end }}\n",
			"templates/\u00e9 a.yaml": configMap(`{{ include "name" . }}`) + "data:\n  {{- toYaml .Values.own | nindent 2 }}\n",
			"crds/c.yaml":             configMap("c") + merged,
		}, source: helm(spec.Helm{ValueFiles: []string{"my values.yaml", "note.yaml"}}), want: []string{`"x":"one"`, `"z":"two"`, `a\nb\n`, `"out"`, `"c"`}},
		"a kustomization": {files: files{
			"kustomization.yaml": "resources: [\u00e9 a.yaml, note.yaml, my base]\npatches: [{path: p.yaml}, {path: j.yaml, target: &b {name: b}}]\n" +
				"transformers: [t.yaml]\nconfigMapGenerator: [{name: g, envs: [g.env]}]\n",
			"\u00e9 a.yaml": configMap("a") + merged + "---\n" + configMap("b"), "note.yaml": "# only this\n", "g.env": "K=from-env\nL=2\n",
			"p.yaml": configMap("a") + "data:\n  patched: merge\n", "j.yaml": "- op: add\n  path: /data\n  value: {patched: json}\n",
			"t.yaml":                     "apiVersion: builtin\nkind: SuffixTransformer\nmetadata: {name: t}\nsuffix: -s\nfieldSpecs: [{path: metadata/name}]\n",
			"my base/kustomization.yaml": "resources: [c.yaml]\n", "my base/c.yaml": configMap("c"),
		}, want: []string{`one\ntwo\n`, `"merge"`, `"json"`, `"from-env"`, `"c-s"`}},
	} {
		with := func(changed files) example {
			e := example{files: files{}, source: c.source}
			for name, text := range c.files.with(changed) {
				e.files[dir+"/"+name] = text
			}
			e.source.Path = dir
			return e
		}
		objects := func(t *testing.T, changed files) string {
			result := with(changed).mustRender(t)
			all := fmt.Sprint(result.Skipped, result.Warnings)
			for _, manifest := range result.Manifests {
				all += object.Canonical(manifest.Object)
			}
			return all
		}
		clean := objects(t, nil)
		for _, want := range c.want {
			if !strings.Contains(clean, want) {
				t.Errorf("%s lacks %s: %s", kind, want, clean)
			}
		}
		for name, text := range c.files {
			for form, save := range forms {
				if isOfYAML := form == "empty documents" || form == "an end marker"; isOfYAML && path.Ext(name) != ".yaml" {
					continue
				}
				t.Run(kind+": "+name+" with "+form, func(t *testing.T) { same(t, "objects", objects(t, files{name: save(text)}), clean) })
			}
			isIgnored := name == "templates/broken.yaml"
			isNoManifest := kind == "a directory" && name == "note.yaml"
			if isIgnored || isNoManifest {
				continue
			}
			for form, save := range refusedForms {
				t.Run(kind+": "+name+" with "+form, func(t *testing.T) {
					_, err := with(files{name: save(text)}).render(t)
					checkError(t, err, dir+"/"+name+":1: the file cannot be read as text")
					same(t, "next step", hint.Of(err), "Save the file as UTF-8, with LF or CRLF line ends.")
				})
			}
		}
	}
}

func TestOddFilesLoseNoObject(t *testing.T) {
	one := func(text string) files { return files{"app/a.yaml": text} }
	const second = ":3: a second YAML document starts"
	run(t, map[string]example{
		"binary data":                      {files: one(configMap("a")).with(files{"app/._a.yaml": "\x00\x05\x16\x07"}), names: "a", skipped: "app/._a.yaml"},
		"binary data with the skip marker": {files: one("# +argocd:skip-file-rendering\x00\n" + configMap("a"))},
		"a chart prints carriage returns alone": {
			files: chart("{}").with(files{"app/templates/a.yaml": `{{ .Files.Get "a" }}`, "app/a": jsonConfigMap("a") + "\r---\r" + jsonConfigMap("b")}),
			err:   "app/templates/a.yaml: a line of its output ends in a carriage return alone",
		},
		"a plugin's file with carriage returns alone": {
			files: kustomization("generators: ['{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: a}, envs: [e]}']").with(files{"app/e": "# a note\rA=1\r"}),
			err:   "app/e:1: the file cannot be read as text",
		},
		"a chart's patch in UTF-32": {
			files: chart("{}").with(files{"app/p": utf32Of(configMap("out"))}), source: patches(spec.KustomizePatch{Path: "p"}),
			err: "helm.patches[0]: p:1: the file cannot be read as text",
		},
		"joined files with marks": {files: one("\ufeff" + configMap("a") + "\ufeff---\n# b\n\ufeff" + configMap("b")), names: "a b"},
		"an end marker between":   {files: one(configMap("a") + "...\n" + configMap("b")), names: "a b"},
		"a stream of JSON":        {files: one(jsonConfigMap("a") + "\n" + jsonConfigMap("b")), names: "a b", origins: "app/a.yaml:1 app/a.yaml:2"},
		"Latin-1":                 {files: one(configMap("a") + "data: {a: caf\xe9}\n"), err: "app/a.yaml:5: invalid YAML: the text is neither UTF-8 nor UTF-16"},
		"two kustomizations":      {files: kustomization("---\nnamePrefix: a"), err: second},
		"two overrides":           {files: files{"app/.argocd-source.yaml": "helm: {}\n---\nhelm: {}"}, err: second},
		"another form of accent":  {files: files{"cafe\u0301/a.yaml": ""}, source: spec.Source{Path: "caf\u00e9"}, err: "Unicode's other form"},
		"a generator's data stays": {
			files:  kustomization("configMapGenerator: [{name: out, files: [a], options: {disableNameSuffixHash: true}}]").with(files{"app/a": "x\r\n---\r\n"}),
			fields: data(`{"a":"x\r\n---\r\n"}`),
		},
	})
}
