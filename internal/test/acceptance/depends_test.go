package acceptance

import (
	"fmt"
	"strings"
	"testing"
)

const afterFirst = "depends_on = [gitops_application.first]"

func TestLookupOfWhatAnotherResourceWrites(t *testing.T) {
	w := parallel(t)
	const found = `'{{ (lookup "v1" "ConfigMap" .Release.Namespace "db").data.value }}'`
	w.commit(files{
		"app/Chart.yaml":         chartFile,
		"app/templates/app.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {value: " + found + " } }",
	})
	// The create has no pins, and its render fails without the object. The update has them.
	for _, value := range []string{"1", "2"} {
		w.configure(inline("first", "@NAME@-db", configMap("db", value)) + application(afterFirst))
		w.says(w.apply(), "A chart looks up ConfigMap @NAME@/db")
		w.equal(w.get("configmap/app", ".data.value"), value)
	}
	w.planIsEmpty()
}

func TestKindThatAControllerBringsLater(t *testing.T) {
	w := parallel(t)
	const skipsDryRun = `sync_policy = { sync_options = ["SkipDryRunOnMissingResource=true"] }`
	w.configure(inline("first", "@NAME@-first", configMap("template", "1")) +
		inline("test", "@NAME@", stream(configMap("promised", "1"), custom("Rule", "promised", "{}")),
			afterFirst, `api_versions = ["@NAME@.example.com/v1"]`) +
		inline("skipping", "@NAME@-skipping", custom("Rule", "skipping", "{}"), afterFirst, skipsDryRun))
	apply := w.inBackground(t, applyNow)
	w.awaitCreated("configmap/promised")
	w.kubectlWith(crd("Rule", "Cluster", anySpec), "apply", "--filename=-")
	apply.succeeds()
	w.equal(w.names("rules.@NAME@.example.com"), "promised skipping")
	w.planIsEmpty()
}

func TestTwoReleasesShareTheCRDsOfTheirChart(t *testing.T) {
	w := parallel(t)
	const cogs = "crd/cogs.@NAME@.example.com"
	w.commit(files{
		"app/Chart.yaml":         chartFile,
		"app/crds/cog.yaml":      crd("Cog", "Namespaced", anySpec),
		"app/templates/app.yaml": configMap("'{{ .Release.Name }}'", "1"),
	})
	release := func(label string, more ...string) string {
		resource := application(append(more, "sync_policy = { delete_crds = true }")...)
		return strings.NewReplacer(`"test"`, fmt.Sprintf("%q", label), `name        = "@NAME@`, `name = "@NAME@-`+label).Replace(resource)
	}
	w.configure(release("first") + release("second", afterFirst))
	w.apply()
	uid := w.uid(cogs)

	w.configure(release("second"))
	w.says(w.apply(), "0 changed, 1 destroyed", "@NAME@-second has it too")
	w.equal(w.uid(cogs), uid)

	// The release that is left takes the CRD when it first changes it.
	w.commit(files{"app/crds/cog.yaml": crd("Cog", "Namespaced", "{type: object, description: new}")})
	w.apply()
	w.equal(w.get(cogs, ".spec.versions[0].schema.openAPIV3Schema.properties.spec.description"), "new")
}

func TestTurningBootstrapOnlyOnLetsAnotherResourceHaveTheObjects(t *testing.T) {
	w := parallel(t)
	w.configure(inline("first", "@NAME@-first", configMap("settings", "1")))
	w.apply()
	w.configure(inline("first", "@NAME@-first", configMap("settings", "1"), "sync_policy = { bootstrap_only = true }") +
		inline("test", "@NAME@", configMap("settings", "2"), afterFirst))
	w.apply()
	w.equal(w.get("configmap/settings", ".data.value"), "2")
}

func TestFailedTakeoverPutsBackWhatRan(t *testing.T) {
	w := parallel(t)
	w.deploy(configMap("own", "1"))
	w.kubectlWith(stream(deployment("shop:1"), workload("StatefulSet", "db", "db:1"), service), "apply", "--server-side", "--filename=-")
	w.awaitField("statefulset/db", ".status.readyReplicas", "1")
	w.awaitField("deployment/web", ".status.readyReplicas", "1")
	found := func() string {
		return w.get("deployment/web statefulset/db service/web", ".items[*].spec}{.items[*].metadata.uid}{"+
			`.items[*].metadata.labels}{.items[*].metadata.managedFields[?(@.subresource!="status")].manager`)
	}
	before := found()

	w.commit(files{"app/objects.yaml": stream(
		configMap("own", "2"), withContainer(deployment("invalid"), "env: [{name: NEW, value: x}]"),
		workload("StatefulSet", "db", "crashing:2"), service,
	)})
	w.configure(application("adopt = true"))
	w.fails(applyNow, "InvalidImageName", "The last successful apply was restored. The objects that it had taken over are as they were")
	w.equal(found(), before)
	w.equal(w.get("pod/db-0", ".spec.containers[0].image")+" "+w.get("configmap/own", ".data.value"), "db:1 1")
	w.equal(w.state().keys(), "@NAME@: ConfigMap @NAME@/own")
}
