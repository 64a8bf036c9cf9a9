package render_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit/limittest"
)

const (
	chartsURL   = "https://charts.example.com"
	registryURL = "oci://registry.example.com/charts"
)

// registry holds charts by "<url> <name> <version asked for>", and artifacts by "<url> <revision>".
type registry struct {
	charts    map[string]render.Chart
	artifacts map[string]files
}

func (r registry) Chart(_ context.Context, url, name, version string) (render.Chart, error) {
	chart, found := r.charts[url+" "+name+" "+version]
	if !found {
		return chart, hint.With(fmt.Errorf("no chart %s at %q", name, version), "Publish it.")
	}
	return chart, nil
}

func (r registry) Artifact(_ context.Context, url, revision string) (render.Snapshot, error) {
	return render.Snapshot{FS: r.artifacts[url+" "+revision].fs(), Revision: "sha256:abc"}, nil
}

// published is a chart whose one object has the chart's name, and its version and values as data.
func published(t *testing.T, name, version string, more files) render.Chart {
	t.Helper()
	contents := files{
		name + "/Chart.yaml":         "apiVersion: v2\nname: " + name + "\nversion: " + version + "\n",
		name + "/values.yaml":        "a: chart",
		name + "/templates/out.yaml": configMap("{{ .Chart.Name }}") + "version: {{ .Chart.Version }}\ndata: {{ .Values.a }}",
	}
	return render.Chart{Archive: []byte(archive(t, contents.with(more))), Version: version}
}

func TestChartSources(t *testing.T) {
	web := published(t, "web", "1.2.3", files{"web/prod.yaml": "a: prod"})
	env := render.Environment{Charts: registry{
		charts: map[string]render.Chart{
			chartsURL + " web 1.x": web, registryURL + " web 1.x": web, "registry.example.com web 1.x": web, repoURL + " web 1.x": web,
			chartsURL + " web 2.x": published(t, "web", "2.0.0", files{"web/templates/out.yaml": "\n{{ .Values.no.key }}"}),
		},
		artifacts: map[string]files{registryURL + " v1": chart("{{ quote .Values.a }}").with(files{"plain/a.yaml": configMap("a")})},
	}}
	from := func(url string, options spec.Helm) spec.Source {
		return spec.Source{RepoURL: url, Chart: "web", TargetRevision: "1.x", Helm: &options}
	}
	gives := func(value string) map[string]string { return map[string]string{"web data": `"` + value + `"`} }
	revision := spec.Helm{Parameters: []spec.HelmParameter{{Name: "a", Value: "$ARGOCD_APP_REVISION"}}}
	lender := []spec.Source{{RepoURL: repoURL, Ref: "values"}}
	for name, e := range map[string]example{
		"a repository":          {source: from(chartsURL, spec.Helm{}), fields: gives("chart"), origins: "web-1.2.3/templates/out.yaml"},
		"a registry":            {source: from(registryURL, spec.Helm{}), names: "web"},
		"no scheme":             {source: from("registry.example.com", spec.Helm{}), names: "web"},
		"a file of the archive": {source: from(chartsURL, spec.Helm{ValueFiles: []string{"prod.yaml"}}), fields: gives("prod")},
		"a glob from its root":  {source: from(chartsURL, spec.Helm{ValueFiles: []string{"/p*.yaml"}}), fields: gives("prod")},
		"a file outside it":     {source: from(chartsURL, spec.Helm{ValueFiles: []string{"../v.yaml"}}), err: "leads out of the repository"},
		"a borrowed file":       {source: from(chartsURL, spec.Helm{ValueFiles: []string{"$values/v.yaml"}}), more: lender, fields: gives("git")},
		"a lender at its URL":   {source: from(repoURL, spec.Helm{ValueFiles: []string{"$values/v.yaml"}}), more: lender, fields: gives("git")},
		"the revision":          {source: from(chartsURL, revision), fields: gives("1.2.3")},
		"a path beside it":      {source: spec.Source{RepoURL: chartsURL, Chart: "web", TargetRevision: "1.x", Path: "x"}, names: "web"},
		"an absent version":     {source: spec.Source{RepoURL: chartsURL, Chart: "web", TargetRevision: "9"}, err: `no chart web at "9"`},
		"a broken template":     {source: spec.Source{RepoURL: chartsURL, Chart: "web", TargetRevision: "2.x"}, err: "web-2.0.0/templates/out.yaml:2: at .Values.no.key"},
		"an artifact":           {source: spec.Source{RepoURL: registryURL, TargetRevision: "v1", Path: "plain"}, names: "a"},
		"an artifact's chart":   {source: spec.Source{RepoURL: registryURL, TargetRevision: "v1", Path: "app", Helm: &revision}, fields: data(`"sha256:abc"`)},
	} {
		e.env, e.files = env, files{"v.yaml": "a: git"}
		t.Run(name, e.check)
	}
}

// zeros is an archive of files that are full of zeros, under any names.
func zeros(t *testing.T, size int, names ...string) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	writer, contents := tar.NewWriter(zipper), make([]byte, size)
	for _, name := range names {
		err := writer.WriteHeader(&tar.Header{Name: name, Size: int64(size)})
		if _, writeErr := writer.Write(contents); err != nil || writeErr != nil {
			t.Fatal(err, writeErr)
		}
	}
	if err := errors.Join(writer.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestBadArchives(t *testing.T) { limittest.Capped(t, testBadArchives) }

func testBadArchives(t *testing.T) {
	many := files{}
	for i := range limit.ChartArchives + 1 {
		name := fmt.Sprint("sub", i)
		many["web/charts/"+name+".tgz"] = archive(t, files{name + "/Chart.yaml": chartYAML(name)})
	}
	repeated := func(count int) []string { return strings.Fields(strings.Repeat("web/a ", count)) }
	whole := published(t, "web", "1.0.0", nil).Archive
	large := func(name string) string {
		contents := files{name + "/Chart.yaml": chartYAML(name)}
		filler := strings.Repeat("0", 4<<20)
		for i := range 13 {
			contents[fmt.Sprint(name, "/", i)] = filler
		}
		return archive(t, contents)
	}
	for want, data := range map[string][]byte{
		"web-1.0.0: not a chart archive: gzip: invalid header": []byte("<html>Sign in</html>"),

		"truncated":                    whole[:len(whole)-4],
		"it has no Chart.yaml":         zeros(t, 1, "web/a"),
		"references parent directory":  zeros(t, 1, "web/../../a"),
		"absolute paths":               zeros(t, 1, "web//etc/a"),
		"maximum file size":            zeros(t, 6<<20, "web/a"),
		"unpacks to more than 100 MiB": zeros(t, 4<<20, repeated(26)...),
		"more than 500 archives":       published(t, "web", "1.0.0", many).Archive,
		"more than 20000 files":        zeros(t, 0, repeated(20_001)...),

		"web-1.0.0/charts/b.tgz: not a chart archive: the chart unpacks to more": published(t, "web", "1.0.0",
			files{"web/charts/a.tgz": large("a"), "web/charts/b.tgz": large("b")}).Archive,
	} {
		charts := registry{charts: map[string]render.Chart{chartsURL + " web ": {Archive: data, Version: "1.0.0"}}}
		t.Run(want, example{source: spec.Source{RepoURL: chartsURL, Chart: "web"}, env: render.Environment{Charts: charts}, err: want}.check)
	}
}

func TestKustomizePullsCharts(t *testing.T) {
	web := published(t, "web", "1.2.3", files{"web/prod.yaml": "a: prod"})
	env := render.Environment{
		Charts:          registry{charts: map[string]render.Chart{chartsURL + " web 1.2.3": web, registryURL + " web *": web}},
		SensitiveValues: map[string]any{"a": "sensitive"},
	}
	const pinned = "repo: '" + chartsURL + "', version: 1.2.3"
	for fields, want := range map[string]string{
		pinned:                                 "chart",
		"repo: '" + registryURL + "'":          "chart",
		pinned + ", valuesInline: {a: inline}": "inline",
		pinned + ", valuesFile: v.yaml":        "file",
		pinned + ", valuesInline: {a: inline}, valuesMerge: merge": "chart",
		pinned + ", valuesFile: charts/web-1.2.3/web/prod.yaml":    "prod",
	} {
		t.Run(fields, example{
			files: files{"app/kustomization.yaml": "helmCharts: [{name: web, " + fields + "}]", "app/v.yaml": "a: file"},
			env:   env, fields: map[string]string{"web data": `"` + want + `"`},
		}.check)
	}
}
