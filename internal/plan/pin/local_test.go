package pin

import (
	"errors"
	"os"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

func TestLocalSourcesOfASet(t *testing.T) {
	apps := t.TempDir()
	if err := errors.Join(os.Mkdir(apps+"/shop", 0o700), os.Symlink("shop", apps+"/alias"), os.Symlink(t.TempDir(), apps+"/out")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		template, url string
		want          bool
	}{
		{"/srv/deploy", "/srv/deploy", true},
		{"/srv/deploy", "/srv/deploy/link", false},
		{"/srv/deploy", "https://git.example.com/other", true},
		{"/srv/apps/{{.name}}", "/srv/apps/shop", true},
		{"/srv/apps/{{.name}}", "/srv/apps/shop/../../secrets", false},
		{"file:///srv/{{.name}}", "file:///srv/%2e%2e/etc", false},
		{"file://{{.name}}", "file:///etc", false},
		{"{{.url}}", "/srv/listed", true},
		{"{{.url}}", "/etc", false},
		{"{{.url}}", "/", false},
		{"/srv/deploy", "/srv/deploy/", true},
		{"../deploy", "./../deploy", true},
		{"/srv/x/../deploy", "/srv/x/../deploy", true},
		{"/srv/deploy", "/srv/deploy/link/..", false},
		{"file:///srv/deploy", "file:///srv/deploy/link/../../deploy", false},
		{"/srv/apps/{{.name}}", "/srv/apps//../secrets", false},
		{"/srv/app-{{.name}}", "/srv/app-shop", true},
		{"/srv/app-{{.name}}", "/srv/secrets", false},
		{apps + "/{{.name}}", apps + "/shop", true},
		{apps + "/{{.name}}", apps + "/alias", true},
		{apps + "/{{.name}}", apps + "/out", false},
		{"file://" + apps + "/{{.name}}", "file://" + apps + "/out", false},
		{apps + "/{{.name}}", apps + "/.git", false},
	} {
		manifest, err := object.Document{Text: []byte(`{metadata: {name: set}, spec: {generators: [{list: {elements: [{url: /srv/listed, path: /}]}}], ` +
			`template: {spec: {source: {repoURL: "` + c.template + `"}}}}}`)}.Value()
		if err != nil {
			t.Fatal(err)
		}
		set, err := spec.SetFromManifest(manifest.(map[string]any))
		if err != nil {
			t.Fatal(err)
		}
		if got := localSourcesOf(tree.Root{Set: &set}).allows(c.url); got != c.want {
			t.Errorf("with the template %s, %s is allowed: %t, want %t", c.template, c.url, got, c.want)
		}
	}
}

func TestARenderDoesNotReadEveryReviewedRootAgain(t *testing.T) {
	var command Command
	for range 100 {
		command.AddReviewed(tree.Root{Application: &spec.Application{Sources: []spec.Source{{RepoURL: "/srv/deploy"}}}})
	}
	var local localSources
	if allocations := testing.AllocsPerRun(1, func() { local = command.localSources(tree.Root{}) }); allocations >= 100 {
		t.Errorf("%v allocations for 100 roots", allocations)
	}
	if !local.allows("/srv/deploy") || local.allows("/srv/other") {
		t.Errorf("got %v", local)
	}
}
