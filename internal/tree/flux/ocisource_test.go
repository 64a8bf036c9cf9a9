package flux

import (
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
)

func TestOCIArtifact(t *testing.T) {
	for text, want := range map[string]spec.OCIArtifact{
		"layerSelector: {mediaType: x/own}":             {Revision: "latest", IsTag: true, MediaType: "x/own"},
		"ref: {tag: 1.x}":                               {Revision: "1.x", IsTag: true},
		"ref: {tag: a, semver: 1.x, semverFilter: rc}":  {Revision: "1.x", TagFilter: "rc"},
		"ref: {tag: a, semver: 1.x, digest: 'sha256:'}": {Revision: "sha256:"},
	} {
		var fields sourceSpec
		if err := yaml.Unmarshal([]byte(text), &fields); err != nil {
			t.Fatal(err)
		}
		if got := *ociArtifact(fields); got != want {
			t.Errorf("%s gives %+v, want %+v", text, got, want)
		}
	}
}
