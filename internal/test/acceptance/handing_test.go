package acceptance

import (
	"fmt"
	"testing"
)

func autoscaler(workload string) string {
	return fmt.Sprintf(`apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: %[1]s}
spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}}
`, workload)
}

func TestReplicasOutlastTheirHandoverToAnAutoscaler(t *testing.T) {
	w := parallel(t)
	workloads := func(spec string) string {
		var all []string
		for _, name := range []string{"rendered", "running", "unscaled"} {
			all = append(all, workload("Deployment", name, "shop:1", spec))
		}
		return stream(all...)
	}
	w.deploy(workloads("replicas: 3"))
	w.kubectlWith(autoscaler("running"), "create", "--filename=-")
	w.deploy(stream(workloads(""), inWave("1", autoscaler("rendered"))), "wait = false")
	w.equal(w.get("deployment/rendered deployment/running deployment/unscaled", ".items[*].spec.replicas"), "3 3 1")
	w.planIsEmpty()
}

func TestWhatAHookPatchesIsNoDrift(t *testing.T) {
	w := parallel(t)
	objects := stream(configMap("settings", "source"), service)
	w.commit(files{"app/objects.yaml": stream(objects, argoHook("PostSync", "", gated(job("patch", "fine"))))})
	w.configure(application())
	apply := w.inBackground(t, applyNow)
	w.awaitCreated("job/patch")
	w.patch("configmap/settings", `{"data":{"value":"patched","ca":"added"}}`)
	w.openGate()
	apply.succeeds()
	w.says(apply.output.String(), ".data.ca was added by kubectl-patch while a hook ran")
	w.planIsEmpty()

	// A heal runs no hook, so it has to keep the patches.
	w.kubectl("label configmap/settings debug=1")
	w.says(w.apply(), ".metadata.labels.debug was added")
	w.equal(w.get("configmap/settings", ".data.value} {.data.ca} {.metadata.labels.debug"), "patched added")

	// The waves put back what a hook before them has changed.
	w.kubectl("label nodes --all @NAME@-")
	w.commit(files{"app/objects.yaml": stream(objects, argoHook("PreSync", "", gated(job("migrate", "fine"))))})
	apply = w.inBackground(t, applyNow)
	w.awaitCreated("job/migrate")
	w.patch("service/web", `{"metadata":{"labels":{"migrated":"yes"}},"spec":{"selector":{"app":"maintenance"}}}`)
	w.openGate()
	apply.succeeds()
	w.equal(w.get("service/web", ".spec.selector.app} {.metadata.labels.migrated"), "web yes")
	w.planIsEmpty()
}

func TestWhatAHookPatchesInAnotherApplicationIsNoDrift(t *testing.T) {
	w := parallel(t)
	w.commit(files{
		"app/children.yaml": stream(child("server", "server"), inWave("1", child("issuer", "issuer"))),
		"server/all.yaml":   configMap("trust", "source"),
		"issuer/all.yaml":   stream(configMap("issuer", "1"), argoHook("PostSync", "", gated(job("patch", "fine")))),
	})
	w.configure(application())
	apply := w.inBackground(t, applyNow)
	w.awaitCreated("job/patch")
	w.patch("configmap/trust", `{"data":{"ca":"added"}}`)
	w.openGate()
	apply.succeeds()
	w.planIsEmpty()
}
