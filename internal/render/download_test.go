package render_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/argocm"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// web holds files by URL.
type web map[string]string

func (w web) Download(_ context.Context, url string) ([]byte, error) {
	if text, found := w[url]; found {
		return []byte(text), nil
	}
	return nil, hint.With(fmt.Errorf("no file %s", url), "Add it.")
}

func TestFilesByURL(t *testing.T) {
	// The library would fail on this scheme and port before it dialled anything.
	const site = "https://files.invalid:99999"
	env := render.Environment{Downloader: web{
		site + "/a.yaml":         configMap("a"),
		site + "/latest/install": configMap("b"),
		site + "/org/repo":       "<html>",
		site + "/broken.yaml":    "a: [",
		site + "/patch.yaml?v=1": configMap("a") + "data: {v: patched}\n",
		site + "/values.yaml":    "v: remote\n",
		site + "/vars":           "V=remote\n",
	}}
	chart := func(dir string) files {
		return files{dir + "/Chart.yaml": chartYAML("web"), dir + "/templates/a.yaml": configMap("a") + "data: {v: {{ .Values.v | quote }}}\n"}
	}
	building := func(text string) files { return kustomization(fmt.Sprintf(text, site)) }
	remoteValue := map[string]string{"a data v": `"remote"`}
	patched := map[string]string{"a data v": `"patched"`}
	examples := map[string]example{
		"a resource":           {files: building("resources: ['%s/a.yaml']"), names: "a"},
		"one with no ending":   {files: building("resources: ['%s/latest/install']"), names: "b"},
		"a repository's page":  {files: building("resources: ['%s/org/repo']"), err: "remote base: no repository"},
		"a broken resource":    {files: building("resources: ['%s/broken.yaml']"), err: site + "/broken.yaml:1: invalid YAML"},
		"a missing resource":   {files: building("resources: ['%s/gone.yaml']"), err: "app/kustomization.yaml:2: no file"},
		"a patch":              {files: building("resources: ['%[1]s/a.yaml']\npatches: [{path: '%[1]s/patch.yaml?v=1'}]"), fields: patched},
		"an older patch":       {files: building("resources: ['%[1]s/a.yaml']\npatchesStrategicMerge: ['%[1]s/patch.yaml?v=1']"), fields: patched},
		"a chart's valuesFile": {files: building("helmCharts: [{name: web, valuesFile: '%s/values.yaml'}]").with(chart("app/charts/web")), fields: remoteValue},
		"a generator's files": {
			files:  building("configMapGenerator: [{name: a, files: ['%[1]s/vars'], envs: ['%[1]s/vars'], options: {disableNameSuffixHash: true}}]"),
			fields: map[string]string{"a data": `{"V":"remote","vars":"V=remote\n"}`},
		},
		"a value file": {files: chart("app"), source: spec.Source{Helm: &spec.Helm{ValueFiles: []string{site + "/values.yaml"}}}, fields: remoteValue},
		"a file parameter": {
			files: chart("app"), fields: map[string]string{"a data v": `"V=remote\n"`},
			source: spec.Source{Helm: &spec.Helm{FileParameters: []spec.HelmFileParameter{{Name: "v", Path: site + "/vars"}}}},
		},
	}
	for name, e := range examples {
		e.env = env
		t.Run(name, e.check)
	}
}

func TestBuildOptions(t *testing.T) {
	under := func(options string) render.Environment {
		return render.Environment{Settings: argocm.Settings{BuildOptions: map[string]string{"": options, "v4": ""}}}
	}
	free := under("--enable-helm --load-restrictor LoadRestrictionsNone")
	outside := kustomization("resources: [../a.yaml]").with(files{"a.yaml": configMap("a")})
	unsorted := kustomization("resources: [b.yaml, a.yaml]").with(files{"app/a.yaml": configMap("a"), "app/b.yaml": configMap("b")})
	run(t, map[string]example{
		"a file outside":      {files: outside, env: free, names: "a"},
		"for another version": {files: outside, env: free, source: kustomize(spec.Kustomize{Version: "v4"}), err: "outside the kustomization's directory"},
		"past the root":       {files: kustomization("resources: [../../a.yaml]"), env: free, err: "leads out of the repository"},
		"through a link":      {files: kustomization("patches: [{path: a}]").with(files{"app/a": "-> ../../a"}), env: free, err: "leads out of the repository"},
		"an absolute path":    {files: kustomization("configMapGenerator: [{name: a, files: [/a.yaml]}]"), env: free, err: "is an absolute path"},
		"in a remote base": {
			files: kustomization("resources: ['" + otherURL + "//app']"), remotes: map[string]files{otherURL: outside}, env: free,
			err: "outside the kustomization's directory",
		},
		"no reordering":   {files: unsorted, env: under("--reorder=none"), names: "b a"},
		"an unknown flag": {files: unsorted, env: under("--helm-command /bin/sh"), names: "a b", warning: "not acted on: --helm-command."},
	})
}
