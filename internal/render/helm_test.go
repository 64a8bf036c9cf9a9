package render_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"regexp"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
)

func hook(name, annotation string) string {
	return configMap(name) + "  annotations: {" + annotation + "}\n"
}

func TestHelmRelease(t *testing.T) {
	release := chart(`{{ with .Release }}{{ .Name }} {{ .Namespace }} {{ .IsInstall }} {{ .Revision }} {{ .Service }}{{ end }}`)
	cluster := chart(`{{ .Capabilities.KubeVersion }}{{ range list "apps/v1" "a/v1" "b/v1" }} {{ $.Capabilities.APIVersions.Has . }}{{ end }}`)
	eks := render.Capabilities{KubeVersion: "v1.34.3-eks-1", APIVersions: []string{"a/v1"}}
	withMetadata := func(line string) files { return chart("{}").with(files{"app/Chart.yaml": chartYAML("web") + line}) }
	run(t, map[string]example{
		"defaults":           {files: release, fields: data(`"shop store true 1 Helm"`)},
		"name and namespace": {files: release, source: helm(spec.Helm{ReleaseName: "r", Namespace: "n"}), fields: data(`"r n true 1 Helm"`)},
		"an invalid name":    {files: release, source: helm(spec.Helm{ReleaseName: "R_"}), err: "not a valid release name"},
		"the cluster's APIs": {files: cluster, capabilities: eks, fields: data(`"v1.34.3 true true false"`)},
		"the source's APIs": {
			files: cluster, capabilities: eks, source: helm(spec.Helm{KubeVersion: "1.30.0", APIVersions: []string{"b/v1"}}),
			fields: data(`"v1.30.0 true false true"`),
		},
		"an invalid version":  {files: cluster, source: helm(spec.Helm{KubeVersion: "new"}), err: "not a Kubernetes version"},
		"a supported cluster": {files: withMetadata("kubeVersion: '>=1.30'"), capabilities: eks, names: "out"},
		"too old a cluster":   {files: withMetadata("kubeVersion: '>=1.35'"), capabilities: eks, err: "needs Kubernetes >=1.35, not v1.34.3"},
		"a library":           {files: withMetadata("type: library"), err: "app/Chart.yaml: a library chart"},
		"broken metadata":     {files: withMetadata("a: b: c"), err: "app/Chart.yaml:4: invalid YAML"},
		"invalid metadata":    {files: withMetadata("type: other"), err: "app/Chart.yaml: validation"},
		"lookup": {
			files: chart(`[{{ lookup "v1" "Secret" "a" "b" | toJson }}, {{ lookup "v1" "Secret" "" "" | toJson }}]`), fields: data(`[{},{}]`), warning: "calls lookup",
		},
		"tpl within tpl": {
			files: chart(`{{ range until 200 }}{{ $_ := tpl $.Values.a $ }}{{ end }}[{{ tpl .Values.a . }}, {{ quote .Values.a }}]`), fields: data(`["shop","{{ tpl .Values.b . }}"]`),
			source: helm(spec.Helm{Values: "{a: '{{ tpl .Values.b . }}', b: '{{ .Release.Name }}'}"}),
		},
		"a lookup that does not run": {files: chart(`{{ if false }}{{ lookup "v1" "Secret" "a" "b" }}{{ end }}`), names: "out"},
	})
}

func TestDefaultKubeVersionIsThatOfClientGo(t *testing.T) {
	module, err := os.ReadFile("../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	minor := regexp.MustCompile(`k8s.io/client-go v0\.(\d+)`).FindSubmatch(module)[1]
	example{files: chart("{{ .Capabilities.KubeVersion.Minor }}"), fields: data(string(minor))}.check(t)
}

func TestHelmOutput(t *testing.T) {
	template := func(text string) files {
		return files{"app/Chart.yaml": chartYAML("web"), "app/templates/out.yaml": text}
	}
	full := chart("{}").with(files{
		"app/crds/crd.yaml":        configMap("crd"),
		"app/templates/NOTES.txt":  "Thanks: for: installing",
		"app/templates/_part.tpl":  configMap("partial"),
		"app/templates/.hidden":    configMap("hidden"),
		"app/templates/empty.yaml": "# nothing\n---\n",
		"app/templates/hooks.yaml": hook("pre", "helm.sh/hook: 'pre-install, Post-Upgrade'") + "---\n" + hook("test", "helm.sh/hook: test"),
	})
	run(t, map[string]example{
		"everything":      {files: full, names: "crd pre test out", origins: "app/crds/crd.yaml:1 app/templates/hooks.yaml app/templates/hooks.yaml app/templates/out.yaml"},
		"skipCrds":        {files: full, source: helm(spec.Helm{SkipCRDs: true}), names: "pre test out"},
		"skipTests":       {files: full, source: helm(spec.Helm{SkipTests: true}), names: "crd pre out"},
		".helmignore":     {files: full.with(files{"app/.helmignore": "crds/\nhooks.*"}), names: "out"},
		"an unknown hook": {files: template(hook("old", "helm.sh/hook: crd-install")), warning: `knows no hook "crd-install"`},
		"a repeated key":  {files: chart("\n  a: first\n  a: last"), fields: data(`{"a":"last"}`)},
		"a block scalar at the end": {
			files:  template(configMap("a") + "data: |+\n  x\n\n\n---\n" + configMap("b") + "data: |\n  x"),
			fields: map[string]string{"a data": `"x\n"`, "b data": `"x\n"`},
		},
		"an indented start":     {files: template("\n  ---\n  " + configMap("a") + "---" + configMap("b")), names: "a b"},
		"a list":                {files: template("kind: List\nitems: [" + jsonConfigMap("a") + "]"), names: "a"},
		"invalid YAML":          {files: template("\n\n" + configMap("a") + "---\n\na: b\nc: d: " + marker), err: "app/templates/out.yaml: line 10 of its output: invalid YAML"},
		"no kind":               {files: template("\na: " + marker), err: "app/templates/out.yaml: line 2 of its output: the document has no kind"},
		"a chart at the root":   {files: files{"Chart.yaml": chartYAML("web"), "templates/a.yaml": configMap("a")}, source: spec.Source{Path: "."}, names: "a", origins: "templates/a.yaml"},
		"a linked directory":    {files: chart(`{{ .Files.Get "conf/a" }}`).with(files{"app/conf": "-> ../common", "common/a": "\ufeffb"}), fields: data(`"b"`)},
		"a link to an ancestor": {files: chart("{}").with(files{"app/loop": "-> ."}), err: "app/loop is a link to a directory that holds it"},
	})
}

func archive(t *testing.T, contents files) string {
	t.Helper()
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	writer := tar.NewWriter(zipper)
	if err := errors.Join(writer.AddFS(contents.fs()), writer.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestHelmDependencies(t *testing.T) {
	subchart := func(dir string) files {
		return files{
			dir + "/Chart.yaml":        chartYAML("db"),
			dir + "/values.yaml":       "{size: 1, exports: {shared: {port: 5}}}",
			dir + "/templates/db.yaml": configMap("{{ .Chart.Name }}") + "data: {{ .Values.size }}",
		}
	}
	parent := func(dependencies string) files {
		return chart("{{ .Values.port }}").with(files{"app/Chart.yaml": chartYAML("web") + "dependencies: [" + dependencies + "]"})
	}
	const local = "{name: db, version: 1.x, repository: 'file://../db'"
	vendored := subchart("app/charts/database")
	run(t, map[string]example{
		"aliases": {
			files:  parent("{name: db, version: 1.x, alias: a}, {name: db, version: 1.x, alias: b}").with(vendored),
			source: helm(spec.Helm{Values: "b: {size: 2}"}), fields: map[string]string{"a data": "1", "b data": "2"},
			origins: "app/charts/database/templates/db.yaml app/charts/database/templates/db.yaml app/templates/out.yaml",
		},
		"a condition":    {files: parent("{name: db, version: 1.x, condition: db.up}").with(vendored), source: helm(spec.Helm{Values: "db: {up: false}"}), names: "out"},
		"import-values":  {files: parent("{name: db, version: 1.x, import-values: [shared]}").with(vendored), fields: data("5")},
		"a null default": {files: parent("{name: db, version: 1.x}").with(vendored), source: helm(spec.Helm{Values: "db: {size: null}"}), fields: map[string]string{"db data": "null"}},
		"an archive": {
			files: parent("{name: db, version: 1.x, repository: 'https://charts.invalid'}").with(files{"app/charts/db-1.0.0.tgz": archive(t, subchart("db"))}),
			names: "db out", origins: "app/charts/db-1.0.0.tgz/templates/db.yaml app/templates/out.yaml",
		},
		"a broken archive":    {files: parent("").with(files{"app/charts/db.tgz": "text"}), err: "app/charts/db.tgz: not a chart archive"},
		"file://":             {files: parent(local + "}").with(subchart("db")), names: "db out", origins: "db/templates/db.yaml app/templates/out.yaml"},
		"file:// and aliases": {files: parent(local + ", alias: a}, " + local + ", alias: b}").with(subchart("db")), names: "a b out"},
		"vendored wins":       {files: parent(local + "}").with(vendored), names: "db out"},
		"file:// is missing":  {files: parent(local + "}"), err: "app/Chart.yaml: dependency db: db/Chart.yaml does not exist"},
		"another version":     {files: parent("{name: db, version: 2.x, repository: 'file://../db'}").with(subchart("db")), err: "db holds db 1.0.0, not db 2.x"},
		"file:// is absolute": {files: parent("{name: db, repository: 'file:///db'}"), err: "absolute path"},
		"file:// escapes":     {files: parent("{name: db, repository: 'file://../../db'}"), err: "leads out of the repository"},
		"a cycle":             {files: parent("{name: web, repository: 'file://.'}"), err: "depends on itself"},
		"one to pull":         {files: parent("{name: db, repository: 'https://u:" + marker + "@charts.invalid'}"), err: "pulling the chart db from https://charts.invalid is not supported"},
		"a subchart lacks its own": {
			files: parent("").with(vendored).with(files{"app/charts/database/Chart.yaml": chartYAML("db") + "dependencies: [{name: disk}]"}),
			names: "db out", warning: "without its dependency disk",
		},
		"values of no mapping": {files: parent("").with(vendored), source: helm(spec.Helm{Values: "db: " + marker}), err: "subchart db are not a mapping"},
		"a subchart's schema": {
			files: parent("").with(vendored).with(files{"app/charts/database/values.schema.json": `{"properties": {"size": {"minimum": 2}}}`}),
			err:   "db.size: is less than 2",
		},
	})
}

func TestUsedCapabilities(t *testing.T) {
	for name, e := range map[string]struct {
		files files
		want  bool
	}{
		"none":             {chart("Capabilities.APIVersions {{/* .Capabilities */}}"), false},
		"the version":      {chart("{{ .Capabilities.KubeVersion.Minor }}"), false},
		"the APIs":         {chart(`{{ $.Capabilities.APIVersions.Has "a" }}`), true},
		"passed on":        {chart(`{{ $c := .Capabilities }}`), true},
		"in the values":    {chart("{}").with(files{"app/values.yaml": "a: ['{{ .Capabilities.APIVersions }}']"}), true},
		"in a subchart":    {chart("{}").with(files{"app/charts/a/Chart.yaml": chartYAML("a"), "app/charts/a/templates/_a": "{{ .Capabilities }}"}), true},
		"below Kustomize":  {chart(`{a: "{{ .Capabilities.APIVersions | len }}"}`).with(files{"app/kustomization.yaml": "helmGlobals: {chartHome: ..}\nhelmCharts: [{name: app}]"}), true},
		"in a plain layer": {files{"app/a.yaml": configMap("a") + "data: '{{ .Capabilities }}'"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			if result, err := (example{files: e.files}).render(t); err != nil || result.UsedCapabilities != e.want {
				t.Errorf("got %v, %v", result.UsedCapabilities, err)
			}
		})
	}
}
