package acceptance

import (
	"strconv"
	"strings"
	"testing"
)

func TestProgressAndHealthChecks(t *testing.T) {
	w := parallel(t)
	w.provider = `progress_file = "@DIR@/progress.log"`
	w.commit(files{"app/objects.yaml": stream(crd("Cart", "Namespaced", anySpec), service, inWave("1", custom("Cart", "one", "{phase: Filling}")))})
	w.configure(application(`health_checks = [{ group = "@NAME@.example.com", kind = "Cart", ready = "spec.phase == 'Full'", failed = "spec.phase == 'Lost'" }]`,
		`sync_policy = { delete_crds = true }`, `ignore_differences = [{ group = "*", kind = "Cart", json_pointers = ["/spec/phase"] }]`))
	w.write("progress.log", "")
	w.env = []string{"TF_LOG_PROVIDER=INFO", w.expand("TF_LOG_PATH=@DIR@/terraform.log")}
	apply := w.inBackground(t, applyNow)
	// Nothing changes, so the second of these lines comes only with time.
	const waiting = "@NAME@: 2/3 ready; wave 1; waiting for Cart.@NAME@.example.com @NAME@/one: "
	apply.until("it has said twice what it waits for", func() bool { return strings.Count(w.read("progress.log"), w.expand(waiting)) >= 2 })
	w.patch("carts.@NAME@.example.com/one", `{"spec":{"phase":"Full"}}`)
	apply.succeeds()
	w.says(w.read("terraform.log"), waiting)
	w.says(w.read("progress.log"), "@NAME@: 3/3 ready; done")

	w.patch("carts.@NAME@.example.com/one", `{"spec":{"phase":"Lost"}}`)
	plan := w.plan()
	w.equal(plan.before.Health, "Degraded")
	w.says(plan.output, "[degraded]", "is Degraded.")
	w.says(w.report(plan), "gitops_application.test is Degraded")

	w.kubectl("patch service/web --field-manager=operator --patch", addFinalizer)
	destroy := w.inBackground(t, destroyNow)
	destroy.until("it has named the finalizer", func() bool {
		return strings.Contains(w.read("progress.log"), w.expand("waiting for Service @NAME@/web: it is being deleted, and has the finalizer example.com/cleanup"))
	})
	w.kubectl("patch service/web --patch", `{"metadata": {"finalizers": null}}`)
	destroy.succeeds()
	w.says(w.read("progress.log"), "removed; done")
}

func TestSyncAction(t *testing.T) {
	w := parallel(t)
	const actions = `
action "gitops_sync" "plain" {
  config { id = gitops_application.test.id }
}
action "gitops_sync" "hooks" {
  config {
    id        = gitops_application.test.id
    run_hooks = true
  }
}
action "gitops_sync" "typo" {
  config { id = "gitops-system/@NAME@-typo" }
}
`
	w.commit(files{"app/objects.yaml": stream(deployment("slow:1"), argoHook("PreSync", "", job("migrate", "fine")))})
	w.configure(application() + actions)
	w.apply()
	w.equal(w.ran(), "migrate")

	w.commit(files{"app/objects.yaml": stream(deployment("slow:2"), argoHook("PreSync", "", job("migrate", "fine")))})
	w.delete("deployment/web")
	w.says(w.apply("-invoke=action.gitops_sync.plain"), "@NAME@: 0/1 ready; wave 0; waiting for Deployment.apps @NAME@/web", "@NAME@: 1/1 ready; done")
	w.equal(w.get("deployment/web", image)+w.ran(), "slow:1")
	w.apply("-invoke=action.gitops_sync.hooks")
	w.equal(w.ran(), "migrate")
	plan := w.plan()
	w.equal(plan.drift()+plan.changed(), "~@NAME@: Deployment.apps @NAME@/web")
	w.fails(applyNow+" -invoke=action.gitops_sync.typo", "no record of gitops-system/@NAME@-typo")
}

func TestSyncActionMasksHashesAndFollowsIgnoreWarnings(t *testing.T) {
	w := parallel(t)
	resources := application(ownControlNamespace) + `
action "gitops_sync" "test" {
  config { id = gitops_application.test.id }
}`
	w.commit(files{"app/objects.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: db-hf678c7m2b}, data: {password: hunter2}}"})
	w.configure(resources)
	w.apply()

	// This account may write the record, but neither a Lease nor the ConfigMap.
	w.kubectl("create serviceaccount reader")
	w.kubectl("create clusterrole @NAME@ --verb=get,list,watch --resource=configmaps,namespaces")
	w.kubectl("create clusterrolebinding @NAME@ --clusterrole=@NAME@ --serviceaccount=@NAME@:reader")
	w.kubectl("create role records --namespace=@NAME@-control --verb=* --resource=secrets")
	w.kubectl("create rolebinding records --namespace=@NAME@-control --role=records --serviceaccount=@NAME@:reader")
	w.connection = withToken(home, strconv.Quote(home.Host), w.kubectl("create token reader"))
	w.configure(resources)
	w.delete("configmap/db-hf678c7m2b")
	const sync = applyNow + " -invoke=action.gitops_sync.test"
	output := w.fails(sync, "@NAME@/db-(sensitive)")
	w.says(output, "[no-lease]")
	w.neverSays(output, "hf678c7m2b")

	w.provider = `ignore_warnings = ["no-lease"]`
	w.configure(resources)
	w.neverSays(w.fails(sync, "@NAME@/db-(sensitive)"), "[no-lease]")
}
