package acceptance

import (
	"fmt"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/chartserver"
)

func TestAnUnknownParameterHidesOnlyWhatPrintsIt(t *testing.T) {
	w := parallel(t)
	server := startCharts(t, chartserver.StartRepository, chartserver.Options{})
	object := func(name, value string) string {
		return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata:\n  value: %s\n", name, value)
	}
	w.publishTo(server, "1.0.0", files{"templates/all.yaml": stream(
		object("fixed", "always-the-same"), object("role", "{{ .Values.role }}"),
		object("login", "{{ quote (first .Values.words) }}"))})
	w.useLogins(login(server, server.Password))
	configure := func(role string) {
		w.configure(fmt.Sprintf(`resource "terraform_data" "role" { input = %q }
			resource "terraform_data" "word" { input = sensitive("hunter2,{hunter2}") }
			`, role) + withSources(
			fmt.Sprintf(`[{ repo_url = %q, chart = "@NAME@", target_revision = "1.0.0", helm = { parameters = { role = terraform_data.role.output } } }]`,
				server.URL),
			`sensitive_parameters = { "words[0]" = sensitive(terraform_data.word.output) }`))
	}
	configure("one")
	w.says(w.apply(), "always-the-same", "Some objects are not known until apply")
	w.equal(w.get("configmap/login", ".data.value"), "hunter2,{hunter2}")

	// Its line breaks add an object that the first plan could not know of.
	configure("two\n---\n" + object("spilled", "more"))
	plan := w.plan()
	w.says(plan.output, "That is not a deletion", "ConfigMap @NAME@/role")
	w.neverSays(plan.output, "always-the-same", "ConfigMap @NAME@/login")
	report := w.report(plan)
	w.says(report, "may change an object that is not known until apply")
	w.neverSays(report, "Deleted")
	w.neverLeaks(plan.output+report+w.applyPlan(), "hunter2")
	w.equal(w.get("configmap/role", ".data.value"), "two")
	w.has("configmap/spilled")
	w.planIsEmpty()
}

func TestSourcesAreRenderedWithoutAConnection(t *testing.T) {
	w := parallel(t)
	server := startCharts(t, chartserver.StartRepository, chartserver.Options{})
	w.publish(server, "shop", "1.0.0", "one")
	w.useLogins(login(server, server.Password))
	w.connection = withToken(home, "terraform_data.cluster.output", home.Token)
	configure := func(generation int, chart string) {
		w.configure(fmt.Sprintf("resource \"terraform_data\" \"cluster\" {\ninput = %q\ntriggers_replace = %d\n}\n", home.Host, generation) +
			withSources(fmt.Sprintf("[{ repo_url = %q, chart = %q }]", server.URL, chart)))
	}
	configure(1, "shpo")
	w.fails("plan", `chart "shpo" is not in`)
	configure(1, "shop")
	w.says(w.apply(), "rendered = (known after apply)", "ConfigMap @NAME@/shop")

	configure(2, "shop")
	w.publish(server, "shop", "1.1.0", "two")
	output := w.savePlan()
	w.says(output, `"one" -> "two"`, "The cluster was not read")
	w.neverSays(output, "minus signs")
	w.publish(server, "shop", "1.2.0", "three")
	w.applyPlan()
	w.equal(w.get("configmap/shop", ".data.value"), "two")
}
