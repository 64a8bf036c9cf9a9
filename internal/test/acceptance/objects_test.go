package acceptance

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
)

func TestCRDAndInstancesInOneApplication(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(custom("Widget", "small", "{size: 1}"), custom("Planet", "mars", "{size: 2}"), crd("Widget", "Namespaced", anySpec), crd("Planet", "Cluster", anySpec)))
	w.says(w.state().keys(), "Widget.@NAME@.example.com @NAME@/small", "Planet.@NAME@.example.com mars")
	w.has("widgets.@NAME@.example.com/small", "planets.@NAME@.example.com/mars")
	w.planIsEmpty()

	w.delete("crd/widgets.@NAME@.example.com")
	w.says(w.apply(), "Widget.@NAME@.example.com @NAME@/small was deleted")
	w.has("widgets.@NAME@.example.com/small")
}

// One application depends on that of the CRDs, and the other is applied side by side with it.
func TestCRDAndInstancesInSeparateApplications(t *testing.T) {
	w := parallel(t)
	instances := func(name string) string { return stream(custom("Widget", name, "{}"), custom("Planet", name, "{}")) }
	w.configure(inline("crds", "@NAME@-crds", stream(crd("Widget", "Namespaced", anySpec), crd("Planet", "Cluster", anySpec))) +
		inline("dependent", "@NAME@-dependent", instances("dependent"), "depends_on = [gitops_application.crds]") +
		inline("beside", "@NAME@-beside", instances("beside")))
	output := w.apply()
	for _, name := range []string{"dependent", "beside"} {
		w.says(output, fmt.Sprintf(`+ "@NAME@-%[1]s: Planet.@NAME@.example.com %[1]s" =`, name), fmt.Sprintf(`+ "@NAME@-%[1]s: Widget.@NAME@.example.com @NAME@/%[1]s" =`, name))
		w.has("widgets.@NAME@.example.com/"+name, "planets.@NAME@.example.com/"+name)
	}
	w.planIsEmpty()
}

func TestCRDFromAnotherProvider(t *testing.T) {
	w := parallel(t)
	w.write("crd.yaml", crd("Widget", "Namespaced", anySpec))
	w.configure(fmt.Sprintf(`resource "terraform_data" "crd" {
		provisioner "local-exec" { command = "K='%s --kubeconfig %s --cache-dir kubectl' && $K create -f crd.yaml && until $K get widgets.@NAME@.example.com; do :; done" }
	}
	`, programs["kubectl"], home.Kubeconfig) +
		inline("test", "@NAME@", custom("Widget", "small", "{}"), `api_versions = ["@NAME@.example.com/v1"]`, "depends_on = [terraform_data.crd]"))
	w.says(w.apply(), "the kind Widget of @NAME@.example.com/v1 is not known yet")
	w.has("widgets.@NAME@.example.com/small")
	w.planIsEmpty()
}

func TestLargeCRDAppliesAndStandsAsADigest(t *testing.T) {
	w := parallel(t)
	large := func(word string) string {
		return crd("Widget", "Namespaced", "{type: object, description: "+strings.Repeat(word, 300<<10/len(word))+"}")
	}
	w.deploy(large("first"))
	w.planIsEmpty()
	w.commit(files{"app/objects.yaml": large("second")})
	plan := w.plan()
	w.says(plan.output, `~ openAPIV3Schema = "sha256:`)
	w.neverSays(plan.json, "secondsecond")
	w.applyPlan()

	w.provider = "show_crd_schemas = true"
	w.configure(application())
	plan = w.plan()
	w.equal(plan.actions, "no-op")
	w.says(plan.json, "secondsecond")
}

func TestRecordLargerThanASecret(t *testing.T) {
	w := parallel(t)
	// Random text does not compress, and a Secret's is not printed.
	noise := func(name string) string {
		var text strings.Builder
		for text.Len() < 700<<10 {
			text.WriteString(rand.Text())
		}
		return secret(name, "stringData: {noise: "+text.String()+"}")
	}
	chunks := func() int {
		return len(w.list("secrets --selector=terraform-provider-gitops/chunk"))
	}
	const here = `control_namespace = "@NAME@"`
	w.deploy(stream(noise("a"), noise("b"), noise("c")), here)
	w.planIsEmpty()
	if chunks() == 0 {
		t.Fatal("the record has no chunks")
	}
	w.deploy(configMap("small", "1"), here)
	w.lacks("secret/a", "secret/b", "secret/c")
	if chunks() != 0 {
		t.Fatal("old chunks are left")
	}
}

func TestRepeatedListKeysAndServerWarningsReachTheUser(t *testing.T) {
	w := parallel(t)
	strict := strings.Replace(namespace, "team: shop", "pod-security.kubernetes.io/warn: restricted", 1)
	output := w.deploy(stream(
		strict,
		withContainer(deployment("shop:1"), `env: [{name: A, value: first}, {name: B, value: "$(A)-b"}, {name: A, value: "$(A)-last"}], `+
			"ports: [{name: http, containerPort: 80}, {name: metrics, containerPort: 80}]"),
		strings.Replace(service, "port: 80", "port: 80, targetPort: http", 1),
	))
	w.says(output, "[server-warning]", "Deployment.apps @NAME@/web: would violate PodSecurity")
	w.neverSays(output, "[apply-notes]")
	w.says(output, "Warning: A list repeats a key", "repeats A in env")
	w.equal(w.get("deployment/web", ".spec.template.spec.containers[0].env"), `[{"name":"B","value":"first-b"},{"name":"A","value":"first-last"}]`)
	w.equal(w.get("service/web", ".spec.ports[0].targetPort"), "80")
	w.planIsEmpty()
}

func TestScalarsAndNullsInCustomResources(t *testing.T) {
	w := parallel(t)
	const spec = `{big: 9007199254740993, quoted: "010", octal: 010, exponent: 1e3, half: 0.5, a: on, b: no, c: "on", day: 2026-01-02, none: null, decomposed: "e\u0301\U0001F600", control: "\u007f\u0085\ufeff", twice: 1, twice: 2}`
	const schema = "{type: object, properties: {name: {type: string}, limits: {type: object, additionalProperties: {type: string}}, hosts: {type: array, items: {type: object, properties: {tls: {type: object}}}}, ports: {type: array, items: {type: integer}}, values: " + anySpec + "}}"
	w.deploy(stream(crd("Widget", "Namespaced", anySpec), custom("Widget", "ours", spec),
		crd("Gadget", "Namespaced", schema), custom("Gadget", "typed", "{name: a, limits: null, ports: null, hosts: [{tls: null}], values: {unset: null}}")))
	w.equal(w.get("gadgets.@NAME@.example.com/typed", ".spec"), `{"hosts":[{}],"name":"a","values":{"unset":null}}`)
	w.kubectlWith(custom("Widget", "theirs", spec), "create", "--validate=false", "--filename=-")
	const kind = "widgets.@NAME@.example.com/"
	ours := w.get(kind+"ours", ".spec")
	w.equal(ours, w.get(kind+"theirs", ".spec"))
	w.says(ours, `"big":9007199254740993`, `"quoted":"010"`, `"exponent":1000`, `"a":true`, `"b":false`, `"twice":2`)
	w.says(w.state().Rendered[w.expand("@NAME@: Widget.@NAME@.example.com @NAME@/ours")], `"big":9007199254740993`, `e\u0301`)
	w.planIsEmpty()

	w.kubectl("patch --type=merge "+kind+"ours --patch", `{"spec":{"big":9007199254740992}}`)
	w.says(w.savePlan(), ".spec.big was changed")
}

func TestHooksThatDoNotRunAreNotApplied(t *testing.T) {
	w := parallel(t)
	output := w.deploy(stream(
		configMap("plain", "1"),
		annotated("argo", "argocd.argoproj.io/hook: presync"),
		annotated("helm", "helm.sh/hook: test"),
		annotated("skipped", "argocd.argoproj.io/hook: Skip"),
		annotated("old-crd", "helm.sh/hook: crd-install"),
		"apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: migrate-, annotations: {argocd.argoproj.io/hook: Sometime}}\n",
	))
	w.says(output, "Hooks are not run", "ConfigMap argo (app/objects.yaml:7)", "Job migrate-")
	w.equal(w.state().keys(), "@NAME@: ConfigMap @NAME@/old-crd; @NAME@: ConfigMap @NAME@/plain")
	w.lacks("configmap/argo", "configmap/helm", "configmap/skipped", "jobs")
}

func TestFieldsBecomeEmptyOrLeaveTheirDefaults(t *testing.T) {
	w := parallel(t)
	definition := crd("Widget", "Namespaced", "{type: object, properties: {x: {type: integer}, m: {type: object, additionalProperties: {type: string}}}}")
	w.deploy(stream(definition, custom("Widget", "a", "{x: 1}"), custom("Widget", "b", "{m: {a: b}}"),
		withContainer(deployment("shop:1"), "env: [{name: A, value: b}], args: [x], resources: {limits: {cpu: 1}}")))
	w.deploy(stream(definition, custom("Widget", "a", "{}"), custom("Widget", "b", "{m: {}}"),
		withContainer(deployment("shop:1", "strategy: {type: Recreate}"), "env: null, args: [], resources: {}")))
	w.equal(w.get("widgets.@NAME@.example.com", ".items[*].spec"), `{} {"m":{}}`)
	w.neverSays(w.get("deployment/web", ".spec.template.spec.containers"), "env", "args", "limits")
	w.equal(w.get("deployment/web", ".spec.strategy"), `{"type":"Recreate"}`)
	w.planIsEmpty()
}

func TestChartThatTestsForAnotherResourcesCRD(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"app/Chart.yaml": chartFile, "app/templates/service.yaml": service,
		"app/templates/widget.yaml": `{{ if .Capabilities.APIVersions.Has "@NAME@.example.com/v1" }}` + custom("Widget", "a", "{}") + "{{ end }}",
	})
	crds := inline("crds", "@NAME@-crds", crd("Widget", "Namespaced", anySpec))
	const after = "depends_on = [gitops_application.crds]"
	w.configure(crds + application(after))
	w.says(w.savePlan(), "The next plan will not be empty", "api_versions: @NAME@.example.com/v1")
	w.configure(crds + application(after, `api_versions = ["@NAME@.example.com/v1"]`))
	w.neverSays(w.apply(), "will not be empty")
	w.planIsEmpty()
}
