package render_test

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
)

func TestRendersAsFluxWill(t *testing.T) {
	env := render.Environment{IsForFlux: true}
	logo := chart(`{logo: "{{ .Files.Get "logo.png" }}"}`).with(files{"app/logo.png": "image"})
	run(t, map[string]example{
		"an image is dropped": {env: env, files: logo, fields: data(`{"logo":""}`), warning: "logo.png"},
		"unless it is kept": {
			env: env, files: logo.with(files{".sourceignore": "!*.png\n"}), fields: data(`{"logo":"image"}`),
		},
		"an ignored resource": {env: env, err: "a.yaml", files: files{
			".sourceignore": "a.yaml\n", "app/kustomization.yaml": "resources: [a.yaml]", "app/a.yaml": configMap("a"),
		}},
		"helmCharts": {env: env, files: files{"app/kustomization.yaml": "helmCharts: [{name: web}]"}, err: "Flux"},
	})
}
