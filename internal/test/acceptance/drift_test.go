package acceptance

import (
	"fmt"
	"strings"
	"testing"
)

// The heal limit is for controllers, and does not apply to a person.
func TestDriftByAPersonIsHealedEveryTime(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(deployment("shop:1"), service, configMap("untouched", "1")), "sync_policy = { heal_limit = 1 }")
	revision := w.state().Revisions[w.expand("@REPO@@main")]
	edit := func() {
		w.delete("service/web")
		w.kubectl("set image deployment/web main=shop:hotfix")
	}
	healed := func(output string) {
		t.Helper()
		w.says(output, `"shop:hotfix" -> "shop:1"`)
		w.neverSays(output, "ignore_differences")
		w.equal(w.get("deployment/web", image), "shop:1")
		w.has("service/web")
	}
	edit()
	plan := w.plan()
	w.equal(plan.before.Status, "drifted")
	w.equal(plan.changed(), "~@NAME@: Deployment.apps @NAME@/web; +@NAME@: Service @NAME@/web")
	w.equal(plan.drift(), "Deployment.apps @NAME@/web: .spec.template.spec.containers[name=main].image was changed by kubectl-set; Service @NAME@/web was deleted")
	healed(plan.output + w.applyPlan())
	edit()
	healed(w.apply())
	w.equal(w.state().Revisions[w.expand("@REPO@@main")], revision)
	w.planIsEmpty()
}

func TestDeletedNamespaceIsHealed(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{"gone": "--wait=true", "still terminating": "--wait=false"} {
		t.Run(name, func(t *testing.T) {
			w := parallel(t)
			w.deploy(stream(service, configMap("settings", "1")))
			w.kubectl("delete namespace/@NAME@ " + flags)
			w.says(w.apply(), "Namespace @NAME@ was deleted")
			w.has("namespace/@NAME@", "service/web", "configmap/settings")
			w.planIsEmpty()
		})
	}
}

func TestWithoutSelfHealOnlyAChangeOfObjectsUndoesDrift(t *testing.T) {
	w := parallel(t)
	const off = "sync_policy = { self_heal = false }"
	const ignored = `ignore_differences = [{ group = "apps", kind = "Deployment", json_pointers = ["/spec/replicas"] }]`
	objects := func(replicas, b string) string {
		return stream(deployment("shop:1", "replicas: "+replicas), configMap("a", "source"), configMap("b", b))
	}
	edited := func() string { return w.get("configmap/a", ".data.value") + ", " + w.get("deployment/web", image) }
	w.deploy(objects("1", "1"), off, ignored)
	w.says(w.deploy(objects("2", "1"), off, ignored), "No changes")

	// A change that concerns no object leaves drift that comes after its plan, and drift that the plan has seen.
	w.configure(application(off, ignored, "wait = false"))
	w.savePlan()
	w.kubectl("set image deployment/web main=hotfix:1")
	w.applyPlan()
	w.patch("configmap/a", `{"data":{"value":"by hand"}}`)
	w.says(w.apply(), "No changes", "Drift is left as it is", "ConfigMap @NAME@/a: .data.value was changed by kubectl-patch")
	w.equal(w.state().Status, "drifted")
	w.configure(application(off, ignored))
	w.apply()
	w.equal(edited(), "by hand, hotfix:1")
	w.planIsEmpty()

	// A new commit is a whole sync, and its plan says so.
	w.says(w.deploy(objects("2", "2"), off, ignored), `"by hand" -> "source"`)
	w.equal(edited(), "source, shop:1")
}

func TestFieldAddedByHandIsDriftAndByAControllerIsNot(t *testing.T) {
	w := parallel(t)
	w.deploy(withContainer(deployment("shop:1"), "readinessProbe: {httpGet: {port: 80}}"))
	w.kubectl("patch deployment/web --field-manager=injector --patch",
		`{"metadata":{"labels":{"injected":"yes"}},"spec":{"template":{"spec":{"containers":[{"name":"sidecar","image":"proxy"}]}}}}`)
	w.kubectl("rollout restart deployment/web")
	w.planIsEmpty()

	w.kubectl("set env deployment/web --containers=main PASSWORD=typed-by-hand")
	w.kubectl("set resources deployment/web --containers=main --limits=cpu=1")
	w.kubectl("label deployment/web debug=typed-by-hand")
	// The two handlers exclude each other, so this cannot be healed in two writes.
	w.kubectl("patch deployment/web --patch", `{"spec":{"template":{"spec":{"containers":[{"name":"main","readinessProbe":{"httpGet":null,"tcpSocket":{"port":81}}}]}}}}`)
	plan := w.plan()
	w.says(plan.drift(), "containers[name=main].env[name=PASSWORD] was added by kubectl-set", ".metadata.labels.debug was added by kubectl-label",
		"readinessProbe.httpGet.port was removed", "readinessProbe.tcpSocket.port was added by kubectl-patch")
	w.neverLeaks(plan.output+plan.json, "typed-by-hand")
	w.applyPlan()
	live := w.kubectl("get deployment/web --output=yaml")
	w.neverSays(live, "typed-by-hand", "tcpSocket", "limits")
	w.says(live, "httpGet", "injected", "sidecar", "restartedAt")
	w.planIsEmpty()
}

// Package drift has the table of such edits. These depend on what the real API server stores and refuses.
func TestSubtleDrift(t *testing.T) {
	w := parallel(t)
	policy := func(name string) string {
		return "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: " + name + "}\nspec: {podSelector: {}, ingress: []}\n"
	}
	edits := []struct{ manifest, object, manager, patch, drift, field, healed string }{
		{
			manifest: withContainer(workload("Deployment", "unstored-false", "shop:1"), "stdin: false"), object: "deployment/unstored-false",
			manager: "script", patch: `[{"op":"add","path":"/spec/template/spec/containers/0/stdin","value":true}]`,
			drift: "stdin was changed by script", field: ".spec.template.spec.containers[0].stdin",
		},
		{
			manifest: policy("empty-selector"), object: "networkpolicy/empty-selector",
			manager: "script", patch: `[{"op":"add","path":"/spec/podSelector","value":{"matchLabels":{"a":"b"}}}]`,
			drift: ".spec.podSelector was changed by script", field: ".spec.podSelector", healed: "{}",
		},
		{
			manifest: policy("empty-list"), object: "networkpolicy/empty-list",
			manager: "kubectl-edit", patch: `[{"op":"add","path":"/spec/ingress","value":[{}]}]`,
			drift: ".spec.ingress was added by kubectl-edit", field: ".spec.ingress",
		},
		{
			manifest: withContainer(workload("Deployment", "reordered", "shop:1"), "env: [{name: A, value: a}, {name: B, value: $(A)}]"), object: "deployment/reordered",
			manager: "kubectl-edit", patch: `[{"op":"move","from":"/spec/template/spec/containers/0/env/1","path":"/spec/template/spec/containers/0/env/0"}]`,
			drift: "env was reordered", field: envNames, healed: "A B",
		},
		{
			manifest: service, object: "service/web",
			manager: "kubectl-edit", patch: `[{"op":"remove","path":"/metadata/labels"},{"op":"remove","path":"/metadata/annotations"}]`,
			drift: "has lost its owner mark", field: ".metadata.annotations.terraform-provider-gitops/owner", healed: "gitops-system/@NAME@",
		},
		{
			manifest: workload("Deployment", "strategy", "shop:1", "strategy: {type: Recreate}"), object: "deployment/strategy",
			manager: "script", patch: `[{"op":"replace","path":"/spec/strategy/type","value":"RollingUpdate"}]`,
			drift: ".spec.strategy.type was changed by script", field: ".spec.strategy", healed: `{"type":"Recreate"}`,
		},
	}
	var manifests []string
	for _, edit := range edits {
		manifests = append(manifests, edit.manifest)
	}
	w.deploy(stream(manifests...))
	w.planIsEmpty()
	for _, edit := range edits {
		w.kubectl("patch --type=json "+edit.object, "--field-manager", edit.manager, "--patch", edit.patch)
	}
	output := w.apply()
	for _, edit := range edits {
		w.says(output, edit.drift)
		w.equal(w.get(edit.object, edit.field), edit.healed)
	}
	w.planIsEmpty()
}

// Each form of rule has a Deployment of its own.
func TestIgnoreDifferences(t *testing.T) {
	w := parallel(t)
	names := []string{"jq", "manager", "pointers"}
	const rules = `ignore_differences = [
	  { group = "*", kind = "Deployment", name = "jq", jq_path_expressions = [".spec.replicas", ".spec.template.spec.containers[].env[] | select(.name == \"TUNED\")", ".absent[].x"] },
	  { group = "*", kind = "Deployment", name = "manager", managed_fields_managers = ["tuner"] },
	  { group = "*", kind = "Deployment", name = "pointers", json_pointers = ["/spec/replicas", "/spec/template/spec/containers/0/env/1/value", "/no/such/field"] },
	]`
	objects := func(tag, replicas string) string {
		var all []string
		for _, name := range names {
			plain := workload("Deployment", name, "shop:"+tag, "replicas: "+replicas)
			all = append(all, withContainer(plain, "env: [{name: A, value: source}, {name: TUNED, value: source}]"))
		}
		return stream(all...)
	}
	allAre := func(want string) {
		t.Helper()
		for _, name := range names {
			live := w.get("deployment/"+name, ".spec.replicas} {.spec.template.spec.containers[0].env[*].value} {"+image)
			w.equal(name+": "+live, name+": "+want)
		}
	}
	w.deploy(objects("1", "2"), rules)
	allAre("2 source source shop:1")
	w.kubectl("patch deployment jq manager pointers --field-manager=tuner --type=json --patch",
		`[{"op":"replace","path":"/spec/replicas","value":3},{"op":"replace","path":"/spec/template/spec/containers/0/env/1/value","value":"tuned"}]`)
	w.planIsEmpty()

	// The plan shows no change that the apply will not make.
	w.commit(files{"app/objects.yaml": objects("2", "1")})
	output := w.apply()
	w.equal(fmt.Sprint(strings.Count(output, `"shop:1" -> "shop:2"`)), "3")
	w.neverSays(output, "replicas")
	allAre("3 source tuned shop:2")
	w.planIsEmpty()

	w.kubectl("set env deployments --all A=edited")
	var drift []string
	for _, name := range names {
		drift = append(drift, "Deployment.apps @NAME@/"+name+": .spec.template.spec.containers[name=main].env[name=A].value was changed by kubectl-set")
	}
	w.equal(w.plan().drift(), strings.Join(drift, "; "))

	w.configure(application())
	w.says(w.apply(), "An ignore rule is gone")
	allAre("1 source source shop:2")
	w.planIsEmpty()
}

func TestIgnoreRuleAddedAfterTheDrift(t *testing.T) {
	w := parallel(t)
	w.deploy(deployment("shop:1", "replicas: 1"))
	w.kubectl("scale deployment/web --replicas=3")
	w.says(w.savePlan(), ".spec.replicas was changed by kubectl")
	w.configure(application(`ignore_differences = [{ group = "apps", kind = "Deployment", json_pointers = ["/spec/replicas"] }]`,
		"}\noutput \"rendered\" {\nvalue = gitops_application.test.rendered"))
	w.equal(w.plan().changed(), "")
	w.applyPlan()
	w.equal(w.get("deployment/web", ".spec.replicas"), "3")
	w.planIsEmpty()
}

// The API server adds defaults and rewrites values, an autoscaler sets replicas, and a controller fills a list.
func TestWhatTheClusterFillsInIsNoDriftAndOutlivesAnUpdate(t *testing.T) {
	w := parallel(t)
	roles := func(version string) string {
		return stream(`apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "@NAME@", labels: {version: `+version+`}}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {into: "@NAME@"}}]}
rules: []`, `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "@NAME@-part", labels: {into: "@NAME@"}}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`)
	}
	rewritten := stream(
		withContainer(deployment("shop:1", "strategy: {}", "minReadySeconds: 0"),
			"resources: {limits: {cpu: 1000m, memory: 0.5Gi}, requests: {cpu: 0.1}}, env: [], args: null, securityContext: {}, ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]"),
		workload("StatefulSet", "db", "db:1", "serviceName: db", "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]"),
		"apiVersion: v1\nkind: Service\nmetadata: {name: web, creationTimestamp: null, annotations: null, labels: {}}\nspec: {type: NodePort, clusterIP: '', ports: [{port: 80, nodePort: null}]}\nstatus: {loadBalancer: {}}\n",
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: exported, uid: abc, resourceVersion: '7'}\ndata: {empty: null}\n",
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: nothing-stored}\ndata: {}\n",
	)
	objects := func(version string) string {
		scaled := stream(workload("Deployment", "omitted", "shop:"+version), workload("Deployment", "nulled", "shop:"+version, "replicas: null"))
		return stream(rewritten, scaled, roles(version))
	}
	w.deploy(objects("one"))
	w.equal(w.get("deployment/web", ".spec.template.spec.containers[0].resources.limits"), `{"cpu":"1","memory":"512Mi"}`)
	w.equal(w.get("configmap/exported", ".data"), `{"empty":""}`)
	w.kubectl("patch deployment omitted nulled --subresource=scale --type=merge --field-manager=kube-controller-manager --patch", `{"spec":{"replicas":3}}`)
	w.awaitField("clusterrole/@NAME@", ".rules[0].verbs[0]", "get")
	w.planIsEmpty()

	// The controller would fill the list again at once, so ask who last wrote it.
	const filled = `.metadata.managedFields[?(@.manager=="clusterrole-aggregation-controller")].time`
	before := w.get("clusterrole/@NAME@", filled)
	w.deploy(objects("two"))
	w.planIsEmpty()
	w.equal(w.get("deployment/omitted deployment/nulled", ".items[*].spec.replicas"), "3 3")
	w.equal(w.get("clusterrole/@NAME@", filled), before)
	ours := w.get("clusterrole/@NAME@", `.metadata.managedFields[?(@.manager=="terraform-provider-gitops")].fieldsV1`)
	if before == "" || strings.Contains(ours, "f:rules") {
		t.Errorf("the update took the rules from their controller: %s", ours)
	}
}

func TestFieldThatOthersAlsoHoldLeavesWithTheSource(t *testing.T) {
	w := parallel(t)
	w.createNamespace("@NAME@")
	makers := map[string]string{"client-side": "apply", "helm": "create --field-manager=helm", "server-side": "apply --server-side"}
	var before, after []string
	for name, command := range makers {
		theirs := withContainer(workload("Deployment", name, "shop:1", "replicas: 2"),
			`env: [{name: KEEP, value: a}, {name: DEBUG, value: "1"}], livenessProbe: {httpGet: {port: 80}}`)
		w.kubectlWith(theirs, append(strings.Fields(command), "--filename=-")...)
		before = append(before, theirs)
		after = append(after, withContainer(workload("Deployment", name, "shop:1"),
			`env: [{name: KEEP, valueFrom: {fieldRef: {fieldPath: metadata.name}}}], livenessProbe: {tcpSocket: {port: 80}}`))
	}
	w.deploy(stream(before...), "adopt = true")
	w.deploy(stream(after...))
	for name := range makers {
		w.equal(name+": "+w.get("deployment/"+name, envNames+"} {.spec.replicas"), name+": KEEP 2")
	}
	w.planIsEmpty()
}

func TestObjectsReplacedOrRolledBackByHand(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(service, deployment("shop:1")))
	w.deploy(stream(service, deployment("shop:2")))
	w.kubectl("rollout undo deployment/web")
	w.kubectlWith(w.kubectl("get service/web --output=yaml"), "replace", "--force", "--filename=-")
	w.kubectl("patch service/web --patch", `{"spec":{"type":"LoadBalancer"}}`)
	w.says(w.apply(), "Service @NAME@/web was deleted and made again")
	w.equal(w.get("service/web", ".spec.type")+" "+w.get("deployment/web", image), "ClusterIP shop:2")
	w.planIsEmpty()
}
