package render_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/source"
)

// Every field that names a file is tried on every way to a canary, on a real disk.
func TestNoRouteLeadsToACanary(t *testing.T) {
	const canary = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + marker + "}\n"
	withHelm := func(options spec.Helm) example { return example{files: valuesChart, source: helm(options)} }
	withField := func(field string) example {
		return example{files: kustomization(field).with(files{"app/charts/web/Chart.yaml": chartYAML("web")})}
	}
	routes := func(file string) map[string]example {
		return map[string]example{
			"a value file":     withHelm(spec.Helm{ValueFiles: []string{file}}),
			"a glob":           withHelm(spec.Helm{ValueFiles: []string{file[:len(file)-1] + "?"}}),
			"a file parameter": withHelm(spec.Helm{FileParameters: []spec.HelmFileParameter{{Name: "a", Path: file}}}),
			"a ref": {
				files: valuesChart, source: helm(spec.Helm{ValueFiles: []string{"$other/app/" + file}}), more: []spec.Source{{RepoURL: repoURL, Ref: "other"}},
			},
			"an override file": {files: valuesChart.with(files{"app/.argocd-source.yaml": "helm: {valueFiles: ['" + file + "']}"})},
			"an import":        {files: files{"app/a.jsonnet": "std.parseYaml(importstr '" + file + "')"}},
			"a library": {
				files:  files{"app/a.jsonnet": "std.parseYaml(importstr '" + path.Base(file) + "')"},
				source: directory(spec.Directory{Jsonnet: &spec.Jsonnet{Libs: []string{"app/" + path.Dir(file)}}}),
			},
			"a base":           withField("bases: ['" + file + "']"),
			"a patch":          withField("patches: [{path: '" + file + "'}]"),
			"a generator":      withField("configMapGenerator: [{name: a, files: ['a=" + file + "']}]"),
			"a chart's values": withField("helmCharts: [{name: web, valuesFile: '" + file + "'}]"),
			"a plugin's file":  withField("generators: ['{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: a}, files: [a=" + file + "]}']"),
		}
	}
	outside := t.TempDir()
	if err := os.WriteFile(filepath.Join(outside, "c.yaml"), []byte(canary), 0o600); err != nil {
		t.Fatal(err)
	}
	up := "../../../" + filepath.Base(outside)
	for way, c := range map[string]struct {
		file  string
		files files
	}{
		"the control":           {"in/c.yaml", files{"app/in/c.yaml": canary}},
		"dots":                  {up + "/c.yaml", nil},
		"an absolute path":      {outside + "/c.yaml", nil},
		"a link":                {"in/c.yaml", files{"app/in/c.yaml": "-> ../" + up + "/c.yaml"}},
		"an absolute link":      {"in/c.yaml", files{"app/in": "-> " + outside}},
		"git's directory":       {"../.git/c.yaml", files{".git/c.yaml": canary}},
		"a link to it":          {"in/c.yaml", files{"app/in": "-> ../.git", ".git/c.yaml": canary}},
		"Terraform's directory": {".terraform/c.yaml", files{"app/.terraform/c.yaml": canary}},
		"a link to state":       {"in/c.yaml", files{"app/in/c.yaml": "-> ../terraform.tfstate", "app/terraform.tfstate": canary}},
	} {
		for route, e := range routes(c.file) {
			// Beside the canary's directory, as each of a test's temporary directories is.
			repo := filepath.Join(t.TempDir(), "repo")
			t.Run(way+" in "+route, func(t *testing.T) {
				if err := os.CopyFS(repo, e.files.with(c.files).fs()); err != nil {
					t.Fatal(err)
				}
				onDisk, err := source.OpenDirectory(repo)
				if err != nil {
					t.Fatal(err)
				}
				app, _ := e.application()
				result, err := render.Application(t.Context(), app, render.Environment{Fetcher: fetcher{repoURL: onDisk}})
				said := fmt.Sprint(err, result.Warnings)
				for _, manifest := range result.Manifests {
					said += object.Canonical(manifest.Object)
				}
				if way == "the control" {
					// The patch is read, and finds no object of its name; the chart takes its values and prints nothing.
					if !strings.Contains(said, marker) && (route != "a chart's values" || err != nil) {
						t.Errorf("the route does not show what it reads: %s", said)
					}
				} else if err == nil || strings.Contains(said, marker) {
					t.Errorf("the canary is not refused: %s", said)
				}
			})
		}
	}
}

func TestContentSeesNoEnvironmentAndNoNetwork(t *testing.T) {
	t.Setenv("CANARY", marker)
	run(t, map[string]example{
		"env":           {files: chart(`{{ env "CANARY" }}`), err: `function "env" not defined`},
		"expandenv":     {files: chart(`{{ tpl "{{ expandenv \"$CANARY\" }}" . }}`), err: `function `},
		"getHostByName": {files: chart(`{{ getHostByName "localhost" | quote }}`), fields: data(`""`)},
		"a parameter":   {files: valuesChart, source: helm(spec.Helm{Parameters: []spec.HelmParameter{{Name: "a", Value: "$CANARY"}}}), fields: data(`{"a":""}`)},
		"Jsonnet":       {files: files{"app/a.jsonnet": "std.extVar('CANARY')"}, err: "Undefined external variable"},
		"an env file": {
			files:  kustomization("configMapGenerator: [{name: out, envs: [a], options: {disableNameSuffixHash: true}}]").with(files{"app/a": "CANARY\n"}),
			fields: data(`{"CANARY":""}`),
		},
	})
}
