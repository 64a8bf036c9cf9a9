package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/test/cluster/apiproxy"
)

// withPod adds a field to the pod template of a workload.
func withPod(workload, field string) string {
	return strings.Replace(workload, "      containers:", "      "+field+"\n      containers:", 1)
}

func namedService(name, spec string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {%s}}", name, spec)
}

func TestAWriteIsMendedOrNamesItsWayOut(t *testing.T) {
	w := parallel(t)
	proxy := w.behindProxy(t)
	w.createNamespace("@NAME@")
	w.kubectlWith(deployment("shop:0", "strategy: {rollingUpdate: {maxSurge: 3}}"), "create", "--filename=-")
	const twoHostPorts = "ports: [{containerPort: 80, hostPort: 80, protocol: %[1]s}, {containerPort: 80, hostPort: 81, protocol: %[1]s}]"
	web := func(image string) string {
		withPorts := withContainer(deployment(image, "replicas: 0", "strategy: {type: Recreate}"), fmt.Sprintf(twoHostPorts, "TCP"))
		return withPod(withPorts, "imagePullSecrets: [null, {name: registry}]")
	}
	services := stream(
		namedService("peers", "clusterIP: None, ports: [{port: 80}]"),
		namedService("opened", "clusterIP: None, ports: [{port: 80}]"),
		namedService("old", "type: NodePort, ports: [{port: 80}]"),
	)
	w.neverSays(w.deploy(stream(web("shop:1"), services), "adopt = true", "wait = false"), "would refuse")
	w.equal(w.get("deployment/web", ".spec.strategy} {.spec.template.spec.imagePullSecrets"), `{"type":"Recreate"} [{"name":"registry"}]`)

	// The second host port is compared too.
	w.kubectl("patch deployment/web --type=json --patch", `[{"op": "replace", "path": "/spec/template/spec/containers/0/ports/1/hostPort", "value": 99}]`)
	w.says(w.apply(), "containers[name=main].ports was changed")
	w.equal(w.get("deployment/web", ".spec.template.spec.containers[0].ports[*].hostPort"), "80 81")

	// A new image needs no dry run beyond those of the plan.
	w.commit(files{"app/objects.yaml": stream(web("shop:2"), services)})
	before := len(proxy.Requests())
	w.apply()
	var requests []apiproxy.Request
	for _, request := range proxy.Requests()[before:] {
		isAfterPlan := len(requests) > 0 || request.Resource == "leases" && request.Method != http.MethodGet
		if isAfterPlan {
			requests = append(requests, request)
		}
	}
	if len(requests) == 0 {
		t.Fatal("the apply took no Lease")
	}
	for _, request := range requests {
		if request.DryRun {
			t.Errorf("the apply sent the dry run %s %s", request.Method, request.Path)
		}
	}

	nodePort := w.get("service/old", ".spec.ports[0].nodePort")
	w.commit(files{"app/objects.yaml": stream(
		withContainer(web("shop:2"), "typo: 1"),
		withContainer(workload("DaemonSet", "edge", "edge:1"), fmt.Sprintf(twoHostPorts, "UDP")),
		namedService("peers", "ports: [{port: 80}]"),
		namedService("opened", "type: NodePort, ports: [{port: 80}]"),
		namedService("new", "type: NodePort, ports: [{port: 80, nodePort: "+nodePort+"}]"),
	)})
	output, _ := w.try(strings.Fields(applyNow)...)
	plan, failure, _ := strings.Cut(output, "\nError: ")
	for _, said := range []string{plan, failure} {
		w.says(said, "@NAME@/peers: spec.clusterIP is immutable", "@NAME@/opened: spec.clusterIPs is immutable", "Force=true",
			"Service @NAME@/old has "+nodePort, "pruned only after")
	}
	w.says(plan, "Validate=false", "a containerPort of its own")
	w.equal(w.get("service/peers", ".spec.clusterIP"), "None")
	w.has("service/old")
}

func TestWhatTheClusterHasDerivedLeavesWithItsCause(t *testing.T) {
	w := parallel(t)
	const role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: \"@NAME@\"}\nrules: []\n"
	const aggregation = `aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}`
	inV1 := strings.NewReplacer("autoscaling/v2", "autoscaling/v1", "maxReplicas", "targetCPUUtilizationPercentage: 50, maxReplicas")
	w.deploy(stream(role+aggregation, inV1.Replace(autoscaler("web"))), "wait = false")
	w.waitUntil("the role has rules", func() bool { return strings.Contains(w.get("clusterrole/@NAME@", ".rules"), "pods") })

	w.deploy(stream(role, autoscaler("web")), "wait = false")
	w.neverSays(w.get("clusterrole/@NAME@", ".rules"), "pods")
	w.equal(w.get("horizontalpodautoscaler/web", ".spec.metrics[0].resource.target.averageUtilization"), "80")
	w.planIsEmpty()

	const onlyInV2 = "metrics: [{type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 60}}}], " +
		"behavior: {scaleDown: {stabilizationWindowSeconds: 5}}, maxReplicas"
	w.deploy(strings.Replace(autoscaler("web"), "maxReplicas", onlyInV2, 1), "wait = false")
	w.deploy(inV1.Replace(autoscaler("web")), "wait = false")
	w.equal(w.get("horizontalpodautoscaler/web", ".spec.metrics[*].resource.target.averageUtilization}{.spec.behavior"), "50")
}
