package acceptance

import (
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/controllers"
)

// allEngines is the fixture whose applications go on to be updated under every engine.
// Its controllers read only git, which a setting can send to the test's server.
const allEngines = "all-engines"

// startStandIns has the stand-ins answer the fixture's objects, and read its repository from the test's server.
func (w stagedFixture) startStandIns(t *testing.T) {
	proxy := httptest.NewServer(w.sources)
	t.Cleanup(proxy.Close)
	w.git("config", "--file", os.Getenv("GIT_CONFIG_GLOBAL"), "http."+w.ownRepository()+".proxy", proxy.URL)
	var standIns controllers.Setting
	w.provide(t, standIns)
}

// testUpgradeOfAllEngines updates what the release has stored, and then imports it by its saved configurations.
func testUpgradeOfAllEngines(t *testing.T, w stagedFixture) {
	const (
		stage     = "-var=stage=upgraded"
		workloads = "deployment/direct deployment/argocd deployment/flux deployment/argocd-sensitive deployment/flux-sensitive"
		secrets   = "secret/direct secret/queue secret/argocd-sensitive secret/flux-sensitive"
	)
	stable := func() string {
		return w.get(workloads+" "+secrets, ".items[*].metadata.uid} {.items[*].data")
	}
	before := stable()
	hidden := []string{
		w.secretValue("direct", "password"), w.secretValue("queue", "password"),
		w.secretValue("argocd-sensitive", "token"), w.secretValue("flux-sensitive", "token"),
	}
	w.equal(hidden[2]+" "+hidden[3], "fixture-token fixture-licence")

	// The records are still as the release has written them.
	lost := w.sibling()
	lost.configure(importBlock("gitops_application.direct", `id = "@NAME@/direct"`) +
		importBlock("gitops_application.argocd", `id = "argocd:argocd/argocd"`) +
		importBlock("gitops_application.flux", `id = "flux:flux-system/flux"`))
	lost.write("main.tf", strings.Replace(lost.read("main.tf"), "repositories = []",
		`repositories = [{ url = "oci://charts.example.test/charts", username = "tester", password = "fixture-login", plain_http = true }]`, 1))
	w.says(lost.terraform("plan", "-generate-config-out=generated.tf"), "3 to import, 0 to add, 0 to change, 0 to destroy")
	w.says(lost.read("generated.tf"), "generate: true", `engine = "argocd"`, `engine = "flux"`)

	w.startStandIns(t)
	w.commit(files{"app/values.yaml": `tag: "2"`})
	output := w.apply(stage)
	w.says(output, "0 added, 6 changed, 0 destroyed")
	w.neverLeaks(output, hidden...)
	w.equal(w.get(workloads, ".items[*]"+image), "shop:2 shop:2 shop:2 shop:2 shop:2")
	w.equal(stable(), before)
	w.planIsEmpty(stage)

	w.destroy(stage)
	w.lacks(workloads, secrets)
}
