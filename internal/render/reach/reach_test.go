package reach

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

var repository = map[string]string{
	"plain/a.yaml": "", "plain/README.md": "", "plain/b.YAML": "", "plain/sub/c.json": "",
	"linked/a.yaml": "-> ../plain/a.yaml", "alias": "-> plain/sub",

	"overlay/kustomization.yaml": "resources: [../base, https://example.com/x.yaml]\nnamespace: unused\n" +
		"patches: [{path: patch.yaml}]\nconfigMapGenerator: [{files: [key=../values/prod.yaml]}]\ntransformers: [plugin.yaml]",
	"overlay/patch.yaml": "", "overlay/plugin.yaml": "path: replace.yaml", "overlay/replace.yaml": "", "overlay/unused": "",
	"base/kustomization.yaml": "resources: [a.yaml, ../base]", "base/a.yaml": "", "base/unlisted.yaml": "",
	"inflated/kustomization.yaml": "helmGlobals: {chartHome: ../charts}\nhelmCharts: [{valuesFile: v.yaml}]", "inflated/v.yaml": "",
	"slip/kustomization.yaml": "resources: [", "slip/a.yaml": "",

	"charts/shop/Chart.yaml": "dependencies: [{repository: 'file://../../common'}]", "charts/shop/templates/a.txt": "",
	"common/Chart.yaml": "", "values/dev.yaml": "", "values/prod.yaml": "",
	"tuned/Chart.yaml": "", "tuned/.argocd-source.yaml": "helm: {valueFiles: [/values/dev.yaml]}",

	"envs/shop": "-> ../charts/shop", "envs/shop.yaml": "", "envs/deep/own": "-> ../../charts/near", "envs/deep/lib/Chart.yaml": "",
	"charts/near/Chart.yaml": "dependencies: [{repository: 'file://../lib'}]", "per/app": "-> ../values", "twice/app": "-> ../per",
	"lent/Chart.yaml": "", "lent/.argocd-source.yaml": "helm: {valueFiles: [$v/values/dev.yaml]}",
	"capital/kustomization.yaml": "Resources: [a.yaml]", "capital/a.yaml": "",
	"former/kustomization.yaml": "helmChartInflationGenerator: [{chartName: c}]", "former/charts/c/Chart.yaml": "",
	"staged/kustomization.yaml": "transformers: [t, .]", "staged/patch.yaml": "",
	"staged/t/kustomization.yaml": "resources: [t.yaml]", "staged/t/t.yaml": "path: patch.yaml",

	"program/main.jsonnet": `[import "own.libsonnet", import 'k.libsonnet']`, "program/own.libsonnet": "importstr '../values/dev.yaml'",
	"program/unused.libsonnet": "", "vendor/k.libsonnet": "import 'k.libsonnet'",
}

func TestReach(t *testing.T) {
	const shop = "charts/shop/Chart.yaml charts/shop/templates/a.txt common/Chart.yaml"
	const base = "base/a.yaml base/kustomization.yaml"
	files := fstest.MapFS{}
	for name, text := range repository {
		files[name] = &fstest.MapFile{Data: []byte(text)}
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			files[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	for name, c := range map[string]struct{ spec, want string }{
		"a directory":        {"source: {path: plain}", "plain/a.yaml"},
		"with its depths":    {"source: {path: plain, directory: {recurse: true}}", "plain/a.yaml plain/sub/c.json"},
		"a plugin":           {"source: {path: plain, plugin: {name: p}}", "plain/README.md plain/a.yaml plain/b.YAML plain/sub/c.json"},
		"another repository": {"source: {repoURL: other, path: plain}", ""},
		"out of bounds":      {"source: {path: ../plain}", ""},
		"a linked file":      {"source: {path: linked}", "linked/a.yaml plain/a.yaml"},
		"a linked directory": {"source: {path: alias}", "alias plain/sub/c.json"},
		"a kustomization": {
			"source: {path: overlay}",
			base + " overlay/kustomization.yaml overlay/patch.yaml overlay/plugin.yaml overlay/replace.yaml values/prod.yaml",
		},
		"a source's component":    {"source: {path: slip, kustomize: {components: [../base]}}", base + " slip/a.yaml slip/kustomization.yaml"},
		"a kustomization's chart": {"source: {path: inflated}", "charts/near/Chart.yaml " + shop + " inflated/kustomization.yaml inflated/v.yaml"},
		"a chart":                 {"source: {path: charts/shop, helm: {valueFiles: [../../values/prod.yaml]}}", shop + " values/prod.yaml"},
		"lent values": {
			"sources: [{chart: c, helm: {valueFiles: [$v/values/d*.yaml, $w/values/prod.yaml]}}, {ref: v}, {ref: w, repoURL: other}]",
			"values/dev.yaml",
		},
		"keys in another case": {"source: {path: capital}", "capital/a.yaml capital/kustomization.yaml"},
		"the former inflator":  {"source: {path: former}", "former/charts/c/Chart.yaml former/kustomization.yaml"},
		"built transformers":   {"source: {path: staged}", "staged/kustomization.yaml staged/patch.yaml staged/t/kustomization.yaml staged/t/t.yaml"},
		"values beside a link": {
			"source: {path: envs/shop, helm: {valueFiles: [../shop.yaml]}}", shop + " envs/shop envs/shop.yaml",
		},
		"a dependency beside a link": {"source: {path: envs/deep/own}", "charts/near/Chart.yaml envs/deep/lib/Chart.yaml envs/deep/own"},
		"a variable for a link": {
			"source: {path: common, helm: {valueFiles: [/per/$ARGOCD_APP_NAME/dev.yaml]}}", "common/Chart.yaml per/app values/dev.yaml",
		},
		"a variable for two links": {
			"source: {path: common, helm: {valueFiles: [/twice/$ARGOCD_APP_NAME/app/prod.yaml]}}",
			"common/Chart.yaml per/app twice/app values/dev.yaml values/prod.yaml",
		},
		"lent to an override file": {"sources: [{path: lent}, {ref: v}]", "lent/.argocd-source.yaml lent/Chart.yaml values/dev.yaml"},
		"encrypted values": {
			"sources: [{path: common, helm: {valueFiles: ['secrets://../values/dev.yaml', 'secrets+age-import:///key?$v/values/prod.yaml']}}, {ref: v}]",
			"common/Chart.yaml values/dev.yaml values/prod.yaml",
		},
		"an override file": {"source: {path: tuned}", "tuned/.argocd-source.yaml tuned/Chart.yaml values/dev.yaml"},
		"Jsonnet": {
			"source: {path: program, directory: {jsonnet: {libs: [vendor]}}}",
			"program/main.jsonnet program/own.libsonnet values/dev.yaml vendor/k.libsonnet",
		},
		"a template": {
			"template: {spec: {source: {path: 'charts/{{ .name }}', helm: {valueFiles: ['/values/{{env}}.yaml']}}}}",
			"charts/near/Chart.yaml " + shop + " values/dev.yaml values/prod.yaml",
		},
		"a git generator": {
			"{generators: [{matrix: {generators: [{git: {directories: [{path: 'bas*'}]}}]}}], template: {spec: {source: {path: '{{path}}'}}}}",
			base,
		},
		"a generator's values": {
			"{generators: [{clusters: {values: {env: prod}}}], template: {spec: {sources: [{ref: v, helm: {valueFiles: ['$v/values/{{values.env}}.yaml']}}]}}}",
			"values/prod.yaml",
		},
		"a generator's files": {"generators: [{git: {files: [{path: '**/dev.yaml'}]}}]", "per/app twice/app values/dev.yaml values/prod.yaml"},
	} {
		var manifest map[string]any
		if err := yaml.Unmarshal([]byte(c.spec), &manifest); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		read := NewRepository(files).Reach()
		read.AddManifest(manifest, func(s spec.Source) bool { return s.RepoURL == "" })
		leadsOut := slices.Contains([]string{
			"a plugin", "another repository", "out of bounds", "a kustomization", "a kustomization's chart", "lent values",
			"a source's component", "the former inflator", "built transformers", "values beside a link", "a dependency beside a link",
			"encrypted values",
		}, name)
		if read.LeadsOut() != leadsOut {
			t.Errorf("%s: LeadsOut is not %t", name, leadsOut)
		}
		got := slices.DeleteFunc(slices.Sorted(maps.Keys(repository)), func(file string) bool { return !read.Reads(file) })
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
