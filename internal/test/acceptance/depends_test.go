package acceptance

import (
	"fmt"
	"strings"
	"testing"
)

const afterFirst = "depends_on = [gitops_application.first]"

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
	w.fails(applyNow, "InvalidImageName", "The last good render was restored. The objects that it had taken over are as they were")
	w.equal(found(), before)
	w.equal(w.get("pod/db-0", ".spec.containers[0].image")+" "+w.get("configmap/own", ".data.value"), "db:1 1")
	w.equal(w.state().keys(), "@NAME@: ConfigMap @NAME@/own")
}
