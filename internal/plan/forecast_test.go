package plan

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/unknown"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/trace"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

// forecastCase is a chart with the ConfigMaps fixed and varied, and one unknown parameter.
type forecastCase struct {
	// data is the data of varied, and more is another template.
	data, more string
	// values and chart go into values.yaml and Chart.yaml.
	values, chart string
	// name is that of the parameter, which is x by default.
	name                  string
	isString, isSensitive bool
	// unknown names the unknown objects, unless doubt is part of the reason for which all are.
	unknown, doubt string
}

func configMapText(name, data string) string {
	return "\n---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\ndata:\n  " + data + "\n"
}

func (c forecastCase) write(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range map[string]string{
		"Chart.yaml":            "apiVersion: v2\nname: shop\nversion: 1.0.0\n" + c.chart,
		"values.yaml":           c.values,
		"charts/db/Chart.yaml":  "apiVersion: v2\nname: db\nversion: 1.0.0\n",
		"templates/_all.tpl":    `{{ define "print" }}{{ . }}{{ end }}{{ define "test" }}{{ if . }}a{{ end }}{{ end }}`,
		"templates/fixed.yaml":  configMapText("fixed", `a: '{ {{- /* a comment */ -}} {{ 1 }} }'`),
		"templates/varied.yaml": configMapText("varied", cmp.Or(c.data, "a: b")),
		"templates/more.yaml":   c.more,
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (c forecastCase) input(dir, value string) Input {
	var in Input
	options, name := &spec.Helm{}, cmp.Or(c.name, "x")
	if c.isSensitive {
		in.Sensitive.Parameters = map[string]string{name: value}
	} else {
		options.Parameters = []spec.HelmParameter{{Name: name, Value: value, ForceString: c.isString}}
	}
	application := spec.Application{
		Name: "shop", Policy: spec.DefaultPolicy(), Sources: []spec.Source{{RepoURL: dir, Path: ".", Helm: options}},
	}
	in.Root = tree.Root{Application: &application, Templated: true}.ForEngine()
	return in.Disconnect()
}

func (c forecastCase) standIn() string {
	if c.isString || c.isSensitive {
		return unknown.Text
	}
	return unknown.Any
}

func (c forecastCase) check(t *testing.T) {
	t.Helper()
	dir := c.write(t)
	run := NewRun(cluster.NewFleet(cluster.Connection{}, nil), Options{CacheDir: t.TempDir()})
	forecast, err := run.Forecast(t.Context(), "", State{}, c.input(dir, c.standIn()), Display{})
	checkError(t, err, c.doubt)
	if err != nil {
		return
	}
	var names []string
	for _, key := range forecast.Unknown {
		names = append(names, key[strings.LastIndex(key, "/")+1:])
	}
	if got := strings.Join(names, " "); got != c.unknown {
		t.Errorf("unknown: %q, want %q", got, c.unknown)
	}
	// Samples prove nothing, but they can refute.
	compared := 0
	for _, value := range []string{"", "null", "false", "0", "7", "arn:aws:iam::1:role/a", "{a,b}"} {
		in := c.input(dir, value)
		rendering, err := run.Render(t.Context(), in, Memory{})
		if err != nil {
			continue
		}
		proposal, err := Propose("", State{}, in, rendering, Display{})
		checkError(t, err, "")
		compared++
		if !haveSameKeys(proposal.Rendered, forecast.Rendered) {
			t.Fatalf("with %q the keys are %v", value, slices.Sorted(maps.Keys(proposal.Rendered)))
		}
		for key, text := range proposal.Rendered {
			if text != forecast.Rendered[key] && !slices.Contains(forecast.Unknown, key) {
				t.Errorf("with %q, %s is %s, and the forecast has %s", value, key, text, forecast.Rendered[key])
			}
		}
	}
	if compared == 0 {
		t.Error("no sample renders")
	}
}

func TestForecast(t *testing.T) {
	const (
		condition = "reaches a condition"
		printed   = `a: {{ .Values.x | quote }}`
		withMap   = `a: "b{{ with .Values.m }}{{ toJson . | b64enc }}{{ end }}"`
		password  = `{{ $p := randAlpha 8 }}{{ if .Values.x }}{{ $p = .Values.x }}{{ end }}` +
			"{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {p: {{ $p | b64enc | quote }} } }"
	)
	extra := configMapText("extra", "a: b")
	object := func(fields string) string { return "{apiVersion: v1, kind: ConfigMap, " + fields + " }" }
	for name, c := range map[string]forecastCase{
		"unused":             {},
		"quoted":             {data: printed, unknown: "varied"},
		"in an argument":     {data: `a: --cluster={{ .Values.x }}`, unknown: "varied"},
		"through a helper":   {data: `a: b{{ include "print" (printf "%s-c" $.Values.x) }}`, unknown: "varied"},
		"through a variable": {data: `{{ $d := dict "k" .Values.x }}a: b{{ template "print" (get $d "k") }}`, unknown: "varied"},
		"required":           {data: `a: b{{ required "set x" .Values.x }}`, unknown: "varied"},
		"default":            {data: `a: b{{ .Values.x | default "c" }}`, unknown: "varied"},
		"cut short":          {data: `a: b{{ .Values.x | toString | trunc 2 | upper }}`, unknown: "varied"},
		"cut by a format":    {data: `a: "b{{ printf "%.2s" .Values.x }}"`, unknown: "varied"},
		"as a number":        {data: `a: b{{ add 1 (int .Values.x) }}`, unknown: "varied"},
		"toYaml":             {data: `{{- with .Values.m }}{{ toYaml . | nindent 2 }}{{ end }}`, name: "m.role", unknown: "varied"},
		"a range of its map": {data: "{{- range $k, $v := .Values.m }}\n  {{ $k }}: {{ quote $v }}{{ end }}", name: "m.role", unknown: "varied"},
		"the last of an or":  {data: `a: b{{ or .Values.y .Values.x }}`, unknown: "varied"},
		"a checksum": {
			data: printed, unknown: "sum varied",
			more: configMapText("sum", `a: {{ include (print $.Template.BasePath "/varied.yaml") . | sha256sum }}`),
		},
		"named by tpl":         {data: `a: b{{ tpl .Values.t . }}`, values: `t: "{{ .Values.x }}"`, unknown: "varied"},
		"one of two documents": {more: extra + configMapText("other", printed), unknown: "other"},
		"stringData":           {more: `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {p: "a{{ .Values.x }}"}}`, unknown: "login"},
		"beside a password":    {data: printed, more: configMapText("other", `a: {{ randAlpha 8 }}`), unknown: "varied"},
		"a branch not taken":   {data: `a: b{{ if and .Values.y .Values.x }}c{{ end }}`},
		"never null":           {data: withMap, values: "m: {role: a}", name: "m.role", isString: true, unknown: "varied"},

		"if":                   {more: `{{ if .Values.x }}` + extra + `{{ end }}`, doubt: "in templates/more.yaml an unknown value " + condition},
		"else if":              {data: `a: b{{ if .Values.y }}{{ else if .Values.x }}c{{ end }}`, doubt: condition},
		"with":                 {data: `a: b{{ with .Values.x }}c{{ end }}`, doubt: condition},
		"or":                   {data: `a: b{{ or .Values.x "c" }}`, doubt: condition},
		"not":                  {data: `a: b{{ not .Values.x }}`, doubt: condition},
		"a helper's condition": {data: `a: b{{ include "test" .Values.x }}`, doubt: condition},
		"a condition in tpl":   {data: `a: b{{ tpl .Values.t . }}`, values: `t: "{{ if .Values.x }}c{{ end }}"`, doubt: condition},
		"a default is tested":  {data: `a: b{{ if default "" .Values.x }}c{{ end }}`, doubt: condition},
		"its type":             {data: `a: b{{ kindIs "string" .Values.x }}`, doubt: condition},
		"null removes a key":   {data: withMap, values: "m: {role: a}", name: "m.role", doubt: condition},
		"a merge drops a null": {data: `a: b{{ len (merge (dict) .Values.m) }}`, name: "m.role", doubt: "passed to len"},
		"eq":                   {data: `a: b{{ eq .Values.x "c" }}`, doubt: "passed to eq"},
		"a hash is compared":   {data: `a: b{{ .Values.x | sha256sum | hasPrefix "0" }}`, doubt: "passed to hasPrefix"},
		"deep in an argument":  {data: `a: b{{ deepEqual .Values.m dict }}`, name: "m.a[0].b", doubt: "passed to deepEqual"},
		"a method":             {data: `a: b{{ .Files.Get .Values.x }}`, doubt: "passed to Get"},
		"split":                {data: `a: b{{ range splitList "," .Values.x }}c{{ end }}`, doubt: "passed to splitList"},
		"range":                {data: `a: b{{ range .Values.x }}c{{ end }}`, doubt: "reaches a range"},
		"it names a password":  {data: `a: b{{ range .Values.l }}{{ randAlpha 8 }}{{ end }}`, name: "l[0]", doubt: "reaches a range"},
		"a key":                {data: `a: b{{ index .Values .Values.x }}`, doubt: "as a key"},
		"a byte of it":         {data: `a: b{{ index .Values.x 0 }}`, doubt: "passed to index"},
		"run by tpl":           {data: `a: b{{ tpl .Values.x . }}`, doubt: "by tpl"},
		"a name":               {more: configMapText("a-{{ .Values.x }}", "a: b"), doubt: "part of a name"},
		"a hashed name":        {more: configMapText("a-{{ .Values.x | sha1sum | trunc 8 }}", "a: b"), doubt: "part of a name"},
		"a document":           {more: `{{ .Values.x }}`, doubt: "outside the fields"},
		"a comment":            {more: extra + `# {{ .Values.x }}`, doubt: "outside the fields"},
		"a hook's event":       {more: object(`metadata: {name: a, annotations: {helm.sh/hook: {{ .Values.x }} } }`), doubt: "how an object is applied"},
		"a nested application": {more: `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {project: {{ .Values.x }} } }`, doubt: "brings applications"},
		"a subchart's switch":  {chart: "dependencies: [{name: db, version: 1.0.0, condition: db.enabled}]", name: "db.enabled", doubt: "switch a subchart"},

		"a password":              {more: password, isSensitive: true, unknown: "login"},
		"a password in tpl":       {data: `a: b{{ tpl .Values.x . }}`, isSensitive: true, unknown: "varied"},
		"its emptiness is shown":  {data: `a: b{{ empty .Values.x }}`, isSensitive: true, unknown: "varied"},
		"a password adds objects": {more: `{{ if .Values.x }}` + extra + `{{ end }}`, isSensitive: true, doubt: "which objects there are"},

		"the cluster's version":   {data: `a: {{ $.Capabilities.KubeVersion.Version }}`, doubt: "cluster's version"},
		"an API":                  {data: `a: b{{ .Capabilities.APIVersions.Has "a/v1" }}`, doubt: "which APIs"},
		"all capabilities":        {data: `a: {{ toJson (pick . "Capabilities") | sha1sum }}`, doubt: "cluster's version"},
		"a lookup":                {data: `a: b{{ len (lookup "v1" "Secret" "a" "b") }}`, doubt: "looks up"},
		"a question not asked":    {data: `a: b{{ if .Values.y }}{{ .Capabilities.KubeVersion }}{{ end }}`},
		"a kind of unknown scope": {more: `{apiVersion: example.com/v1, kind: Thing, metadata: {name: a}}`, doubt: "scope of the kind Thing"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.check(t)
		})
	}
}

// The value may turn out as it was. Then the release stays an install, and drift stays if self_heal is off.
func TestForecastCoversAValueThatDoesNotChange(t *testing.T) {
	c := forecastCase{data: `a: b{{ .Values.x }}`, more: configMapText("stage", `a: b{{ .Release.IsUpgrade }}`)}
	dir := c.write(t)
	run := NewRun(cluster.NewFleet(cluster.Connection{}, nil), Options{CacheDir: t.TempDir()})
	applied := c.input(dir, "7")
	rendering, err := run.Render(t.Context(), applied, Memory{})
	checkError(t, err, "")
	rec := recordAfter(applied, rendering)
	application := rec.Applications["shop"]
	application.Synced = "sha256:of the first render"
	rec.Applications["shop"] = application
	prior := refreshed(t, State{}, record.Observation{Record: rec})

	in := c.input(dir, unknown.Any)
	unknownOf := func() string {
		forecast, err := run.Forecast(t.Context(), in.ID(), prior, in, Display{})
		checkError(t, err, "")
		return strings.ReplaceAll(strings.Join(forecast.Unknown, " "), "shop: ConfigMap default/", "")
	}
	if got := unknownOf(); got != "stage varied" {
		t.Errorf("unknown: %s", got)
	}
	in.Root.Application.Policy.SelfHeal = false
	prior.Status = Drifted
	prior.Rendered["shop: ConfigMap default/fixed"] = "{}"
	if got := unknownOf(); got != "fixed stage varied" {
		t.Errorf("unknown with drift: %s", got)
	}
}

func TestSteadiness(t *testing.T) {
	const branch, lookup = "https://git.example.com/a@main", "lookup v1 Secret"
	own := configMap("own", "1")
	ofOwn := trace.Lookup{Kind: own.ID.Kind, Namespace: own.ID.Namespace, Name: own.ID.Name}
	absent := func(api string) trace.Questions { return trace.Questions{APIs: true, AbsentAPIs: []string{api}} }
	for name, c := range map[string]struct {
		commit, answer string
		questions      trace.Questions
		// doubt is for a render without pins. With them there is none.
		doubt string
	}{
		"a branch":                {commit: branch, doubt: "may move"},
		"a release's tag":         {commit: "https://git.example.com/a@shop-1.2.3"},
		"a chart":                 {answer: "chart https://charts.example.com shop@1.2.3"},
		"a range of charts":       {answer: "chart https://charts.example.com shop@^1.2.3", doubt: "may move"},
		"the newest chart":        {answer: "chart https://charts.example.com shop@", doubt: "may move"},
		"an artifact's tag":       {answer: "artifact oci://example.com/shop@latest", doubt: "may move"},
		"an artifact's digest":    {answer: "artifact oci://example.com/shop@sha256:abc"},
		"cluster Secrets":         {answer: "clusters argocd@", doubt: "that it lists"},
		"a lookup of its own":     {answer: lookup, questions: trace.Questions{Lookups: []trace.Lookup{ofOwn}}},
		"a lookup of another's":   {answer: lookup, questions: trace.Questions{Lookups: []trace.Lookup{{Kind: "Secret"}}}, doubt: "looks up"},
		"an operator's API":       {questions: absent("monitoring.coreos.com/v1"), doubt: "may install"},
		"an API that was removed": {questions: absent("policy/v1beta1/PodSecurityPolicy")},
		"every API":               {questions: trace.Questions{APIs: true, AllAPIs: true}, doubt: "may install"},
	} {
		t.Run(name, func(t *testing.T) {
			in, rendering := shop(own)
			run := NewRun(cluster.NewFleet(cluster.Connection{}, nil), Options{CacheDir: t.TempDir()})
			env := run.newEnvironment(in, Memory{}, nil, nil)
			used := env.pinner.Used()
			used.Capabilities[cluster.Home] = cluster.Capabilities{KubeVersion: "v1.34.0"}
			if c.commit != "" {
				used.Commits[c.commit] = "abc"
			}
			if c.answer != "" {
				used.Answers[c.answer] = []byte("{}")
			}
			s := steadiness{env: env, tree: rendering.Tree, questions: c.questions}
			checkError(t, s.check(), c.doubt)
			env.memory.Pins = used
			checkError(t, s.check(), "")
		})
	}
}
