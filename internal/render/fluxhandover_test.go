package render_test

import (
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/spec"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render"
	helmchart "github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/helm"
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

func TestHelmAndFluxKeepAllOfAnArchive(t *testing.T) {
	web := published(t, "web", "1.0.0", files{"web/.helmignore": "x.yaml\n", "web/templates/x.yaml": configMap("x")})
	charts := registry{charts: map[string]render.Chart{chartsURL + " web ": web}}
	source := spec.Source{RepoURL: chartsURL, Chart: "web"}
	configured := asHelm(helmchart.Install)
	configured.Charts = charts
	run(t, map[string]example{
		"as Helm":    {source: source, env: configured, names: "web x"},
		"under Flux": {source: source, env: render.Environment{Charts: charts, IsForFlux: true}, names: "web x"},
		"as Argo CD": {source: source, env: render.Environment{Charts: charts}, names: "web"},
	})
}
