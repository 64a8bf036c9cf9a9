package render_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
)

// A link out of the repository must fail, not count as a missing file. Only a
// real directory shows what os.Root answers to one.
func TestLinksOutOfTheRepository(t *testing.T) {
	const link = "-> ../../outside.yaml"
	for name, e := range map[string]example{
		"a directory": {files: files{"app/a.yaml": link}},
		"a chart":     {files: chart("{}").with(files{"app/templates/a.yaml": "-> ../../../outside.yaml"})},
		"values":      {files: chart("{}").with(files{"envs/a.yaml": link}), source: helm(spec.Helm{ValueFiles: []string{"/envs/a.yaml"}, IgnoreMissingValueFiles: true})},
		"Kustomize":   {files: kustomization("").with(files{"app/web.yaml": link})},
		"Jsonnet":     {files: files{"app/a.jsonnet": "importstr 'b'", "app/b": link}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			repo := filepath.Join(dir, "repo")
			if err := errors.Join(os.CopyFS(repo, e.files.fs()), os.WriteFile(filepath.Join(dir, "outside.yaml"), []byte(secret), 0o600)); err != nil {
				t.Fatal(err)
			}
			root, err := os.OpenRoot(repo)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = root.Close() })
			app, _ := e.application()
			_, err = render.Application(t.Context(), app, render.Environment{Fetcher: fetcher{repoURL: root.FS()}})
			checkError(t, err, "cannot read ")
		})
	}
}
