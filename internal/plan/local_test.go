package plan

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/tree"
)

func TestLocalSourcesOfASet(t *testing.T) {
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
	} {
		manifest, err := object.Document{Text: []byte(`{metadata: {name: set}, spec: {generators: [{list: {elements: [{url: /srv/listed}]}}], ` +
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
