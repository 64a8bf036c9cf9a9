package render_test

import (
	"bytes"
	"log"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
)

func TestHelmTemplateErrors(t *testing.T) {
	const at = "app/templates/out.yaml:5: "
	values := helm(spec.Helm{Values: strings.ReplaceAll(`
password: SECRET
auth: {password: SECRET}
other: {password: SECRET}
lines: "first\nSECRET: \"x"
unparsable: 'SECRET {{ SECRET }}'
failing: 'SECRET {{ .Values.no.SECRET }}'
endless: 'SECRET {{ tpl .Values.endless . }}'
misleading: 'template: SECRET:1:1: SECRET {{ index 1 "SECRET" }}'
`, "SECRET", marker)})
	for code, want := range map[string]string{
		`{{ if }}`:          at + "invalid template: missing value for if",
		`{{ nothing }}`:     at + `invalid template: function "nothing" not defined`,
		`{{ .Values.a.b }}`: at + "at .Values.a.b: nil pointer evaluating",
		`{{ required "set the password" .Values.a }}`:     at + "the chart stops with: set the password",
		`{{ include "absent" . }}`:                        at + `error calling include: template: no template "absent"`,
		`{{ include "broken" . }}`:                        "app/templates/_helpers.tpl:2 (called from app/templates/out.yaml:5): at .Values.a.b: nil pointer",
		`{{ include "endless" . }}`:                       "a template includes itself without end",
		`{{ fail (print "weak: " .Values.password) }}`:    at + "the chart stops with: weak: (the value of auth.password)",
		`{{ fail (b64enc .Values.password) }}`:            at + "the chart stops with: (the value of auth.password)",
		`{{ fail (toJson .Values.lines) }}`:               at + "the chart stops with",
		`{{ fail (print "one\n\n  two") }}`:               at + "the chart stops with: one two",
		`{{ tpl .Values.unparsable . }}`:                  at + "in the text passed to tpl: function (hidden) not defined",
		`{{ tpl .Values.failing . }}`:                     at + "in the text passed to tpl: nil pointer",
		`{{ tpl .Values.misleading . }}`:                  at + "in the text passed to tpl: error calling index",
		`{{ tpl .Values.endless . }}`:                     at + "in the text passed to tpl: a value or a file passes itself to tpl without end",
		`{{ range .Values.password }}{{ end }}`:           at + "at .Values.password: range can't iterate over (hidden)",
		`{{ eq .Values.auth .Values.other }}`:             at + "error calling eq: non-comparable type",
		`{{ mustToDate "2006" .Values.password }}`:        at + "error calling mustToDate",
		`{{ regexFind (print "(" .Values.password) "" }}`: at + "error calling regexFind",
		`{{ semverCompare .Values.password "1" }}`:        at + "error calling semverCompare",
		`{{ b64enc "` + marker + `" 1 }}`:                 at + "at b64enc: wrong number of args",
		`{{ repeat "` + marker + `" "" }}`:                at + "expected integer",
	} {
		helpers := files{"app/templates/_helpers.tpl": `{{ define "broken" }}` + "\n" + `{{ .Values.a.b }}{{ end }}{{ define "endless" }}{{ include "endless" . }}{{ end }}`}
		for version := range helmPrograms {
			env := render.Environment{HelmVersion: version}
			t.Run(string(version)+" "+code, example{files: chart(code).with(helpers), source: values, env: env, err: want}.check)
		}
	}
}

func TestHelmSchema(t *testing.T) {
	schema := func(rule string) files {
		return chart("{}").with(files{"app/values.yaml": "a: " + marker, "app/values.schema.json": `{"$defs": {"n": {"type": "number"}}, "properties": {"a": ` + rule + `}}`})
	}
	server, requests := countingServer(t)
	run(t, map[string]example{
		"met":           {files: schema(`{"type": "string"}`), names: "out"},
		"a type":        {files: schema(`{"$ref": "#/$defs/n"}`), err: "app: the values do not meet values.schema.json: a: got string, want number"},
		"a pattern":     {files: schema(`{"pattern": "^x"}`), err: "a: does not match ^x"},
		"an enum":       {files: schema(`{"enum": ["x", "y"]}`), err: "a: value must be one of 'x', 'y'"},
		"a length":      {files: schema(`{"minLength": 12}`), err: "a: breaks the rule minLength"},
		"skipped":       {files: schema(`false`), source: helm(spec.Helm{SkipSchemaValidation: true}), names: "out"},
		"invalid":       {files: schema(`{"type": 1}`), err: "the values.schema.json of the chart web is invalid"},
		"a URL's $ref":  {files: schema(`{"$ref": "` + server + `/s.json"}`), names: "out", warning: "not validated"},
		"a file's $ref": {files: schema(`{"$ref": "other.json#/a"}`), names: "out", warning: "not validated"},
		"a known $schema": {
			files: chart("{}").with(files{"app/values.schema.json": `{"$schema": "http://json-schema.org/draft-07/schema#", "required": ["a"]}`}),
			err:   "top level: missing property 'a'",
		},
	})
	if requests.Load() > 0 {
		t.Error("a schema was downloaded")
	}
}

func TestLibrariesDoNotLog(t *testing.T) {
	var logged bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	// Helm logs the value that it cannot merge a table with.
	example{
		files:  valuesChart.with(files{"app/values.yaml": "a: {b: {password: " + marker + "}}"}),
		source: helm(spec.Helm{Values: "a: {b: text}"}), names: "out",
	}.check(t)
	// Helm 4 logs through slog.
	example{
		files:  chart("{}").with(files{"app/Chart.yaml": chartYAML("web") + "dependencies: [{name: db, version: 1.x, condition: up}]", "app/charts/db/Chart.yaml": chartYAML("db")}),
		source: helm(spec.Helm{Values: "up: text"}), env: render.Environment{HelmVersion: spec.Helm4}, names: "out",
	}.check(t)
	log.Print("a line of our own")
	if got := logged.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, "a line of our own") {
		t.Errorf("logged %q", got)
	}
}
