package render_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/program"
)

// helmPrograms are the names under which package program has each version.
var helmPrograms = map[spec.HelmVersion]string{spec.Helm3: "helm", spec.Helm4: "helm4"}

func runHelm(t *testing.T, version spec.HelmVersion, input string, args ...string) []byte {
	t.Helper()
	path, err := program.Find(t.Context(), helmPrograms[version])
	if err != nil {
		t.Fatal(err)
	}
	var messages bytes.Buffer
	home := t.TempDir()
	command := exec.CommandContext(t.Context(), path, args...)
	// Nothing of the user's: no repositories to update, no plugins, no cluster.
	command.Env = []string{"TZ=UTC", "HOME=" + home, "KUBECONFIG=" + filepath.Join(home, "none")}
	command.Stdin, command.Stderr = strings.NewReader(input), &messages
	output, err := command.Output()
	if err != nil {
		t.Fatalf("helm %s: %v\n%s", args[0], err, &messages)
	}
	return output
}

func sortedObjects(manifests []object.Manifest) string {
	var lines []string
	for _, manifest := range manifests {
		lines = append(lines, object.Canonical(manifest.Object))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func TestSameObjectsAsHelm(t *testing.T) {
	if testing.Short() {
		t.Skip("needs helm")
	}
	for version := range helmPrograms {
		t.Run(string(version), func(t *testing.T) { testSameObjectsAsHelm(t, version) })
	}
}

func testSameObjectsAsHelm(t *testing.T, version spec.HelmVersion) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/charts")); err != nil {
		t.Fatal(err)
	}
	shop := filepath.Join(dir, "shop")
	runHelm(t, version, "", "dependency", "build", shop)
	runHelm(t, version, "", "package", shop, "--destination", dir)
	packed, err := os.ReadFile(filepath.Join(dir, "shop-1.2.3.tgz"))
	if err != nil {
		t.Fatal(err)
	}
	// What is left for us to build from is the lock file that Helm wrote.
	built := filepath.Join(t.TempDir(), "shop")
	if err := os.CopyFS(built, os.DirFS(shop)); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(filepath.Join(shop, "charts", "common-1.0.0.tgz")); err != nil {
		t.Fatal(err)
	}
	env := render.Environment{
		HelmVersion:  version,
		Fetcher:      fetcher{repoURL: os.DirFS("testdata/charts"), otherURL: os.DirFS(dir)},
		Charts:       registry{charts: map[string]render.Chart{chartsURL + " shop ": {Archive: packed, Version: "1.2.3"}}},
		Capabilities: render.Capabilities{KubeVersion: "v1.34.0", APIVersions: []string{"example.com/v1"}},
	}

	for name, values := range map[string]string{
		"defaults":           "{}",
		"conditions":         "{users: {enabled: false}, orders: {disk: {enabled: false}}}",
		"a tag":              "{tags: {optional: false}}",
		"globals":            "{global: {region: ap, labels: {env: prod}}, users: {global: {tier: tin, region: lost}}}",
		"nulls":              "{resources: {limits: {cpu: null}}, extra: null, users: {size: null}, orders: {size: null, settings: {log: null, fromParent: null}}}",
		"a null subchart":    "{orders: null}",
		"null globals":       "{global: {tier: null, labels: {team: null}}}",
		"templates as input": `{place: '{{ define "p" }}{{ .Chart.AppVersion }}{{ end }}{{- template "p" . }} {{ include "p" . }}'}`,
	} {
		t.Run(name, func(t *testing.T) {
			want, err := object.Decode("helm", runHelm(t, version, values, "template", "r", built, "--namespace", "store", "--include-crds",
				"--kube-version", "v1.34.0", "--api-versions", "example.com/v1", "--values", "-"))
			if err != nil || len(want) < 5 {
				t.Fatal(len(want), err)
			}
			for from, source := range map[string]spec.Source{
				"without a lock":  {RepoURL: repoURL, Path: "shop"},
				"with a lock":     {RepoURL: otherURL, Path: "shop"},
				"from an archive": {RepoURL: chartsURL, Chart: "shop"},
			} {
				source.Helm = &spec.Helm{Values: values}
				app := spec.Application{Name: "r", Destination: spec.Destination{Namespace: "store"}, Sources: []spec.Source{source}}
				got, err := render.Application(t.Context(), app, env)
				if err != nil {
					t.Fatal(from, err)
				}
				same(t, from, sortedObjects(got.Manifests), sortedObjects(want))
			}
		})
	}
}
