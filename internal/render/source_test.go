package render_test

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
)

// everyTool renders another object under each tool.
var everyTool = files{
	"app/Chart.yaml":         chartYAML("web"),
	"app/templates/out.yaml": configMap("helm"),
	"app/kustomization.yaml": "namePrefix: kustomize-\nresources: [plain.yaml]",
	"app/plain.yaml":         configMap("plain"),
}

func TestTypeDetection(t *testing.T) {
	run(t, map[string]example{
		"Kustomize beats Helm":   {files: everyTool, names: "kustomize-plain"},
		"Helm beats a directory": {files: chart("{}").with(files{"app/plain.yaml": configMap("plain")}), names: "out"},
		"kustomization.yml":      {files: files{"app/kustomization.yml": "resources: [a]", "app/a": configMap("a")}, names: "a"},
		"Kustomization":          {files: files{"app/Kustomization": "resources: [a]", "app/a": configMap("a")}, names: "a"},
		"a helm block decides":   {files: everyTool, source: helm(spec.Helm{SkipCRDs: true}), names: "helm"},
		"value layers decide":    {files: everyTool, source: helm(spec.Helm{ValueLayers: []string{"a: b"}}), names: "helm"},
		"a directory block decides": {
			files: everyTool, source: directory(spec.Directory{Include: "plain.*"}), names: "plain",
		},
		"empty blocks are stripped": {
			files: everyTool, names: "kustomize-plain",
			source: spec.Source{Helm: &spec.Helm{ValueFiles: []string{}}, Directory: &spec.Directory{Jsonnet: &spec.Jsonnet{}}, Plugin: &spec.Plugin{}},
		},
		"two blocks": {
			files: everyTool, err: "app: the source has settings for helm and directory",
			source: spec.Source{Helm: &spec.Helm{SkipCRDs: true}, Directory: &spec.Directory{Recurse: true}},
		},
		"a plugin":          {files: everyTool, source: spec.Source{Plugin: &spec.Plugin{Name: "vault"}}, err: "config management plugin vault"},
		"helm but no chart": {files: files{"app/a.yaml": ""}, source: helm(spec.Helm{SkipCRDs: true}), err: "app/Chart.yaml does not exist; app holds a.yaml"},
		"kustomize but no kustomization": {
			files: files{"app/a.yaml": ""}, source: kustomize(spec.Kustomize{Namespace: "x"}), err: "app has no kustomization.yaml; app holds a.yaml",
		},
	})
}

func TestSources(t *testing.T) {
	repo := files{"app/a.yaml": configMap("a"), "b.yaml": configMap("b")}
	run(t, map[string]example{
		"objects": {
			source: spec.Source{Objects: []string{configMap("a") + "---\n" + configMap("b"), jsonConfigMap("c")}},
			names:  "a b c", origins: "objects[0]:1 objects[0]:6 objects[1]:1",
		},
		"kind-less objects": {source: spec.Source{Objects: []string{"", "a: b"}}, err: "objects[1]:1: the document has no kind"},
		"in order, duplicates kept": {
			files: repo, more: []spec.Source{{RepoURL: repoURL, Path: "."}, {RepoURL: repoURL, Path: "./app/"}}, names: "a b a",
		},
		"no path":           {files: repo, source: spec.Source{RepoURL: repoURL}, warning: "renders nothing"},
		"only a ref":        {files: repo, source: spec.Source{RepoURL: repoURL, Ref: "values"}},
		"a missing path":    {files: repo, source: spec.Source{Path: "apps/shop"}, err: "apps/shop does not exist; the repository's root holds app/, b.yaml"},
		"a file as path":    {files: repo, source: spec.Source{Path: "b.yaml"}, err: "b.yaml is a file, not a directory"},
		"an absolute path":  {files: repo, source: spec.Source{Path: "/app"}, err: "is absolute"},
		"an escaping path":  {files: repo, source: spec.Source{Path: "app/../.."}, err: "leads out of the repository"},
		"a failing second":  {files: repo, more: []spec.Source{{RepoURL: otherURL, Path: "."}}, err: "sources[1]: no repository"},
		"a chart to pull":   {source: spec.Source{RepoURL: "https://charts.example.com", Chart: "web"}, err: "is not supported here"},
		"an OCI repository": {source: spec.Source{RepoURL: "oci://registry.example.com/web", Path: "."}, err: "is not supported here"},
	})
}

func TestOverrideFiles(t *testing.T) {
	overridden := func(text string) files { return valuesChart.with(files{"app/.argocd-source.yaml": text}) }
	run(t, map[string]example{
		"the file beats the spec, and replaces lists": {
			files:  overridden("helm: {parameters: [{name: b, value: file}]}"),
			source: helm(spec.Helm{Values: "c: spec", ValueLayers: []string{"d: layer"}, Parameters: []spec.HelmParameter{{Name: "a", Value: "spec"}}}),
			fields: data(`{"b":"file","c":"spec","d":"layer"}`),
		},
		"the instance's file is last": {
			files: overridden("helm: {valuesObject: {a: all, b: all}}").with(files{
				"app/.argocd-source-shop.yaml":  "helm: {valuesObject: {b: shop}}",
				"app/.argocd-source-other.yaml": "helm: {valuesObject: {a: other}}",
			}),
			fields: data(`{"a":"all","b":"shop"}`),
		},
		"null removes": {files: overridden("helm: {values: null}"), source: helm(spec.Helm{Values: "a: b"}), fields: data(`{}`)},
		"an empty helm key keeps the configuration's values and patches": {
			files:  overridden("helm:\n  # releaseName: r\n"),
			source: helm(spec.Helm{Values: "c: spec", ValueLayers: []string{"a: layer"}, Patches: []spec.KustomizePatch{{Patch: addsData}}}),
			fields: data(`{"a":"layer","b":"patched"}`),
		},
		"the place is immune": {files: overridden("{path: x, repoURL: x, chart: x, targetRevision: x}"), names: "out"},
		"an empty file":       {files: overridden("# nothing"), names: "out"},
		"it fixes the type":   {files: everyTool.with(files{"app/.argocd-source.yaml": "helm: {}"}), names: "helm"},
		"a second block":      {files: overridden("kustomize: {}"), source: helm(spec.Helm{SkipCRDs: true}), err: "helm and kustomize"},
		"invalid YAML":        {files: overridden("helm:\n  a: b: c"), err: "app/.argocd-source.yaml:2: invalid YAML"},
		"a wrong type":        {files: overridden("helm: {valueFiles: " + marker + "}"), err: "helm.valueFiles has the wrong type"},
		"not a mapping":       {files: overridden("[a]"), err: "not a mapping"},
	})
}

func TestSubstitution(t *testing.T) {
	t.Setenv("FROM_THE_PROCESS", marker)
	examples := map[string]example{}
	for written, want := range map[string]string{
		"$ARGOCD_APP_NAME/${ARGOCD_APP_NAMESPACE}x":                "shop/storex",
		"$ARGOCD_APP_PROJECT_NAME":                                 "default",
		"$ARGOCD_APP_REVISION":                                     commit,
		"$ARGOCD_APP_REVISION_SHORT $ARGOCD_APP_REVISION_SHORT_8":  "0123456 01234567",
		"$ARGOCD_APP_SOURCE_REPO_URL $ARGOCD_APP_SOURCE_PATH":      repoURL + " app",
		"a$FROM_THE_PROCESS$KUBE_VERSION.$$ARGOCD_APP_NAME costs$": "a.$ARGOCD_APP_NAME costs$",
	} {
		examples[written] = example{
			files: valuesChart, fields: data(`{"a":"` + want + `"}`),
			source: helm(spec.Helm{Parameters: []spec.HelmParameter{{Name: "a", Value: written}}}),
		}
	}
	examples["paths, and never inline values"] = example{
		remotes: map[string]files{repoURL + " main": valuesChart.with(files{"app/main.yaml": "a: b", "app/shop/text": "d"})},
		source: spec.Source{TargetRevision: "main", Helm: &spec.Helm{
			ValueFiles:     []string{"$ARGOCD_APP_SOURCE_TARGET_REVISION.yaml"},
			FileParameters: []spec.HelmFileParameter{{Name: "c", Path: "$ARGOCD_APP_NAME/text"}},
			Values:         "e: $ARGOCD_APP_NAME",
		}},
		fields: data(`{"a":"b","c":"d","e":"$ARGOCD_APP_NAME"}`),
	}
	run(t, examples)
}

func TestReferences(t *testing.T) {
	lent := files{"v.yaml": "a: root", "sub/v.yaml": "a: sub", "text": "t", "bad.yaml": "a: b: c"}
	remotes := map[string]files{otherURL: lent, repoURL + ".git v2": lent, repoURL + ".git": lent}
	using := func(file string) spec.Source { return helm(spec.Helm{ValueFiles: []string{file}}) }
	lender := []spec.Source{{RepoURL: otherURL, Ref: "values"}}
	examples := map[string]example{
		"from the root, whatever the path": {
			source: helm(spec.Helm{ValueFiles: []string{"$values/v.yaml"}, FileParameters: []spec.HelmFileParameter{{Name: "b", Path: "$values/text"}}}),
			more:   []spec.Source{{RepoURL: otherURL, Ref: "values", Path: "sub"}},
			fields: data(`{"a":"root","b":"t"}`), skipped: "sub/v.yaml",
		},
		"a glob":           {source: using("$values/s*/*.yaml"), more: lender, fields: data(`{"a":"sub"}`)},
		"a missing file":   {source: using("$values/w.yaml"), more: lender, err: "value file $values/w.yaml does not exist"},
		"a broken file":    {source: using("$values/bad.yaml"), more: lender, err: "$values/bad.yaml:1: invalid YAML"},
		"an escaping file": {source: using("$values/../v.yaml"), more: lender, err: "leads out of the repository"},
		"an unknown ref":   {source: using("$valeus/v.yaml"), more: lender, err: `no source has the ref "valeus"`},
		"a chart's ref":    {source: using("$values/v.yaml"), more: []spec.Source{{RepoURL: otherURL, Ref: "values", Chart: "c"}}, err: "not a git repository"},
		"the same commit":  {source: using("$values/v.yaml"), more: []spec.Source{{RepoURL: repoURL + ".git", Ref: "values"}}, fields: data(`{"a":"root"}`)},
		"another commit": {
			source: using("$values/v.yaml"), more: []spec.Source{{RepoURL: repoURL + ".git", Ref: "values", TargetRevision: "v2"}}, err: "at another commit",
		},
		"a repeated ref": {more: []spec.Source{lender[0], lender[0]}, err: "two sources have the ref"},
		"an invalid ref": {more: []spec.Source{{RepoURL: otherURL, Ref: "a/b"}}, err: "not a valid name"},
	}
	for name, e := range examples {
		e.files, e.remotes = valuesChart, remotes
		t.Run(name, e.check)
	}
}

// unreadable is a repository in which one path cannot be opened.
type unreadable struct {
	repository fs.FS
	path       string
}

func (u unreadable) Open(name string) (fs.File, error) {
	if name == u.path {
		return nil, &fs.PathError{Op: "open", Path: "/cache/" + name, Err: fs.ErrPermission}
	}
	return u.repository.Open(name)
}

func TestUnreadableIsNotAbsent(t *testing.T) {
	optional := helm(spec.Helm{ValueFiles: []string{"v.yaml", "envs/*.yaml"}, IgnoreMissingValueFiles: true})
	repo := everyTool.with(files{"app/envs/a.yaml": "", "app/c/kustomization.yaml": "kind: Component"})
	for path, source := range map[string]spec.Source{
		"app":                     {},
		"app/.argocd-source.yaml": {},
		"app/kustomization.yml":   {},
		"app/plain.yaml":          {},
		"app/c":                   kustomize(spec.Kustomize{Components: []string{"c"}, IgnoreMissingComponents: true}),
		"app/v.yaml":              optional,
		"app/envs":                optional,
		"app/.helmignore":         optional,
		"app/templates":           optional,
		"app/envs/a.yaml":         directory(spec.Directory{Recurse: true}),
	} {
		t.Run(path, func(t *testing.T) {
			app, _ := example{source: source}.application()
			_, err := render.Application(t.Context(), app, render.Environment{Fetcher: fetcher{repoURL: unreadable{repo.fs(), path}}})
			checkError(t, err, "permission denied")
			if strings.Contains(err.Error(), "/cache/") {
				t.Error("the error names the cache")
			}
		})
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	app, env := example{files: everyTool}.application()
	if _, err := render.Application(ctx, app, env); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

type panicking struct{}

func (panicking) Open(string) (fs.File, error) { panic(marker) }

func TestPanicIsAnError(t *testing.T) {
	app, _ := example{}.application()
	_, err := render.Application(t.Context(), app, render.Environment{Fetcher: fetcher{repoURL: panicking{}}})
	checkError(t, err, "app: rendering stopped: a library refused its input")
}
