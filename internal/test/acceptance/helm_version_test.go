package acceptance

import "testing"

func TestAnotherHelmVersionKeepsThePassword(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"app/Chart.yaml": chartFile,
		"app/templates/objects.yaml": stream(
			secret("login", "stringData: {password: {{ randAlpha 20 }}}"),
			"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: helm}\ndata: {version: {{ trunc 2 .Capabilities.HelmVersion.Version }}}"),
	})
	w.configure(application())
	w.apply()
	w.equal(w.get("configmap/helm", ".data.version"), "v3")
	password := w.get("secret/login", ".data.password")

	w.provider = `helm_version = "v4"`
	w.configure(application() + `
data "gitops_render" "own" {
  name         = "own"
  sources      = [{ repo_url = "@REPO@", path = "app" }]
  helm_version = "v3"
}
output "version" { value = jsondecode(data.gitops_render.own.rendered["own: ConfigMap default/helm"]).data.version }`)
	w.says(w.apply(), `version = "v3"`)
	w.equal(w.get("configmap/helm", ".data.version"), "v4")
	w.equal(w.get("secret/login", ".data.password"), password)
}
