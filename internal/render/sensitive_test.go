package render_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

func TestSensitiveValues(t *testing.T) {
	env := render.Environment{SensitiveValues: map[string]any{"a": "s", "m": map[string]any{"a": "s"}}}
	example{
		files: chart(`{{ toJson .Values }}{{ $_ := set .Values.m "a" "changed" }}`).with(files{"app/values.yaml": "m: {b: chart}", "app/text": "file"}),
		source: helm(spec.Helm{
			Parameters: []spec.HelmParameter{{Name: "m.a", Value: "set"}}, FileParameters: []spec.HelmFileParameter{{Name: "a", Path: "text"}},
		}),
		env: env, fields: data(`{"a":"s","m":{"a":"s","b":"chart"}}`),
	}.check(t)
	same(t, "the caller's values", object.Canonical(env.SensitiveValues), `{"a":"s","m":{"a":"s"}}`)

	for name, e := range map[string]struct {
		example
		want bool
	}{
		"a chart":         {example{files: valuesChart, env: env}, true},
		"none given":      {example{files: valuesChart}, false},
		"below Kustomize": {example{files: valuesChart.with(kustomizedChart), env: env}, false},
		"a directory":     {example{files: files{"app/a.yaml": configMap("a")}, env: env}, false},
	} {
		if got := e.mustRender(t).UsedSensitiveValues; got != e.want {
			t.Errorf("%s: UsedSensitiveValues is %v", name, got)
		}
	}
}

func TestSchemasSparePlaceholders(t *testing.T) {
	const long = `{"properties": {"password": {"minLength": 40}}}`
	password := map[string]any{"password": marker}
	shown := render.Environment{SensitiveValues: map[string]any{"auth": password, "global": password, "db": password, "list": []any{password}}}
	withSecrets := shown
	withSecrets.Real = true
	schema := func(properties string) files {
		return chart("{}").with(files{"app/values.yaml": "auth: {user: a}", "app/values.schema.json": `{"properties": {` + properties + `}}`})
	}
	subchart := func(schema string) files {
		return chart("{}").with(files{"app/charts/db/Chart.yaml": chartYAML("db"), "app/charts/db/values.schema.json": schema})
	}
	run(t, map[string]example{
		"a value":        {files: schema(`"auth": ` + long), env: shown, names: "out"},
		"in a list":      {files: schema(`"list": {"items": ` + long + `}`), env: shown, names: "out"},
		"an alternative": {files: schema(`"auth": {"anyOf": [` + long + `, {"required": ["secret"]}]}`), env: shown, names: "out"},
		"a subchart's":   {files: subchart(long), env: shown, names: "out"},
		"a global":       {files: subchart(`{"properties": {"global": ` + long + `}}`), env: shown, names: "out"},
		"its neighbour":  {files: schema(`"auth": {"properties": {"user": {"minLength": 2}}}`), env: shown, err: "auth.user: breaks the rule minLength"},
		"its parent":     {files: schema(`"auth": {"type": "string"}`), env: shown, err: "auth: got object, want string"},
		"the real value": {files: schema(`"auth": ` + long), env: withSecrets, err: "app: the values do not meet values.schema.json: a value of the chart web breaks the rule minLength"},
	})
}

// The secret comes in upper case and is lowered, so that only silence can hide it.
func TestRealRendersSayLittle(t *testing.T) {
	const at, secret = "app/templates/out.yaml:5: ", `(lower (lookup "v1" "Secret" "a" "b").a)`
	env := realEnvironment()
	env.SensitiveValues = map[string]any{"m": map[string]any{marker: "a"}}
	env.Lookup = func(_ context.Context, query render.LookupQuery) (map[string]any, error) {
		if query.Name != "b" {
			return nil, hint.With(errors.New("no "+query.Name), "Create %s.", query.Name)
		}
		return map[string]any{"a": strings.ToUpper(marker)}, nil
	}
	named := files{"app/templates/a.yaml": configMap("{{ " + secret + " }}"), "app/templates/b.yaml": configMap("{{ " + secret + " }}")}
	for name, e := range map[string]example{
		"fail":         {files: chart(`{{ fail ` + secret + ` }}`), err: at + "the chart stops with fail or required"},
		"a function":   {files: chart(`{{ semver ` + secret + ` }}`), err: at + "error calling semver"},
		"a generator":  {files: chart(`{{ genSelfSignedCert "a" (list ` + secret + `) nil 1 }}`), err: at + "error calling genSelfSignedCert"},
		"include":      {files: chart(`{{ include ` + secret + ` . }}`), err: at + "the template fails"},
		"tpl":          {files: chart(`{{ tpl (print "{{ .Values.a." ` + secret + ` " }}") . }}`), err: at + "in the text passed to tpl: nil pointer"},
		"range":        {files: chart(`{{ range ` + secret + ` }}{{ end }}`), err: at + "range can't iterate"},
		"lookup":       {files: chart(`{{ lookup "v1" "Pod" "a" ` + secret + ` }}`), err: at + "lookup failed"},
		"syntax":       {files: chart(`{{ ` + marker + ` }}`), err: at + "invalid template"},
		"invalid YAML": {files: chart(`*{{ ` + secret + ` }}`), err: "app/templates/out.yaml: line 1 of its output: invalid YAML"},
		"a schema":     {files: chart("{}").with(files{"app/values.schema.json": `{"properties": {"m": {"additionalProperties": false}}}`}), err: "breaks the rule additionalProperties"},
		"a hook":       {files: chart("{}").with(files{"app/templates/a.yaml": hook("a", "helm.sh/hook: {{ "+secret+" }}")}), names: "out", warning: "knows no hook of that name"},
		"Kustomize":    {files: chart("{}").with(named).with(kustomizedChart), err: "app/kustomization.yaml: the build fails on the output of its charts"},
		"a patch": {
			files: chart("{}"), err: "helm.patches[0]: a patch cannot be applied",
			source: patches(spec.KustomizePatch{Target: &spec.PatchTarget{}, Patch: `[{"op": "remove", "path": "/` + marker + `"}]`}),
		},
	} {
		e.env = env
		t.Run(name, e.check)
	}
}
