package render_test

import (
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

const addsData = "{apiVersion: v1, kind: ConfigMap, metadata: {name: out}, data: {b: patched}}"

func patches(all ...spec.KustomizePatch) spec.Source { return helm(spec.Helm{Patches: all}) }

func TestHelmPatches(t *testing.T) {
	repo := chart("{a: chart}").with(files{
		"app/crds/crd.yaml":       configMap("crd"),
		"app/templates/hook.yaml": hook("hook", "helm.sh/hook: pre-install"),
		"app/patch.yaml":          addsData,
	})
	both := data(`{"a":"chart","b":"patched"}`)
	named := func(name string) *spec.PatchTarget { return &spec.PatchTarget{Name: name} }
	const rename = "{kind: ConfigMap, metadata: {name: new}}"
	for name, e := range map[string]example{
		"a merge":          {source: patches(spec.KustomizePatch{Patch: addsData}), fields: both},
		"a path":           {source: patches(spec.KustomizePatch{Path: "patch.yaml"}), fields: both},
		"a borrowed path":  {source: patches(spec.KustomizePatch{Path: "$r/app/patch.yaml"}), more: []spec.Source{{RepoURL: repoURL, Ref: "r"}}, fields: both},
		"an override file": {source: patches(spec.KustomizePatch{Patch: addsData}), files: files{"app/.argocd-source.yaml": "helm: {releaseName: r}"}, fields: both},
		"CRDs and hooks": {
			source: patches(spec.KustomizePatch{Target: &spec.PatchTarget{Kind: "ConfigMap"}, Patch: "- {op: add, path: /metadata/annotations/a, value: b}"}),
			fields: map[string]string{"crd metadata annotations": `{"a":"b"}`, "hook metadata annotations": `{"a":"b","helm.sh/hook":"pre-install"}`},
			names:  "crd hook out", origins: "app/crds/crd.yaml:1 app/templates/hook.yaml app/templates/out.yaml",
		},
		"a list by its key": {
			files:  files{"app/templates/out.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: out}, spec: {containers: [{name: a, image: a}, {name: b}]}}"},
			source: patches(spec.KustomizePatch{Patch: "{apiVersion: v1, kind: Pod, metadata: {name: out}, spec: {containers: [{name: a, image: c}]}}"}),
			fields: map[string]string{"out spec containers": `[{"image":"c","name":"a"},{"name":"b"}]`},
		},
		"other types": {
			files:  files{"app/templates/out.yaml": configMap("out") + `data: {a: http, b: 1, c: "x\ny"}`},
			source: patches(spec.KustomizePatch{Patch: `{apiVersion: v1, kind: ConfigMap, metadata: {name: out}, data: {a: 80, b: "2", c: null}}`}),
			fields: data(`{"a":80,"b":"2"}`),
		},
		"a deletion": {
			source: patches(spec.KustomizePatch{Target: &spec.PatchTarget{AnnotationSelector: "helm.sh/hook"}, Patch: "{$patch: delete, kind: A, metadata: {name: a}}"}),
			names:  "crd out", origins: "app/crds/crd.yaml:1 app/templates/out.yaml",
		},
		"a name stays": {source: patches(spec.KustomizePatch{Target: named("out"), Patch: rename}), names: "crd hook out"},
		"a new name, and then the old": {
			source: patches(spec.KustomizePatch{Target: named("out"), Patch: rename, Options: map[string]bool{"allowNameChange": true}}, spec.KustomizePatch{Patch: addsData}),
			fields: map[string]string{"new metadata": `{"name":"new"}`, "new data b": `"patched"`},
		},
		"a target of nothing": {source: patches(spec.KustomizePatch{Target: named("none"), Patch: addsData}), fields: data(`{"a":"chart"}`)},
		"a name of nothing":   {source: patches(spec.KustomizePatch{Patch: strings.Replace(addsData, "out", "none", 1)}), err: "helm.patches[0]: the chart has no ConfigMap none"},
		"no text":             {source: patches(spec.KustomizePatch{}), err: "helm.patches[0] needs one of patch and path"},
		"a missing file":      {source: patches(spec.KustomizePatch{Path: "none.yaml"}), err: "helm.patches[0]: app/none.yaml does not exist"},
		"a file outside":      {source: patches(spec.KustomizePatch{Path: "../../p.yaml"}), err: "leads out of the repository"},
		"no patch":            {source: patches(spec.KustomizePatch{Patch: addsData}, spec.KustomizePatch{Patch: "a: " + marker}), err: "helm.patches[1]: it is neither"},
		"an anchor in itself": {source: patches(spec.KustomizePatch{Patch: "a: &a [*a]"}), err: "helm.patches[0]: an anchor contains itself"},
		"a real render":       {source: patches(spec.KustomizePatch{Patch: addsData}, spec.KustomizePatch{Patch: configMap(marker)}), env: realEnvironment(), err: "helm.patches[1]: a patch cannot be applied"},
		"no target":           {source: patches(spec.KustomizePatch{Patch: `[{"op": "remove", "path": "/data"}]`}), err: "a JSON patch needs a target"},
		"a failing test": {
			source: patches(spec.KustomizePatch{Target: named("out"), Patch: `[{"op": "test", "path": "/kind", "value": "` + marker + `"}]`}),
			err:    "on the ConfigMap of app/templates/out.yaml: testing value /kind failed",
		},
	} {
		e.files = repo.with(e.files)
		t.Run(name, e.check)
	}
}

func TestHelmPatchesChangeNothingElse(t *testing.T) {
	repo := chart(`{a: "on", b: "010", c: " x\n\ny\n", d: "", e: null, f: [], g: {}, h: 9007199254740993, i: 0.5, j: "2001-01-01", k: "\ty\n"}`).with(files{
		"app/templates/a.yaml": hook("local", "config.kubernetes.io/local-config: 'true'") + "---\n" + hook("twice", "") + "---\n" + hook("twice", "") +
			"---\n{apiVersion: batch/v1, kind: Job, metadata: {generateName: a-, annotations: null}}",
	})
	want := example{files: repo}.mustRender(t).Manifests
	for name, patch := range map[string]string{
		"a merge":      "{kind: Any, metadata: {name: any}, added: true}",
		"a JSON patch": "- {op: add, path: /added, value: true}",
	} {
		t.Run(name, func(t *testing.T) {
			got := example{files: repo, source: patches(spec.KustomizePatch{Target: &spec.PatchTarget{}, Patch: patch})}.mustRender(t).Manifests
			if len(got) != len(want) {
				t.Fatalf("got %d objects, want %d", len(got), len(want))
			}
			for i, manifest := range got {
				same(t, "the added field", object.Canonical(manifest.Object["added"]), "true")
				delete(manifest.Object, "added")
				same(t, "the rest", object.Canonical(manifest.Object), object.Canonical(want[i].Object))
			}
		})
	}
}
