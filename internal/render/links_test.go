package render_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
)

// A link out of the repository must fail, not count as a missing file. Only a
// real directory shows what os.Root answers to one.
func TestLinksOutOfTheRepository(t *testing.T) {
	const (
		byTheSystem = "path escapes from parent"
		byOurWalk   = "a link leads out of the repository"
		inSecret    = "s stringData password"
	)
	valueFile := helm(spec.Helm{ValueFiles: []string{"/envs/a.yaml"}, IgnoreMissingValueFiles: true})
	for name, c := range map[string]struct {
		link string
		example
		// objects and field are what a link within the repository gives.
		objects, field string
		refusal        string
	}{
		"a directory": {"app/a.yaml", example{files: files{}}, "s", inSecret, "cannot read app/a.yaml: " + byTheSystem},
		"a chart":     {"app/templates/a.yaml", example{files: chart("{}")}, "s out", inSecret, "cannot read app/templates/a.yaml: " + byTheSystem},
		"values": {
			"envs/a.yaml", example{files: valuesChart, source: valueFile}, "out", "out data stringData password",
			"value file cannot read envs/a.yaml: " + byTheSystem,
		},
		"Kustomize": {"app/web.yaml", example{files: kustomization("")}, "s", inSecret, "app/kustomization.yaml:1: cannot read app/web.yaml: " + byOurWalk},
		"Jsonnet": {
			"app/b", example{files: files{"app/a.jsonnet": "std.parseYaml(importstr 'b')"}}, "s", inSecret,
			"app/a.jsonnet:1: Jsonnet: cannot read app/b: " + byTheSystem,
		},
	} {
		t.Run(name, func(t *testing.T) {
			// The same file lies in the repository and beside it.
			renderWith := func(target string) (render.Result, error) {
				dir := t.TempDir()
				repo := filepath.Join(dir, "repo")
				contents := c.files.with(files{"app/inside": secret, c.link: "-> " + strings.Repeat("../", strings.Count(c.link, "/")) + target})
				if err := errors.Join(os.CopyFS(repo, contents.fs()), os.WriteFile(filepath.Join(dir, "outside"), []byte(secret), 0o600)); err != nil {
					t.Fatal(err)
				}
				root, err := os.OpenRoot(repo)
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { _ = root.Close() })
				app, _ := c.application()
				return render.Application(t.Context(), app, render.Environment{Fetcher: fetcher{repoURL: root.FS()}})
			}
			result, err := renderWith("app/inside")
			if err != nil {
				t.Fatalf("a link within the repository is not followed: %v", err)
			}
			var names []string
			for _, manifest := range result.Manifests {
				names = append(names, manifest.GetName())
			}
			same(t, "objects", strings.Join(names, " "), c.objects)
			same(t, c.field, field(result, c.field), `"`+marker+`"`)

			_, err = renderWith("../outside")
			checkError(t, err, c.refusal)
			same(t, "refusal", err.Error(), c.refusal)
			if errors.Is(err, fs.ErrNotExist) {
				t.Error("the link counts as a missing file")
			}
		})
	}
}
