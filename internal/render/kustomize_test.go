package render_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers: [{name: web, image: "nginx:1"}]
`

// kustomization is one in "app" of the Deployment web, with more from line 2.
func kustomization(more string) files {
	return files{"app/kustomization.yaml": "resources: [web.yaml]\n" + more, "app/web.yaml": deployment}
}

func TestKustomizeBuild(t *testing.T) {
	run(t, map[string]example{
		"a base, sorted by kind": {
			files:  kustomization("").with(files{"prod/kustomization.yaml": "bases: [../app]\nresources: [a.yaml]\nnameSuffix: -p", "prod/a.yaml": configMap("a")}),
			source: spec.Source{Path: "prod"}, names: "a-p web-p", origins: "prod/kustomization.yaml prod/kustomization.yaml",
		},
		"in the order written": {files: files{"app/kustomization.yaml": "resources: [web.yaml, a.yaml]\nsortOptions: {order: fifo}", "app/web.yaml": deployment, "app/a.yaml": configMap("a")}, names: "web a"},
		"at the root":          {files: files{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": configMap("a")}, source: spec.Source{Path: "."}, names: "a"},
		"managedByLabel": {
			files: kustomization("buildMetadata: [managedByLabel]"), fields: map[string]string{"web metadata labels": `{"app.kubernetes.io/managed-by":"kustomize-v5.8.1"}`},
		},
		"a generator": {
			files:  files{"app/kustomization.yaml": "configMapGenerator: [{name: out, files: [k=a], envs: [e], options: {disableNameSuffixHash: true}}]", "app/a": "b", "app/e": "c=d"},
			fields: data(`{"c":"d","k":"b"}`),
		},
		"an inline patch of the old sort": {
			files:  kustomization("patchesStrategicMerge: ['{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}']"),
			fields: map[string]string{"web spec replicas": "2"},
		},
		"a linked base":                {files: kustomization("").with(files{"prod/kustomization.yaml": "resources: [base]", "prod/base": "-> ../app"}), source: spec.Source{Path: "prod"}, names: "web"},
		"names that look remote":       {files: files{"app/kustomization.yaml": "resources: [a@b, github.com/a/b/c.yaml]", "app/a@b/kustomization.yaml": "resources: [a]", "app/a@b/a": configMap("a"), "app/github.com/a/b/c.yaml": configMap("c")}, names: "a c"},
		"a file outside":               {files: kustomization("patches: [{path: ../p.yaml}]").with(files{"p.yaml": ""}), err: "app/kustomization.yaml:2: the file p.yaml is outside the kustomization's directory"},
		"a link to a file outside":     {files: kustomization("").with(files{"app/web.yaml": "-> ../web.yaml", "web.yaml": deployment}), err: "is outside the kustomization's directory"},
		"a base out of the repository": {files: kustomization("components: [../../x]"), err: "leads out of the repository"},
		"an absolute path":             {files: kustomization("crds: [/app/web.yaml]"), err: "is an absolute path"},
		"a cycle":                      {files: kustomization("components: [../b]").with(files{"b/kustomization.yaml": "resources: [../app]"}), err: "b/kustomization.yaml:1: app/kustomization.yaml includes itself"},
		"two kustomizations":           {files: kustomization("").with(files{"app/Kustomization": ""}), err: "more than one kustomization"},
	})
}

func TestKustomizeEdits(t *testing.T) {
	image := func(name string) map[string]string {
		return map[string]string{"web spec template spec containers": `[{"image":"` + name + `","name":"web"}]`}
	}
	images := func(override string) spec.Source { return kustomize(spec.Kustomize{Images: []string{override}}) }
	labels := func(own, selector, template string) map[string]string {
		return map[string]string{"web metadata labels": own, "web spec selector matchLabels": selector, "web spec template metadata labels": template}
	}
	plain, renamed := kustomization(""), kustomization("images: [{name: nginx, newName: mirror, newTag: '2'}]")
	pair, shop := map[string]string{"a": "$ARGOCD_APP_NAME"}, `{"a":"shop"}`
	component := kustomization("").with(files{"c/kustomization.yaml": "kind: Component\nnamePrefix: c-"})
	run(t, map[string]example{
		"names are replaced": {
			files: kustomization("namePrefix: a-\nnameSuffix: -a\nnamespace: a"), source: kustomize(spec.Kustomize{NamePrefix: "b-", NameSuffix: "-b", Namespace: "b"}),
			fields: map[string]string{"b-web-b metadata namespace": `"b"`},
		},
		"a tag":                  {files: renamed, source: images("nginx:$ARGOCD_APP_REVISION_SHORT"), fields: image("nginx:0123456")},
		"a digest":               {files: plain, source: images("nginx@sha256:ab"), fields: image("nginx@sha256:ab")},
		"a new name":             {files: plain, source: images("nginx=host:5000/web"), fields: image("host:5000/web:1")},
		"* keeps the name":       {files: renamed, source: images("nginx=*:3"), fields: image("mirror:3")},
		"* keeps the tag":        {files: renamed, source: images("nginx=other:*"), fields: image("other:2")},
		"nothing to change":      {files: plain, source: images("nginx"), err: "nothing to change"},
		"replicas":               {files: kustomization("replicas: [{name: web, count: 5}]"), source: kustomize(spec.Kustomize{Replicas: []spec.KustomizeReplica{{Name: "web", Count: "0"}}}), fields: map[string]string{"web spec replicas": "0"}},
		"replicas of no count":   {files: plain, source: kustomize(spec.Kustomize{Replicas: []spec.KustomizeReplica{{Name: "web", Count: "1.5"}}}), err: "replica count of web"},
		"labels":                 {files: plain, source: kustomize(spec.Kustomize{CommonLabels: pair}), fields: labels(shop, shop, shop)},
		"without selectors":      {files: plain, source: kustomize(spec.Kustomize{CommonLabels: pair, LabelWithoutSelector: true}), fields: labels(shop, "null", "null")},
		"with templates":         {files: plain, source: kustomize(spec.Kustomize{CommonLabels: pair, LabelWithoutSelector: true, LabelIncludeTemplates: true}), fields: labels(shop, "null", shop)},
		"templates alone":        {files: plain, source: kustomize(spec.Kustomize{CommonLabels: pair, LabelIncludeTemplates: true}), err: "needs label_without_selector"},
		"an existing label":      {files: kustomization("commonLabels: {a: b}"), source: kustomize(spec.Kustomize{CommonLabels: pair}), err: "already sets the label a"},
		"an existing pair":       {files: kustomization("labels: [{pairs: {x: z}}, {pairs: {a: b}}]"), source: kustomize(spec.Kustomize{CommonLabels: pair, LabelWithoutSelector: true}), err: "already sets the label a"},
		"a forced label":         {files: kustomization("commonLabels: {a: b}"), source: kustomize(spec.Kustomize{CommonLabels: pair, ForceCommonLabels: true}), fields: labels(shop, shop, shop)},
		"annotations":            {files: plain, source: kustomize(spec.Kustomize{CommonAnnotations: pair}), fields: map[string]string{"web metadata annotations a": `"$ARGOCD_APP_NAME"`}},
		"an existing annotation": {files: kustomization("commonAnnotations: {a: b}"), source: kustomize(spec.Kustomize{CommonAnnotations: pair}), err: "already sets the annotation a"},
		"forced and substituted": {
			files: kustomization("commonAnnotations: {a: b, c: 'on'}"), source: kustomize(spec.Kustomize{CommonAnnotations: pair, ForceCommonAnnotations: true, CommonAnnotationsEnvsubst: true}),
			fields: map[string]string{"web metadata annotations": `{"a":"shop","c":"on"}`},
		},
		"patches come last": {
			files: kustomization("patches: [{target: {name: web}, patch: '- {op: add, path: /spec/replicas, value: 1}'}]").with(files{"app/p.yaml": "kind: Deployment\nmetadata: {name: api}"}),
			source: kustomize(spec.Kustomize{Patches: []spec.KustomizePatch{
				{Target: &spec.PatchTarget{Group: "apps", Kind: "Deployment"}, Patch: "- {op: replace, path: /spec/replicas, value: 2}"},
				{Target: &spec.PatchTarget{LabelSelector: "no=match"}, Patch: "- {op: remove, path: /spec}"},
				{Target: &spec.PatchTarget{Name: "web"}, Path: "p.yaml", Options: map[string]bool{"allowNameChange": true}},
			}}),
			fields: map[string]string{"api spec replicas": "2"},
		},
		"components":          {files: component, source: kustomize(spec.Kustomize{Components: []string{"../c", "../c"}}), names: "c-web"},
		"a missing component": {files: component, source: kustomize(spec.Kustomize{Components: []string{"../d"}}), err: "d does not exist"},
		"optional components": {files: component, source: kustomize(spec.Kustomize{Components: []string{"../d", "../c"}, IgnoreMissingComponents: true}), names: "c-web"},
	})
}

func TestKustomizePlugins(t *testing.T) {
	const (
		prefixer = "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: p, annotations: {config.kubernetes.io/local-config: 'true'}}, prefix: p-, fieldSpecs: [{path: metadata/name}]}"
		function = "{apiVersion: example.com/v1, kind: Run, metadata: {name: r, annotations: {config.kubernetes.io/function: 'exec: {path: ./run}'}}}"
	)
	run(t, map[string]example{
		"inline":      {files: kustomization(fmt.Sprintf("transformers: [%q]", prefixer)), names: "p-web"},
		"a file":      {files: kustomization("transformers: [t.yaml]").with(files{"app/t.yaml": prefixer}), names: "p-web"},
		"a directory": {files: kustomization("transformers: [../t]").with(files{"t/kustomization.yaml": "resources: [t.yaml]", "t/t.yaml": prefixer}), names: "p-web"},
		"a function":  {files: kustomization("generators: [t.yaml]").with(files{"app/t.yaml": function}), err: "app/kustomization.yaml:2: app/t.yaml: Run r: it is a plugin or a function"},
		"a chart":     {files: kustomization("generators: ['{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: c}}']"), err: "not supported"},
	})
}

func TestKustomizeCharts(t *testing.T) {
	withChart := func(dir, entry string) files {
		return files{
			"app/kustomization.yaml":     entry,
			"app/v.yaml":                 "{a: file, b: file}",
			"app/w.yaml":                 "{b: more}",
			dir + "/Chart.yaml":          chartYAML("web"),
			dir + "/values.yaml":         "{a: chart}",
			dir + "/crds/crd.yaml":       configMap("crd"),
			dir + "/templates/hook.yaml": hook("hook", "helm.sh/hook: pre-install") + "---\n" + hook("test", "helm.sh/hook: test"),
			dir + "/templates/out.yaml": configMap("out") + "data: {{ toJson .Values }}\n" +
				"release: first\nrelease: {{ .Release.Name }} {{ .Release.Namespace }} {{ .Capabilities.KubeVersion.Minor }}",
		}
	}
	entry := func(fields string) files { return withChart("app/charts/web", "helmCharts: [{name: web, "+fields+"}]") }
	release := func(text string) map[string]string { return map[string]string{"out release": `"` + text + `"`} }
	run(t, map[string]example{
		"defaults":      {files: entry(""), source: kustomize(spec.Kustomize{KubeVersion: "1.30.0"}), names: "hook out test", fields: release("release-name default 30")},
		"the release":   {files: entry("releaseName: r, namespace: ns, kubeVersion: 1.31.0"), fields: release("r ns 31")},
		"no mark":       {files: entry(""), fields: map[string]string{"out metadata": `{"name":"out"}`}},
		"switches":      {files: entry("includeCRDs: true, skipTests: true"), names: "crd hook out"},
		"skipHooks":     {files: entry("skipHooks: true"), names: "out"},
		"files":         {files: entry("valuesFile: v.yaml, additionalValuesFiles: [w.yaml]"), fields: data(`{"a":"file","b":"more"}`)},
		"override":      {files: entry("valuesFile: v.yaml, valuesInline: {b: 'on'}"), fields: data(`{"a":"file","b":"on"}`)},
		"merge":         {files: entry("valuesFile: v.yaml, valuesInline: {b: x, c: x}, valuesMerge: merge"), fields: data(`{"a":"file","b":"file","c":"x"}`)},
		"replace":       {files: entry("valuesFile: v.yaml, valuesInline: {c: x}, valuesMerge: replace"), fields: data(`{"a":"chart","c":"x"}`)},
		"a clash":       {files: entry("valuesInline: {a: {b: " + marker + "}}"), err: "valuesInline cannot be merged"},
		"chartHome":     {files: withChart("lib/web", "helmGlobals: {chartHome: ../lib}\nhelmCharts: [{name: web}]"), names: "hook out test"},
		"pulled before": {files: withChart("app/charts/web-1.0.0/web", "helmCharts: [{name: web, repo: 'https://charts.invalid', version: 1.0.0}]"), names: "hook out test"},
		"one to pull":   {files: entry("repo: 'https://charts.invalid', version: 2.0.0"), err: "app/kustomization.yaml:1: chart web: pulling the chart web from https://charts.invalid is not supported"},
		"a missing one": {files: withChart("app/charts/wbe", "helmCharts: [{name: web}]"), err: "app/charts/web does not exist; app/charts holds wbe/"},
		"one base in two namespaces": {
			files: files{
				"app/kustomization.yaml":             "resources: [a, b]",
				"app/a/kustomization.yaml":           "namespace: a\nresources: [../../base]",
				"app/b/kustomization.yaml":           "namespace: b\nresources: [../../base]",
				"base/kustomization.yaml":            "helmCharts: [{name: web}]",
				"base/charts/web/Chart.yaml":         chartYAML("web"),
				"base/charts/web/templates/out.yaml": configMap("in-{{ .Release.Namespace }}"),
			},
			names: "in-a in-b",
		},
	})
}

// A schema makes the list of a custom kind merge by key; without it, a patch
// replaces the list.
func TestKustomizeBuildsKeepTheirSchemasApart(t *testing.T) {
	const schema = `{"definitions": {"Thing": {
		"x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Thing"}],
		"properties": {"list": {"type": "array", "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}`
	const thing = "{apiVersion: example.com/v1, kind: Thing, metadata: {name: t}, list: [{name: %s}]}"
	const patched = "resources: [t.yaml]\npatches: [{path: p.yaml}]\n"
	repo := files{
		"app/kustomization.yaml": patched, "app/t.yaml": fmt.Sprintf(thing, "a"), "app/p.yaml": fmt.Sprintf(thing, "b"),
		"app/schema.json": schema, "top/kustomization.yaml": "resources: [../app]",
	}
	custom := repo.with(files{"app/kustomization.yaml": patched + "openapi: {path: schema.json}"})
	merged := map[string]string{"t list": `[{"name":"b"},{"name":"a"}]`}
	examples := []example{
		{files: repo, fields: map[string]string{"t list": `[{"name":"b"}]`}},
		{files: custom, fields: merged},
		{files: custom, source: spec.Source{Path: "top"}, fields: merged},
		{files: custom.with(files{"app/schema.json": "{"}), err: "invalid schema file"},
	}
	var builds sync.WaitGroup
	for i := range 32 {
		builds.Go(func() { t.Run(fmt.Sprint(i), examples[i%len(examples)].check) })
	}
	builds.Wait()
}
