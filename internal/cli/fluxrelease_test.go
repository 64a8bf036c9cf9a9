package cli

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"strings"
	"testing"
	"testing/fstest"
)

func TestWhatFluxDeletes(t *testing.T) {
	const apps, claim = "clusters/prod/apps.yaml", "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n"
	marked := func(marker string) string {
		return strings.Replace(claim, "data}", "data, annotations: {"+marker+"}}", 1)
	}
	prunes := fluxKustomization("apps", "apps", "targetNamespace: shop")
	spares := strings.Replace(prunes, "prune: true", "prune: false", 1)
	with := func(text, field string) string { return strings.Replace(text, "prune:", field+", prune:", 1) }
	const deleted = "PersistentVolumeClaim shop/data on prod: deleted\n"
	release := fluxRelease("web", "targetNamespace: shop")
	emptied, removed := files{"apps/a.yaml": "# none", "chart/templates/out.yaml": "# none"}, files{apps: "# none"}
	for name, c := range map[string]struct {
		applier, manifest string
		change            files
		says              string
	}{
		"a claim that leaves":      {prunes, claim, emptied, deleted},
		"without prune":            {spares, claim, emptied, "its Kustomization has prune: false"},
		"Flux's marker":            {prunes, marked("kustomize.toolkit.fluxcd.io/prune: disabled"), emptied, "not pruned: it has"},
		"Helm's marker, not Helm":  {prunes, marked("helm.sh/resource-policy: keep"), emptied, deleted},
		"a removed Kustomization":  {prunes, claim, removed, deleted},
		"one that orphans":         {with(prunes, "deletionPolicy: Orphan"), claim, removed, "deletionPolicy: Orphan"},
		"one that deletes":         {with(spares, "deletionPolicy: Delete"), claim, removed, deleted},
		"one that is suspended":    {with(prunes, "suspend: true"), claim, removed, "its Kustomization is suspended"},
		"a chart that turns empty": {release, claim, emptied, "1 changed, 0 removed, 1 unchanged"},
		"a removed release":        {release, claim, removed, deleted},
		"Helm's marker":            {release, marked("helm.sh/resource-policy: keep"), removed, "not pruned: it has"},
	} {
		t.Run(name, func(t *testing.T) {
			clone := newClone(t, fluxRepository(files{
				apps: c.applier, "apps/a.yaml": c.manifest, "chart/templates/out.yaml": c.manifest,
			}))
			clone.write(c.change)
			clone.run(succeeded, "diff").says(c.says).neverSays("not automatic", "the provider")
		})
	}
}

func packedChart(t *testing.T) string {
	t.Helper()
	chart := fstest.MapFS{}
	for name, text := range fluxRepository(nil) {
		if strings.HasPrefix(name, "chart/") {
			chart[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, err := range []error{archive.AddFS(chart), archive.Close(), zipped.Close()} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return packed.String()
}

func TestFluxReleases(t *testing.T) {
	const apps, template = "clusters/prod/apps.yaml", "chart/templates/more.yaml"
	fromSecret := fluxRelease("web", "valuesFrom: [{kind: Secret, name: s}]")
	for name, c := range map[string]struct {
		files     files
		code      int
		says, not []string
	}{
		"a packaged chart in git": {
			files: files{
				apps:      fluxObject("HelmRelease", "web", "chart: {spec: {chart: ./web.tgz, valuesFiles: [v.yaml], "+ownSource+"}}"),
				"web.tgz": packedChart(t), "v.yaml": "a: b",
			},
			says: []string{`{"a":"b"}`, "1.0.0+1"},
		},
		"another kind in crds/": {
			files: files{apps: fluxRelease("web", ""), "chart/crds/a.yaml": configMap("stray", "")},
			says:  []string{"ConfigMap flux-system/web"}, not: []string{"stray"},
		},
		"a Secret that switches something off": {
			files: files{
				apps: fluxRelease("web", "valuesFrom: [{kind: Secret, name: s, valuesKey: A, targetPath: a}]") +
					fluxKustomization("apps", "apps", "postBuild: {substituteFrom: [{kind: Secret, name: s}]}") +
					fluxData("Secret", "s", "A: 'false'"),
				"apps/a.yaml": fluxRelease("other", "values: {b: '${A}'}"),
			},
			says: []string{`{"a":false,`, `{"b":false,`},
		},
		"a Secret's value that is cut or changed": {
			files: files{
				apps: fluxKustomization("apps", "apps", "postBuild: {substituteFrom: [{kind: Secret, name: s}]}") +
					fluxData("Secret", "s", "A: hunter2"),
				"apps/a.yaml": fluxData("ConfigMap", "a", "v: '${A:0:3} ${A^^} ${#A} $${A^^}'"),
			},
			says: []string{"(sensitive)-0a904862 (sensitive)-a6f065e2 (sensitive)-47da9449 ${A^^}"},
		},
		"a Secret's number": {
			files: files{apps: fromSecret + fluxData("Secret", "s", "values.yaml: 'count: 31337'")},
			says:  []string{"what the chart computes from them"}, not: []string{"31337"},
		},
		"a chart that needs values which cannot be known": {
			files: files{apps: fromSecret, template: `{{ required "no password" .Values.password }}`},
			code:  failed, says: []string{"no password", "which is not in the tree"}, not: []string{"Set the values"},
		},
		"a schema that needs them": {
			files: files{apps: fromSecret, "chart/values.schema.json": `{"required": ["password"]}`},
			says:  []string{"ConfigMap flux-system/web"},
		},
		"what Flux refuses": {
			files: files{apps: fluxRelease("policy", "upgrade: {crds: Replace}") +
				fluxObject("HelmRelease", "ref", "chartRef: {kind: GitRepository, name: flux-system}")},
			code: failed, says: []string{`"Replace" is no policy for crds`, `chartRef has the kind "GitRepository"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			clone := newClone(t, fluxRepository(c.files))
			clone.printsWhatWorks = true
			clone.run(c.code, "render .").says(c.says...).neverSays(c.not...)
		})
	}
}

func TestFluxReleaseThatCallsLookup(t *testing.T) {
	newClone(t, fluxRepository(files{
		"clusters/prod/web.yaml":    fluxRelease("web", ""),
		"chart/templates/read.yaml": `{{ $_ := lookup "v1" "Secret" "a" "b" }}`,
	})).run(succeeded, "render .").says("calls lookup", "Flux reads the cluster").neverSays("Argo CD")
}

func TestFluxPostRendererSetsTheImagesOfVolumes(t *testing.T) {
	const volumes = "{volumes: [{name: a, image: {reference: 'data:1'}}, {name: b, emptyDir: {}}]}"
	newClone(t, fluxRepository(files{
		"clusters/prod/web.yaml":   fluxRelease("web", "postRenderers: [{kustomize: {images: [{name: data, newTag: '2'}]}}]"),
		"chart/templates/pod.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: " + volumes + "}",
		"chart/templates/job.yaml": "{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: " + volumes + "}}}",
	})).run(succeeded, "render .").says("reference: data:2").neverSays("data:1", `reference: ""`, "image: {}")
}

func TestFluxReadsHelmIgnoreOnlyWhereItPackages(t *testing.T) {
	generatedFrom := func(source, from string) string {
		return fluxObject("ArtifactGenerator", "g", "sources: [{alias: a, "+source+"}], "+
			"artifacts: [{name: made, copy: [{from: '@a/"+from+"/', to: '@artifact/'}]}]") +
			fluxObject("HelmRelease", "web", "chartRef: {kind: ExternalArtifact, name: made}")
	}
	for name, c := range map[string]struct {
		objects   string
		isIgnored bool
	}{
		"a directory in git":    {objects: fluxRelease("web", ""), isIgnored: true},
		"a generated directory": {objects: generatedFrom("kind: GitRepository, name: flux-system", "chart")},
		"a generated copy of a HelmChart": {
			objects:   fluxObject("HelmChart", "c", "chart: chart, "+ownSource) + generatedFrom("kind: HelmChart, name: c", "web"),
			isIgnored: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := newClone(t, fluxRepository(files{
				"clusters/prod/web.yaml": c.objects,
				"chart/.helmignore":      "draft.yaml", "chart/templates/draft.yaml": configMap("draft", ""),
			})).run(succeeded, "render .")
			if c.isIgnored {
				result.neverSays("draft")
			} else {
				result.says("ConfigMap flux-system/draft")
			}
		})
	}
}

func TestAChartThatFluxWillNotBuildAgain(t *testing.T) {
	const apps, warning = "clusters/prod/apps.yaml", "its version is still 1.0.0,"
	release := func(chart, more string) string {
		return fluxObject("HelmRelease", "web", "chart: {spec: {chart: chart, "+chart+ownSource+"}}, "+more)
	}
	plain := release("", "")
	const edited = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\n"
	for name, c := range map[string]struct {
		release string
		change  files
		warns   bool
	}{
		"a template":         {plain, files{"chart/templates/out.yaml": edited}, true},
		"the chart's values": {plain, files{"chart/values.yaml": "own: changed\n"}, true},
		"a subchart":         {plain, files{"chart/charts/sub/templates/out.yaml": edited}, true},
		"a values file":      {release("valuesFiles: [prod.yaml], ", ""), files{"prod.yaml": "own: changed\n"}, true},
		"a new version": {plain, files{
			"chart/values.yaml": "own: changed\n", "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.1\n",
		}, false},
		"by revision":          {release("reconcileStrategy: Revision, ", ""), files{"chart/values.yaml": "own: changed\n"}, false},
		"the release's values": {plain, files{apps: release("", "values: {own: changed}")}, false},
		"another values file": {
			release("valuesFiles: [prod.yaml], ", ""), files{apps: release("valuesFiles: [chart/values.yaml], ", "")}, false,
		},
		"another name": {plain, files{
			"chart/values.yaml": "own: changed\n", "chart/Chart.yaml": "apiVersion: v2\nname: other\nversion: 1.0.0\n",
		}, false},
		"a new spec with values files": {release("valuesFiles: [prod.yaml], ", ""), files{
			apps: release("valuesFiles: [prod.yaml], interval: 2m, ", ""), "prod.yaml": "own: changed\n",
		}, false},
		"a new spec by the release's interval": {release("valuesFiles: [prod.yaml], ", "interval: 1m"), files{
			apps: release("valuesFiles: [prod.yaml], ", "interval: 2m"), "prod.yaml": "own: changed\n",
		}, false},
		"a new spec and no reason to upgrade": {plain, files{
			apps: release("interval: 2m, ", ""), "chart/values.yaml": "own: changed\n",
		}, true},
		"a new spec and new values": {plain, files{
			apps: release("interval: 2m, ", "values: {more: 1}"), "chart/values.yaml": "own: changed\n",
		}, false},
		"a template and the release's values": {plain, files{
			apps: release("", "values: {own: changed}"), "chart/templates/more.yaml": edited,
		}, true},
		"an unread file and the release's values": {plain, files{
			apps: release("", "values: {own: changed}"), "chart/README.md": "Read me.\n",
		}, false},
		"a file that no object shows": {plain, files{"chart/README.md": "Read me.\n"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			clone := newClone(t, fluxRepository(files{
				apps: c.release, "prod.yaml": "own: prod\n",
				"chart/charts/sub/Chart.yaml": "apiVersion: v2\nname: sub\nversion: 1.0.0\n",
			}))
			clone.write(c.change)
			if output := clone.run(succeeded, "diff"); c.warns {
				output.says(warning, "reconcileStrategy: Revision")
				clone.run(succeeded, "diff --ignore-kind ConfigMap").neverSays(warning)
				clone.run(succeeded, "diff --app other").neverSays(warning)
			} else {
				output.neverSays("Flux will go on", "Not compared")
			}
		})
	}
}

func TestAFileThatATemplateReadsIsPartOfTheUnbuiltChart(t *testing.T) {
	clone := newClone(t, fluxRepository(files{
		"clusters/prod/apps.yaml":   fluxObject("HelmRelease", "web", "chart: {spec: {chart: chart, "+ownSource+"}}"),
		"chart/templates/text.yaml": configMap("text", "{{ .Files.Get `text` }}"),
	}))
	clone.write(files{"chart/text": "changed"})
	clone.run(succeeded, "diff").says("its version is still 1.0.0,")
}
