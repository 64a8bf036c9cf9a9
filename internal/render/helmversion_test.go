package render_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	helmchart "github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
)

func TestHelmVersions(t *testing.T) {
	v4 := render.Environment{HelmVersion: spec.Helm4}
	installed := func(postRenders bool) render.Environment {
		stage := func(render.Release) helmchart.Stage { return helmchart.Install }
		return render.Environment{HelmVersion: spec.Helm4, AsHelm: &render.AsHelm{Stage: stage, PostRenders: postRenders}}
	}
	nulls := valuesChart.with(files{"app/values.yaml": "m: {a: 1, b: null}"})
	newFunction := chart(`{ {{ mustToYaml (dict "k" "v") }} }`)
	inTpl := helm(spec.Helm{Values: "a: '{{ mustToToml . }}'"})
	futureChart := chart("{}").with(files{"app/Chart.yaml": strings.Replace(chartYAML("web"), "v2", "v3", 1)})
	endings := files{
		"app/Chart.yaml":       chartYAML("web"),
		"app/templates/a.yaml": configMap("kept") + "data: |+\n  x\n\n---\n" + configMap("cut") + "data: |\n  x",
		"app/templates/b.yaml": configMap("last") + "data: |+\n  x\n\n",
		"app/templates/c.yaml": hook("hook", "helm.sh/hook: pre-install") + "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: first}",
	}
	ends := func(kept, cut, last string) map[string]string {
		return map[string]string{"kept data": strconv.Quote(kept), "cut data": strconv.Quote(cut), "last data": strconv.Quote(last)}
	}
	run(t, map[string]example{
		"v3 keeps a chart's null": {files: nulls, fields: data(`{"m":{"a":1,"b":null}}`)},
		"v4 drops it":             {files: nulls, env: v4, fields: data(`{"m":{"a":1}}`)},
		"a new function":          {files: newFunction, env: v4, fields: data(`{"k":"v"}`)},
		"a new function below Kustomize": {
			files: newFunction.with(files{"app/kustomization.yaml": "helmGlobals: {chartHome: ..}\nhelmCharts: [{name: app}]"}),
			env:   v4, fields: data(`{"k":"v"}`),
		},
		"v3 says what it lacks":     {files: newFunction, err: "app/templates/out.yaml:5: the chart needs Helm 4: Helm 3 has no function mustToYaml"},
		"v3 says so in a tpl too":   {files: chart("{{ tpl .Values.a . }}"), source: inTpl, err: "passed to tpl: the chart needs Helm 4"},
		"an unknown chart API":      {files: futureChart, env: v4, err: `installs no chart with the apiVersion "v3"`},
		"v3 trims every document":   {files: endings, fields: ends("x\n", "x\n", "x\n")},
		"v4 trims the last one":     {files: endings, env: v4, fields: ends("x\n\n\n", "x\n", "x\n")},
		"an install trims none":     {files: endings, env: installed(false), fields: ends("x\n\n\n", "x\n", "x\n\n\n")},
		"a post-renderer adds none": {files: endings, env: installed(true), fields: ends("x\n\n", "x", "x\n\n")},
	})
}

func TestAnotherHelmVersionKeepsGeneratedValues(t *testing.T) {
	const passwords = `
  plain: {{ randAlpha 20 }}
  {{- range .Values.users }}
  {{ .name }}: {{ include "password" $ }}
  {{- end }}
  text: {{ tpl "{{ uuidv4 }}" . }}`
	repository := chart(passwords).with(files{
		"app/Chart.yaml":                   chartYAML("web") + "dependencies: [{name: db, version: 1.x, alias: a}, {name: db, version: 1.x, alias: b}]",
		"app/values.yaml":                  "users: [{name: ann, role: null}, {name: bob}]",
		"app/templates/_helpers.tpl":       `{{ define "password" }}{{ randAlpha 20 }}{{ end }}`,
		"app/templates/sum.yaml":           configMap("sum") + `data: a{{ include (print .Template.BasePath "/out.yaml") . | sha256sum }}`,
		"app/charts/db/Chart.yaml":         chartYAML("db"),
		"app/charts/db/templates/key.yaml": configMap("{{ .Chart.Name }}") + "data: {{ randAlpha 20 }}",
	})
	env := realEnvironment()
	before := example{files: repository, env: env}.mustRender(t)
	env.HelmVersion = spec.Helm4
	after := example{files: repository, env: env}.mustRender(t)
	same(t, "the objects", sortedObjects(after.Manifests), sortedObjects(before.Manifests))
}
