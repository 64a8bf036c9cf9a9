package acceptance

import "testing"

func TestHotfixAfterThePlanIsLeftForTheNextPlan(t *testing.T) {
	w := parallel(t)
	objects := func(tag string) string {
		return stream(deployment("shop:"+tag, "replicas: 1"), service, configMap("shown", "source"), configMap("unchanged", "source"))
	}
	live := func() string {
		return w.get("deployment/web", image+"} {.spec.replicas} {"+envNames) + "; " + w.get("configmap/shown configmap/unchanged", ".items[*].data.value")
	}
	w.deploy(objects("1"))
	w.patch("configmap/shown", `{"data":{"value":"early"}}`)
	w.commit(files{"app/objects.yaml": objects("2")})
	w.savePlan()

	w.patch("configmap/unchanged", `{"data":{"value":"hotfix"}}`)
	w.patch("deployment/web", `{"spec":{"replicas":2}}`)
	w.kubectl("set env deployment/web DEBUG=1")
	w.delete("service/web")
	untouched := w.get("configmap/unchanged", ".metadata.resourceVersion")
	left := []string{"unchanged: .data.value was changed", ".spec.replicas was changed", "env[name=DEBUG] was added", "Service @NAME@/web was deleted"}
	w.says(w.applyPlan(), left...)
	w.equal(live(), "shop:2 2 DEBUG; source hotfix")
	w.equal(w.get("configmap/unchanged", ".metadata.resourceVersion"), untouched)
	w.lacks("service/web")

	w.says(w.apply(), left...)
	w.equal(live(), "shop:2 1; source source")
	w.has("service/web")
}

func TestHotfixAfterThePlanStopsASync(t *testing.T) {
	w := withArgoCD(t)
	w.deploy(stream(deployment("shop:1"), configMap("settings", "1"), configMap("other", "1")), onArgoCD)
	w.commit(files{"app/objects.yaml": stream(deployment("shop:1"), configMap("settings", "2"), configMap("other", "1"))})
	w.savePlan()
	w.kubectl("set image deployment/web main=shop:hotfix")
	w.fails("apply "+planFile, "image was changed by kubectl-set since the plan", "Nothing was changed")
	w.equal(w.get("deployment/web", image)+" "+w.get("configmap/settings", ".data.value"), "shop:hotfix 1")
	// The server names nobody for a removed field.
	w.kubectl("set image deployment/web main=shop:1")
	w.savePlan()
	w.patch("configmap/other", `{"data":{"value":null}}`)
	w.fails("apply "+planFile, ".data.value was removed since the plan")
	w.apply()
	w.equal(w.get("configmap/other", ".data.value")+" "+w.get("configmap/settings", ".data.value"), "1 2")
}

func TestFirstApplyNeverShipsAnUnreviewedSecret(t *testing.T) {
	w := parallel(t)
	w.commit(files{"app/objects.yaml": secret("login", "stringData: {password: reviewed}")})
	w.configure(application())
	w.savePlan()
	w.commit(files{"app/objects.yaml": secret("login", "stringData: {password: later}")})
	w.fails("apply "+planFile, "inconsistent final plan", ".revisions")
	w.lacks("secret/login", theRecord)

	// A plain directory has no revision.
	w.write("login.yaml", secret("login", "stringData: {password: reviewed}"))
	w.configure(withSources(`[{ repo_url = "@DIR@", path = ".", directory = { include = "login.yaml" } }]`))
	w.savePlan()
	w.write("login.yaml", secret("login", "stringData: {password: later}"))
	w.fails("apply "+planFile, "a masked value in a directory has changed")
	w.lacks("secret/login", theRecord)
}
