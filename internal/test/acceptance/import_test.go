package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

const importedSet = `resource "gitops_application_set" "set" {
  name              = "@NAME@-set"
  control_namespace = "@NAME@"
  generators        = [{ list = { elements = tolist([{ env = "dev", weight = 0.1, note = null }]) } }]
  template = {
    name        = "@NAME@-{{ .env }}"
    labels      = {}
    destination = { namespace = "@NAME@" }
    sources     = [{ repo_url = "@REPO@", path = "{{ .env }}" }]
  }
  timeouts = { update = "3m" }
}
resource "gitops_cluster" "cluster" {
  name              = "@NAME@"
  control_namespace = "@NAME@"
  server            = "https://cluster.example.com"
  labels            = { env = "dev" }
}
`

func importBlock(address, by string) string {
	return fmt.Sprintf("import {\n  to = %s\n  %s\n}\n", address, by)
}

func TestImportGeneratesAConfigurationThatPlansEmpty(t *testing.T) {
	w := parallel(t)
	server := startCharts(t, chartserver.StartRepository, chartserver.Options{Anonymous: true})
	w.publish(server, "shop", "1.0.0", "one")
	w.commit(files{"app/Chart.yaml": chartFile, "app/templates/login.yaml": generatedLogin, "app/templates/web.yaml": deployment("{{ .Values.image }}"), "dev/a.yaml": service})
	others := importedSet + helmSource(server, "")
	w.configure(withValues("image: shop:1", "sync_policy = { heal_limit = 5 }") + others)
	w.apply()
	// What is imported is the last good configuration.
	w.configure(withValues("image: invalid") + others)
	w.fails(applyNow, "restored")
	written := func() string {
		return w.get("secret/login service/web secret/cluster-@NAME@", ".items[*].metadata.resourceVersion") + w.get("deployment/web", ".metadata.generation")
	}
	before := written()

	w.must(os.Remove(filepath.Join(w.dir, "terraform.tfstate")))
	w.configure(importBlock("gitops_application_set.wrong", `id = "gitops-system/@NAME@"`) + importBlock("gitops_application.absent", `id = "@NAME@/absent"`))
	refusals, _ := w.try("plan", "-generate-config-out=refused")
	w.says(refusals, "gitops-system/@NAME@ is a gitops_application", "the cluster has no record of @NAME@/absent", "adopt = true")

	w.configure(importBlock("gitops_application.test", `identity = { name = "@NAME@" }`) +
		importBlock("gitops_application_set.set", `id = "@NAME@/@NAME@-set"`) +
		importBlock("gitops_helm_source.charts", `id = "gitops-system/@NAME@"`) +
		importBlock("gitops_cluster.cluster", `identity = { name = "@NAME@", control_namespace = "@NAME@" }`))
	w.says(w.terraform("plan", "-generate-config-out=generated.tf"), "4 to import, 0 to add, 0 to change, 0 to destroy")
	generated := w.read("generated.tf")
	w.says(generated, "image: shop:1", "heal_limit = 5")
	w.says(w.apply(), "4 imported, 0 added, 0 changed, 0 destroyed")
	w.equal(written(), before)
	w.neverLeaks(generated+w.read("terraform.tfstate"), w.secretValue("login", "password"))

	// Imported resources see drift, and their identities follow a new name.
	w.kubectl("label secret/cluster-@NAME@ env=edited --overwrite")
	w.configure("")
	w.write("generated.tf", strings.NewReplacer(w.expand(`"@NAME@-set"`), `"@NAME@-renamed"`).Replace(generated))
	w.says(w.apply(), ".metadata.labels.env was changed", "0 added, 2 changed, 0 destroyed")
	w.says(strings.Join(strings.Fields(w.read("terraform.tfstate")), ""), `"identity":{"control_namespace":"@NAME@","name":"@NAME@-renamed"}`)
}
