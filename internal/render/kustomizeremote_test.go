package render_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestKustomizeRemoteForms(t *testing.T) {
	base := files{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": configMap("base")}
	below := files{"x/y/kustomization.yaml": "resources: [a.yaml]", "x/y/a.yaml": configMap("base")}
	for entry, fetched := range map[string]string{
		"https://git.invalid/group/sub/repo//x/y?ref=v1":        "https://git.invalid/group/sub/repo v1",
		"https://git.invalid/org/repo/x/y?version=v1&timeout=5": "https://git.invalid/org/repo v1",
		"https://git.invalid/a/b/repo.git/x/y?version=0&ref=v1": "https://git.invalid/a/b/repo.git v1",
		"https://git.invalid/org/project/_git/repo/x/y":         "https://git.invalid/org/project/_git/repo",
		"git::https://git.invalid/org/repo//x/y/":               "https://git.invalid/org/repo",
		"ssh://git@git.invalid:2222/org/repo.git//x/y":          "ssh://git@git.invalid:2222/org/repo.git",
		"git@git.invalid:org/repo/x/y?ref=a/b":                  "git@git.invalid:org/repo a/b",
		"git@git.invalid/org/repo//x/y":                         "git@git.invalid:org/repo",
		"github.com/org/repo/x/y?ref=v1":                        "https://github.com/org/repo v1",
		"GitHub.com:org/repo":                                   "https://github.com/org/repo",
		"https://git.invalid/org/repo.git?ref=v1":               "https://git.invalid/org/repo.git v1",
	} {
		// Were the library to clone the entry itself, it would find no git.
		t.Setenv("PATH", "")
		remote := base
		if strings.Contains(entry, "x/y") {
			remote = below
		}
		t.Run(entry, example{
			files: files{"app/kustomization.yaml": fmt.Sprintf("resources: [%q]", entry)}, remotes: map[string]files{fetched: remote}, names: "base",
		}.check)
	}
}

func TestKustomizeRemotes(t *testing.T) {
	t.Setenv("PATH", "")
	const remote, deeper = "git@git.invalid:org/remote", "git@git.invalid:org/deeper"
	top := files{"app/kustomization.yaml": "resources: ['" + remote + "//base']", "local/kustomization.yaml": "resources: [a]", "local/a": configMap("local")}
	saying := func(text string) map[string]files {
		return map[string]files{
			remote:         {"base/kustomization.yaml": text, "base/broken.yaml": "a: b\nc: d: e", "lib/kustomization.yaml": "resources: [a]", "lib/a": configMap("lib")},
			deeper + " v1": {"kustomization.yaml": "kind: Component\nnamePrefix: deep-"},
			"file:///repo": top,
		}
	}
	local := files{"app/kustomization.yaml": "resources: ['file:///repo//local']"}
	lender := []spec.Source{{RepoURL: "file:///repo", Ref: "local"}}
	run(t, map[string]example{
		"at every depth": {files: top, remotes: saying("bases: [../lib]\ncomponents: ['" + deeper + "?ref=v1']"), names: "deep-lib", origins: "app/kustomization.yaml"},
		"a component of the source": {
			files: kustomization(""), remotes: saying(""), names: "deep-web",
			source: kustomize(spec.Kustomize{Components: []string{deeper + "?ref=v1"}, IgnoreMissingComponents: true}),
		},
		"a failing fetch":           {files: top, err: "app/kustomization.yaml:1: remote base: no repository"},
		"a missing directory":       {files: top, remotes: map[string]files{remote: {"other/a": ""}}, err: remote + "@HEAD//base does not exist"},
		"a broken file":             {files: top, remotes: saying("resources: [broken.yaml]"), err: remote + "@HEAD//base/broken.yaml:2: invalid YAML"},
		"a cycle":                   {files: top, remotes: saying("resources: ['" + remote + "//base']"), err: "includes itself"},
		"a relative path out":       {files: top, remotes: saying("resources: [../../local]"), err: "leads out of the repository"},
		"a path out of the remote":  {files: kustomization("components: ['" + remote + "//../x']"), err: "leads out of the repository"},
		"file:// in remote content": {files: top, more: lender, remotes: saying("resources: ['file:///repo//local']"), err: "is on this machine"},
		"file:// of no source":      {files: local, remotes: saying(""), err: "is on this machine"},
		"file:// of a source":       {files: local, more: lender, remotes: saying(""), names: "local"},
		"another scheme":            {files: kustomization("components: ['oci://registry.invalid/a/b']"), err: "neither a local path nor a git URL"},
	})
}

func countingServer(t *testing.T) (url string, requests *atomic.Int32) {
	t.Helper()
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestKustomizeDownloadsNothing(t *testing.T) {
	t.Setenv("PATH", "")
	server, requests := countingServer(t)
	check := func(name string, e example) {
		for file, text := range e.files {
			e.files[file] = strings.ReplaceAll(text, "URL", server+"/org/repo/file.yaml?token="+marker)
		}
		e.err = "a file by URL is not supported here"
		t.Run(name, e.check)
	}
	for _, field := range []string{
		`bases: ["URL"]`, `components: ["URL"]`, `crds: ["URL"]`, `configurations: ["URL"]`, `openapi: {path: "URL"}`,
		`generators: ["URL"]`, `transformers: ["URL"]`, `validators: ["URL"]`, `replacements: [{path: "URL"}]`,
		`patches: [{path: "URL"}]`, `PATCHES: [{PATH: "URL"}]`, `patchesJson6902: [{path: "URL", target: {name: web}}]`, `patchesStrategicMerge: ["URL"]`,
		`configMapGenerator: [{name: a, files: ["URL"]}]`, `configMapGenerator: [{name: a, env: "URL"}]`,
		`secretGenerator: [{name: a, files: ["key=URL"]}]`, `secretGenerator: [{name: a, envs: ["URL"]}]`,
		`helmCharts: [{name: web, valuesFile: "URL"}]`, `helmCharts: [{name: web, additionalValuesFiles: ["URL"]}]`,
	} {
		check(field, example{files: kustomization(field).with(files{"app/charts/web/Chart.yaml": chartYAML("web")})})
	}
	for _, fields := range []string{
		`kind: PatchTransformer, path: "URL"`, `kind: PatchJson6902Transformer, target: {name: web}, Path: "URL"`,
		`kind: PatchStrategicMergeTransformer, paths: ["URL"]`, `kind: ReplacementTransformer, replacements: [{path: "URL"}]`,
		`kind: ValueAddTransformer, targetFilePath: "URL"`, `kind: ConfigMapGenerator, files: ["key=URL"]`, `kind: SecretGenerator, envs: ["URL"]`,
	} {
		configuration, list := "{apiVersion: builtin, metadata: {name: c}, "+fields+"}", "transformers"
		if strings.Contains(fields, "Generator") {
			list = "generators"
		}
		check("inline "+fields, example{files: kustomization(list + ": ['" + configuration + "']")})
		check("file "+fields, example{files: kustomization(list + ": [c.yaml]").with(files{"app/c.yaml": "{apiVersion: v1, kind: List, items: [" + configuration + "]}"})})
	}
	check("a configuration that a patch completes", example{files: kustomization("transformers: [c]").with(files{
		"app/c/kustomization.yaml": "resources: [c.yaml]\n" + `patches: [{target: {name: c}, patch: '[{"op": "add", "path": "/path", "value": "URL"}]'}]`,
		"app/c/c.yaml":             "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: c}}",
	})})
	check("a patch of the source", example{files: kustomization(""), source: kustomize(spec.Kustomize{Patches: []spec.KustomizePatch{{Path: server + "/p"}}})})
	if requests.Load() > 0 {
		t.Errorf("%d downloads", requests.Load())
	}
}
