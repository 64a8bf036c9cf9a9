package acceptance

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

// report passes a plan to the provider's own binary.
func (w *workspace) report(plan savedPlan) string {
	w.t.Helper()
	command := exec.Command(providerPath, "report", "--format", "text", "-")
	command.Stdin = strings.NewReader(plan.json)
	output, err := command.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%v:\n%s", err, output)
	}
	return string(output)
}

const terminalEscape = "\x1b]0;title\a\x1b[2J"

// withEscapes returns objects that have a terminal's escapes in each form of text.
func withEscapes() string {
	return stream(configMap("lines", "one\n"+terminalEscape+"\n"), configMap("line", terminalEscape), configMap("json", `["a\n\u001b[2J"]`))
}

func TestReportOfRealPlans(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			w := parallel(t)
			w.program = program
			login := func(password string) string {
				return "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: " + password + "}\n"
			}
			kept := annotated("kept", "helm.sh/resource-policy: keep")
			w.deploy(stream(configMap("both", "one"), configMap("pruned", "one"), configMap("lost", "one"), kept, login("hunter1")))
			w.commit(files{"app/objects.yaml": stream(configMap("both", "two"), configMap("lost", "one"), login("hunter2"), withEscapes())})
			w.patch("configmap/both", `{"data":{"value":"edited"}}`)
			w.delete("configmap/lost")
			w.configure(application() + `
resource "terraform_data" "later" { input = "@REPO@" }
resource "gitops_application" "unknown" {
  name    = "@NAME@-unknown"
  sources = [{ repo_url = terraform_data.later.output, path = "app" }]
}
resource "gitops_helm_source" "charts" {
  name     = "@NAME@"
  url      = "https://charts.example.com"
  username = "ci"
  password = "hunter3"
}`)
			plan := w.plan()
			report := w.report(plan)
			w.says(report, "ConfigMap @NAME@/lines", "]0;title")
			w.neverSays(plan.output+report, "\x1b", "\a")
			w.says(report,
				"gitops_application.unknown has objects that are not known until apply",
				"Deleted (1) ConfigMap @NAME@/pruned",
				"kept in the cluster (1) ConfigMap @NAME@/kept",
				"Drift in the cluster (2)", "ConfigMap @NAME@/lost: drifted Drift, which the apply undoes: was deleted",
				"data.value was changed by kubectl-patch @@ data @@ apiVersion: v1 data: - value: edited + value: one",
				"Change in the source: @@ data @@ apiVersion: v1 data: - value: one + value: two",
				"- password: (sensitive) + password: (sensitive ",
				"url: https://charts.example.com", "terraform_data.later is of another provider")
			w.neverLeaks(report, "hunter")

			w.configure(application())
			w.says(w.report(w.plan("-refresh-only")), "Drift in the cluster (2)", "Drift, which this plan leaves as it is", "0 added, 0 changed, 0 removed, 2 drifted")
			w.says(w.report(w.plan("-replace=gitops_application.test")), "Re-created (3)", "Deleted (1)")
		})
	}
}

func TestTextFromAManifestIsNoEscapeInTheTerminal(t *testing.T) {
	w := parallel(t)
	w.neverSays(w.deploy(withEscapes()), "\x1b", "\a")
	w.equal(w.get("configmap/lines", ".data.value"), "one\n"+terminalEscape)
	w.planIsEmpty()

	w.commit(files{"app/Chart.yaml": chartFile, "app/templates/a.yaml": "{{ fail " + strconv.Quote(terminalEscape) + " }}"})
	w.neverSays(w.fails("plan", `\x1b[2J`), "\x1b", "\a")
}
