package render_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
)

// A link out of the repository must fail, not count as a missing file. Only a
// real directory shows what os.Root answers to one.
func TestLinksOutOfTheRepository(t *testing.T) {
	for name, c := range map[string]struct {
		link string
		example
	}{
		"a directory": {"app/a.yaml", example{files: files{}}},
		"a chart":     {"app/templates/a.yaml", example{files: chart("{}")}},
		"values":      {"envs/a.yaml", example{files: valuesChart, source: helm(spec.Helm{ValueFiles: []string{"/envs/a.yaml"}, IgnoreMissingValueFiles: true})}},
		"Kustomize":   {"app/web.yaml", example{files: kustomization("")}},
		"Jsonnet":     {"app/b", example{files: files{"app/a.jsonnet": "std.parseYaml(importstr 'b')"}}},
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
			if err != nil || !slices.ContainsFunc(result.Manifests, func(m object.Manifest) bool { return strings.Contains(object.Canonical(m.Object), marker) }) {
				t.Fatalf("a link within the repository is not followed: %v", err)
			}
			_, err = renderWith("../outside")
			checkError(t, err, "cannot read "+c.link+": ")
			if !regexp.MustCompile("escapes from parent|leads out of the repository").MatchString(err.Error()) {
				t.Errorf("the cause is another: %v", err)
			}
		})
	}
}
