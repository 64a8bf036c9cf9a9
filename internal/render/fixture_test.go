package render_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

const (
	repoURL  = "https://git.example.com/acme/deploy"
	otherURL = "https://git.example.com/acme/other"
	commit   = "0123456789abcdef0123456789abcdef01234567"
	// marker stands for a Secret's contents. No message of any case may hold it.
	marker = "hunter2"
)

// files is a repository. Contents of the form "-> target" make a link.
type files map[string]string

func (f files) with(more files) files {
	merged := maps.Clone(f)
	maps.Copy(merged, more)
	return merged
}

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, contents := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(contents)}
		if target, isLink := strings.CutPrefix(contents, "-> "); isLink {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return fsys
}

// fetcher holds repositories by "<url>" or "<url> <revision>".
type fetcher map[string]fs.FS

func (f fetcher) Fetch(_ context.Context, url, revision string) (render.Snapshot, error) {
	fsys, found := f[strings.TrimSpace(url+" "+revision)]
	if !found {
		return render.Snapshot{}, hint.With(fmt.Errorf("no repository %s at %q", url, revision), "Add it.")
	}
	return render.Snapshot{FS: fsys, Revision: revision + commit[len(revision):]}, nil
}

func (fetcher) SameRepository(a, b string) bool {
	return strings.TrimSuffix(a, ".git") == strings.TrimSuffix(b, ".git")
}

// example is an application, shop, and what must come of it.
type example struct {
	files   files
	remotes map[string]files
	// source is the directory "app" of files, unless it says otherwise.
	source spec.Source
	// more are further sources, taken as they are.
	more         []spec.Source
	capabilities render.Capabilities
	// env is the environment, but for its Fetcher and Capabilities.
	env    render.Environment
	budget limit.Budget

	// names are those of the objects, in order and with spaces between.
	names string
	// fields maps "<name> <key> <key>…" to the JSON of a field.
	fields  map[string]string
	origins string
	skipped string
	warning string
	err     string
}

func (e example) application() (spec.Application, render.Environment) {
	source := e.source
	if source.RepoURL == "" && source.Objects == nil {
		source.RepoURL = repoURL
		if source.Path == "" {
			source.Path = "app"
		}
	}
	repositories := fetcher{repoURL: e.files.fs()}
	for key, remote := range e.remotes {
		repositories[key] = remote.fs()
	}
	app := spec.Application{Name: "shop", Destination: spec.Destination{Namespace: "store"}, Sources: append([]spec.Source{source}, e.more...)}
	env := e.env
	env.Fetcher, env.Capabilities = repositories, e.capabilities
	return app, env
}

func (e example) render(t *testing.T) (render.Result, error) {
	t.Helper()
	app, env := e.application()
	return render.Application(limit.WithBudget(t.Context(), e.budget), app, env)
}

func (e example) mustRender(t *testing.T) render.Result {
	t.Helper()
	result, err := e.render(t)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func run(t *testing.T, examples map[string]example) {
	t.Helper()
	for name, e := range examples {
		t.Run(name, e.check)
	}
}

func (e example) check(t *testing.T) {
	result, err := e.render(t)
	checkNoSecret(t, fmt.Sprintln(result.Warnings, result.Skipped))
	if e.err != "" {
		checkError(t, err, e.err)
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if warnings := strings.Join(result.Warnings, "\n"); !strings.Contains(warnings, e.warning) || e.warning == "" && warnings != "" {
		t.Errorf("warnings: got %q, want %q", warnings, e.warning)
	}
	var names, origins, skipped []string
	for _, manifest := range result.Manifests {
		names, origins = append(names, manifest.GetName()), append(origins, manifest.Origin.String())
	}
	for _, file := range result.Skipped {
		skipped = append(skipped, file.File)
	}
	same(t, "skipped", strings.Join(skipped, " "), e.skipped)
	if e.names != "" || e.fields == nil {
		same(t, "names", strings.Join(names, " "), e.names)
	}
	if e.origins != "" {
		same(t, "origins", strings.Join(origins, " "), e.origins)
	}
	for path, want := range e.fields {
		same(t, path, field(result, path), want)
	}
}

func checkNoSecret(t *testing.T, said string) {
	t.Helper()
	for _, form := range []string{marker, base64.RawStdEncoding.EncodeToString([]byte(marker)), strings.Trim(fmt.Sprintf("%d", []byte(marker)), "[]")} {
		if strings.Contains(said, form) {
			t.Errorf("a secret is repeated: %s", said)
		}
	}
}

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	checkNoSecret(t, fmt.Sprintln(err, hint.Of(err)))
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("error:\n got %v\nwant %s", err, want)
	}
	t.Log(err)
	if hint.Of(err) == "" {
		t.Error("the error has no next step")
	}
	if strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), ".mount") {
		t.Error("the error has several lines, or a path that is not the repository's")
	}
}

func same(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

func field(result render.Result, path string) string {
	keys := strings.Fields(path)
	i := slices.IndexFunc(result.Manifests, func(m object.Manifest) bool { return m.GetName() == keys[0] })
	if i < 0 {
		return "no such object"
	}
	var value any = result.Manifests[i].Object
	for _, key := range keys[1:] {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	return object.Canonical(value)
}

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

func jsonConfigMap(name string) string {
	return `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "` + name + `"}}`
}

func chartYAML(name string) string { return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" }

// chart is one in "app" whose one ConfigMap, out, has the given data from line 5.
func chart(data string) files {
	return files{"app/Chart.yaml": chartYAML("web"), "app/templates/out.yaml": configMap("out") + "data: " + data + "\n"}
}

// valuesChart prints its values.
var valuesChart = chart("{{ toJson .Values }}")

func data(json string) map[string]string { return map[string]string{"out data": json} }

func helm(options spec.Helm) spec.Source           { return spec.Source{Helm: &options} }
func kustomize(options spec.Kustomize) spec.Source { return spec.Source{Kustomize: &options} }
func directory(options spec.Directory) spec.Source { return spec.Source{Directory: &options} }
