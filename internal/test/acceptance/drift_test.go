package acceptance

import (
	"strings"
	"testing"
)

func TestDriftIsHealedEveryTime(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(deployment("shop:1"), service, configMap("untouched", "1")))
	revision := w.state().Revisions[w.expand("@REPO@@main")]
	for range 4 {
		w.delete("service/web")
		w.kubectl("set image deployment/web main=shop:hotfix")
		plan := w.plan()
		w.equal(plan.before.Status, "drifted")
		w.equal(plan.changed(), "~@NAME@: Deployment.apps @NAME@/web; +@NAME@: Service @NAME@/web")
		w.equal(plan.drift(), "Deployment.apps @NAME@/web: .spec.template.spec.containers[name=main].image was changed by kubectl-set; Service @NAME@/web was deleted")
		w.says(plan.output, `"shop:hotfix" -> "shop:1"`)
		w.applyPlan()
		w.equal(w.get("deployment/web", image), "shop:1")
		w.has("service/web")
	}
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
			w.says(w.plan().drift(), "Namespace @NAME@ was deleted")
			w.applyPlan()
			w.has("namespace/@NAME@", "service/web", "configmap/settings")
			w.planIsEmpty()
		})
	}
}

func TestDriftIsReportedAndLeftWithoutSelfHeal(t *testing.T) {
	w := parallel(t)
	const off = "sync_policy = { self_heal = false }"
	w.deploy(stream(configMap("a", "source"), configMap("b", "1")), off)
	w.patch("configmap/a", `{"data":{"value":"by hand"}}`)
	w.says(w.planIsEmpty(), "Drift is left as it is", "ConfigMap @NAME@/a: .data.value was changed by kubectl-patch")
	w.apply()
	w.equal(w.state().Status, "drifted")

	// A change that concerns no object leaves it too.
	w.configure(application(off, "wait = false"))
	w.apply()
	w.equal(w.get("configmap/a", ".data.value"), "by hand")
	w.planIsEmpty()

	// A new commit is a whole sync, and its plan says so.
	w.commit(files{"app/objects.yaml": stream(configMap("a", "source"), configMap("b", "2"))})
	w.says(w.apply(), `"by hand" -> "source"`)
	w.equal(w.get("configmap/a", ".data.value"), "source")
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

func TestSubtleDrift(t *testing.T) {
	t.Parallel()
	const policy = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: web}\nspec: {podSelector: {}, ingress: []}\n"
	for name, c := range map[string]struct{ objects, object, manager, patch, drift, field, healed string }{
		"a false that the server does not store": {
			withContainer(deployment("shop:1"), "stdin: false"), "deployment/web", "script",
			`[{"op":"add","path":"/spec/template/spec/containers/0/stdin","value":true}]`, "stdin was changed by script", ".spec.template.spec.containers[0].stdin", "",
		},
		"an empty selector filled": {
			policy, "networkpolicy/web", "script",
			`[{"op":"add","path":"/spec/podSelector","value":{"matchLabels":{"a":"b"}}}]`, ".spec.podSelector was changed by script", ".spec.podSelector", "{}",
		},
		"an empty list filled by hand": {
			policy, "networkpolicy/web", "kubectl-edit",
			`[{"op":"add","path":"/spec/ingress","value":[{}]}]`, ".spec.ingress was added by kubectl-edit", ".spec.ingress", "",
		},
		"items that changed places": {
			withContainer(deployment("shop:1"), "env: [{name: A, value: a}, {name: B, value: $(A)}]"), "deployment/web", "kubectl-edit",
			`[{"op":"move","from":"/spec/template/spec/containers/0/env/1","path":"/spec/template/spec/containers/0/env/0"}]`,
			"env was reordered", ".spec.template.spec.containers[0].env[*].name", "A B",
		},
		"a stripped mark": {
			service, "service/web", "kubectl-edit",
			`[{"op":"remove","path":"/metadata/labels"},{"op":"remove","path":"/metadata/annotations"}]`,
			"has lost its owner mark", ".metadata.annotations.terraform-provider-gitops/owner", "gitops-system/@NAME@",
		},
		"another strategy, with its defaults": {
			deployment("shop:1", "strategy: {type: Recreate}"), "deployment/web", "script",
			`[{"op":"replace","path":"/spec/strategy/type","value":"RollingUpdate"}]`, ".spec.strategy.type was changed by script", ".spec.strategy", `{"type":"Recreate"}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := parallel(t)
			w.deploy(c.objects)
			w.planIsEmpty()
			w.kubectl("patch --type=json "+c.object, "--field-manager", c.manager, "--patch", c.patch)
			w.says(w.plan().drift(), c.drift)
			w.applyPlan()
			w.equal(w.get(c.object, c.field), c.healed)
			w.planIsEmpty()
		})
	}
}

func TestFieldEditedByHandStillLeavesWithTheSource(t *testing.T) {
	w := parallel(t)
	w.deploy("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {stays: '1', leaves: '1'}\n")
	w.patch("configmap/a", `{"data":{"leaves":"2"}}`)
	w.deploy("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {stays: '1'}\n")
	w.equal(w.get("configmap/a", ".data"), `{"stays":"1"}`)
}

func TestIgnoreDifferences(t *testing.T) {
	t.Parallel()
	objects := func(tag, replicas string) string {
		return withContainer(deployment("shop:"+tag, "replicas: "+replicas), "env: [{name: A, value: source}, {name: TUNED, value: source}]")
	}
	for form, rule := range map[string]string{
		"json_pointers":           `json_pointers = ["/spec/replicas", "/spec/template/spec/containers/0/env/1/value", "/no/such/field"]`,
		"jq_path_expressions":     `jq_path_expressions = [".spec.replicas", ".spec.template.spec.containers[].env[] | select(.name == \"TUNED\")", ".absent[].x"]`,
		"managed_fields_managers": `managed_fields_managers = ["tuner"]`,
	} {
		t.Run(form, func(t *testing.T) {
			w := parallel(t)
			live := func() string {
				return w.get("deployment/web", ".spec.replicas} {.spec.template.spec.containers[0].env[*].value} {"+image)
			}
			w.deploy(objects("1", "2"), `ignore_differences = [{ group = "*", kind = "Deployment", `+rule+` }]`)
			w.equal(live(), "2 source source shop:1")
			w.kubectl("patch deployment/web --field-manager=tuner --type=json --patch",
				`[{"op":"replace","path":"/spec/replicas","value":3},{"op":"replace","path":"/spec/template/spec/containers/0/env/1/value","value":"tuned"}]`)
			w.planIsEmpty()

			// The plan shows no change that the apply will not make.
			w.commit(files{"app/objects.yaml": objects("2", "1")})
			plan := w.plan()
			w.says(plan.output, `"shop:1" -> "shop:2"`)
			w.neverSays(plan.output, "replicas")
			w.applyPlan()
			w.equal(live(), "3 source tuned shop:2")
			w.planIsEmpty()

			w.kubectl("set env deployment/web A=edited")
			w.equal(w.plan().drift(), "Deployment.apps @NAME@/web: .spec.template.spec.containers[name=main].env[name=A].value was changed by kubectl-set")

			w.configure(application())
			w.says(w.apply(), "An ignore rule is gone")
			w.equal(live(), "1 source source shop:2")
			w.planIsEmpty()
		})
	}
}

func TestIgnoreRuleAddedAfterTheDrift(t *testing.T) {
	w := parallel(t)
	w.deploy(deployment("shop:1", "replicas: 1"))
	w.kubectl("scale deployment/web --replicas=3")
	w.says(w.plan().drift(), ".spec.replicas was changed by kubectl")
	w.configure(application(`ignore_differences = [{ group = "apps", kind = "Deployment", json_pointers = ["/spec/replicas"] }]`,
		"}\noutput \"rendered\" {\nvalue = gitops_application.test.rendered"))
	w.equal(w.plan().changed(), "")
	w.applyPlan()
	w.equal(w.get("deployment/web", ".spec.replicas"), "3")
	w.planIsEmpty()
}

func TestAutoscalerKeepsReplicasThatTheManifestOmits(t *testing.T) {
	t.Parallel()
	for name, replicas := range map[string]string{"omitted": "", "null": "replicas: null"} {
		t.Run(name, func(t *testing.T) {
			w := parallel(t)
			w.deploy(deployment("shop:1", replicas))
			w.kubectl("patch deployment/web --subresource=scale --type=merge --field-manager=kube-controller-manager --patch", `{"spec":{"replicas":3}}`)
			w.planIsEmpty()
			w.deploy(deployment("shop:2", replicas))
			w.equal(w.get("deployment/web", ".spec.replicas"), "3")
			w.planIsEmpty()
		})
	}
}

func TestDefaultsAndRewritesAreNoDrift(t *testing.T) {
	w := parallel(t)
	w.deploy(stream(
		withContainer(deployment("shop:1", "strategy: {}", "minReadySeconds: 0"),
			"resources: {limits: {cpu: 1000m, memory: 0.5Gi}, requests: {cpu: 0.1}}, env: [], args: null, securityContext: {}, ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}]"),
		workload("StatefulSet", "db", "db:1", "serviceName: db", "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}]"),
		"apiVersion: v1\nkind: Service\nmetadata: {name: web, creationTimestamp: null, annotations: null, labels: {}}\nspec: {type: NodePort, clusterIP: '', ports: [{port: 80, nodePort: null}]}\nstatus: {loadBalancer: {}}\n",
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: exported, uid: abc, resourceVersion: '7'}\ndata: {empty: null}\n",
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: nothing-stored}\ndata: {}\n",
	))
	w.planIsEmpty()
	w.equal(w.get("deployment/web", ".spec.template.spec.containers[0].resources.limits"), `{"cpu":"1","memory":"512Mi"}`)
	w.equal(w.get("configmap/exported", ".data"), `{"empty":""}`)
}

func TestListFilledByAController(t *testing.T) {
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
	w.deploy(roles("one"))
	w.awaitField("clusterrole/@NAME@", ".rules[0].verbs[0]", "get")
	w.planIsEmpty()

	// The controller would fill the list again at once, so ask who last wrote it.
	const filled = `.metadata.managedFields[?(@.manager=="clusterrole-aggregation-controller")].time`
	before := w.get("clusterrole/@NAME@", filled)
	w.deploy(roles("two"))
	w.planIsEmpty()
	w.equal(w.get("clusterrole/@NAME@", filled), before)
	ours := w.get("clusterrole/@NAME@", `.metadata.managedFields[?(@.manager=="terraform-provider-gitops")].fieldsV1`)
	if before == "" || strings.Contains(ours, "f:rules") {
		t.Errorf("the update took the rules from their controller: %s", ours)
	}
}

func TestFieldThatOthersAlsoHoldLeavesWithTheSource(t *testing.T) {
	t.Parallel()
	before := withContainer(deployment("shop:1", "replicas: 2"), `env: [{name: KEEP, value: a}, {name: DEBUG, value: "1"}], livenessProbe: {httpGet: {port: 80}}`)
	after := withContainer(deployment("shop:1"), `env: [{name: KEEP, valueFrom: {fieldRef: {fieldPath: metadata.name}}}], livenessProbe: {tcpSocket: {port: 80}}`)
	for _, made := range []string{"apply", "create --field-manager=helm", "apply --server-side"} {
		t.Run(made, func(t *testing.T) {
			w := parallel(t)
			w.createNamespace("@NAME@")
			w.kubectlWith(before, append(strings.Fields(made), "--filename=-")...)
			w.deploy(before, "adopt = true")
			w.deploy(after)
			w.equal(w.get("deployment/web", ".spec.template.spec.containers[0].env[*].name} {.spec.replicas"), "KEEP 2")
			w.planIsEmpty()
		})
	}
}

func TestWithoutSelfHealOnlyAChangeOfObjectsUndoesDrift(t *testing.T) {
	w := parallel(t)
	more := []string{"sync_policy = { self_heal = false }", `ignore_differences = [{ group = "apps", kind = "Deployment", json_pointers = ["/spec/replicas"] }]`}
	w.deploy(deployment("shop:1", "replicas: 1"), more...)
	w.says(w.deploy(deployment("shop:1", "replicas: 2"), more...), "No changes")
	w.configure(application(append(more, "wait = false")...))
	w.savePlan()
	w.kubectl("set image deployment/web main=hotfix:1")
	w.applyPlan()
	w.apply()
	w.equal(w.get("deployment/web", image), "hotfix:1")
}

func TestIgnoredStringData(t *testing.T) {
	w := parallel(t)
	w.deploy(secret("s", "stringData: {password: placeholder}"), `ignore_differences = [{ kind = "Secret", json_pointers = ["/stringData/password"] }]`)
	w.patch("secret/s", `{"stringData":{"password":"real"}}`)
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
